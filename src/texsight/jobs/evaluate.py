"""From a table of ratings to the agreement of its metrics, a plot and a report."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from texsight.batch.outcomes import Failure
from texsight.batch.running import Batch, Running
from texsight.errors import FileError
from texsight.imaging.arrays import Doubles
from texsight.imaging.outputs import FilePath, check_output, write_whole
from texsight.jobs.compare import planned
from texsight.jobs.pairs import pairs_of, score_pairs
from texsight.jobs.ratings import (
    Columns,
    columns_of,
    groups_of,
    higher_of,
    look_alikes,
    pools_of,
    scores_in,
)
from texsight.options import check_choice, check_whole
from texsight.quality import METRICS
from texsight.report.agreement import Agreement, Entry, Opinions, Result, Rows, Scores, result_of
from texsight.report.pages import check_report
from texsight.statistics.correlation import MIN_COUNT, usable
from texsight.statistics.logistic import FEWEST_FOR_A_CURVE
from texsight.tables.reading import read_table
from texsight.tables.table import Table, shown

_PLOT_SUFFIXES = ".png", ".svg", ".pdf"
_ROWS_LISTED = 5


def evaluate_table(
    path: FilePath,
    metrics: str | Sequence[str] = (),
    *,
    options: Mapping[str, Any] | None = None,
    opinion: str | None = None,
    higher_opinion: str | None = None,
    scores: str | Sequence[str] = (),
    reference: str | None = None,
    test: str | None = None,
    by: str | None = None,
    pool: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    plot: FilePath | None = None,
    report: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Agreement:
    """`evaluate` a table's scores, or metrics on its pairs of images, against its opinions.

    A column that is not named is looked for. A bad pair is listed and left out.

    Parameters
    ----------
    path
        A CSV or TSV file. With the columns "metric" and "score", as `compare_files` gives them,
        each row holds one metric's score.
    metrics, options
        To score the pairs with, as for `compare_files`.
    opinion
        The column of what people said.
    higher_opinion
        Whether a higher one is "better", as by default for MOS, or "worse", as for DMOS.
    scores
        Columns of scores.
    reference, test
        The columns of the images' paths, which start from the table's folder.
    by
        The rows of each value in this column are also evaluated by themselves.
    pool
        The rows of each value in this column are averaged into one item.
    decimal, encoding
        The table's decimal mark and code page, where it leaves them open.
    seed
        Of the intervals and the p-values.
    plot, report
        A PNG, SVG or PDF file of scatter plots; an HTML file.
    """
    batch, options = Batch(**running), options or {}
    check_whole("seed", seed, 0)
    if higher_opinion is not None:
        check_choice("higher_opinion", higher_opinion, ("better", "worse"))
    for metric in [metrics] if isinstance(metrics, str) else metrics:
        METRICS.check(metric)
    table = read_table(Path(path), decimal=decimal, encoding=encoding)
    columns = columns_of(
        table,
        opinion=opinion,
        scores=[scores] if isinstance(scores, str) else scores,
        reference=reference,
        test=test,
        by=by,
        pool=pool,
        needs_pairs=bool(metrics or options),
    )
    opinions = _opinions(table, columns, higher_opinion)
    rated, groups = usable(opinions.values), groups_of(table, columns.by) if columns.by else {}
    judged = list(scores_in(table, columns))
    pairs = pairs_of(table, columns.pair, rated) if columns.pair else []
    named = (Path(each) for each in options.values() if isinstance(each, str | PathLike))
    inputs = [table.path, *named, *chain(*filter(None, pairs))]
    _check_outputs(plot, report, force=force, inputs=inputs)

    failures: list[Failure] = []
    if first := next(filter(None, pairs), None):
        plan, _ = planned(first.reference, metrics, options, needs_map=False)
        scored, failures = score_pairs(pairs, plan, batch)
        judged = [
            *map(Scores, plan, (METRICS[name].higher_is_better for name in plan), scored),
            *(e._replace(name=f"{e.name} (column)") if e.name in plan else e for e in judged),
        ]
    results = _results(judged, opinions, groups, seed, batch)
    entries = [
        Entry(each.name, results[None, n], {group: results[group, n] for group in groups})
        for n, each in enumerate(judged)
    ]
    if not any(entry.overall.evaluation for entry in entries):
        remedy = "paths start from the table's folder" if failures else "fill in more"
        raise FileError(f"{path} has under {MIN_COUNT} rows with a score and an opinion; {remedy}")

    notes = [*table.notes, *_gaps(table, columns, rated), *_unnamed_total(table, opinions.values)]
    agreement = Agreement(
        records=[
            {"metric": each.record["metric"], "group": group} | each.record
            for (group, _), each in results.items()
        ],
        opinion=opinions.name,
        higher_opinion=opinions.higher,
        by=columns.by,
        notes=[*notes, *_cautions(table, columns, entries)],
        failures=failures,
        table=table,
        entries=entries,
    )
    batch.tell(agreement.records)
    _write(agreement, plot, report)
    return agreement


def _opinions(table: Table, columns: Columns, higher: str | None) -> Opinions:
    name, values = columns.opinion, table.numbers(columns.opinion)
    if (count := usable(values).sum()) < MIN_COUNT:
        raise FileError(
            f"{table.path} has {count} opinions under {shown(name)}; "
            f"at least {MIN_COUNT} are needed"
        )
    return Opinions(name, higher or higher_of(name), values, pools_of(table, columns.pool))


def _results(
    judged: list[Scores], opinions: Opinions, groups: dict[str, Rows], seed: int, batch: Batch
) -> dict[tuple[str | None, int], Result]:
    """By group, which is None for all rows, and by the metric's place."""
    parts = dict([(None, None), *groups.items()])
    results = {}
    for done, (group, n) in enumerate(product(parts, range(len(judged))), 1):
        results[group, n] = result_of(judged[n], opinions, seed, parts[group])
        if batch.progress:
            batch.progress(done, len(parts) * len(judged), None)
    return results


def _check_outputs(
    plot: FilePath | None, report: FilePath | None, *, force: bool, inputs: list[Path]
) -> None:
    if plot is not None:
        check_output(plot, force=force, inputs=inputs)
        if Path(plot).suffix.lower() not in _PLOT_SUFFIXES:
            raise FileError(
                f"cannot write {plot}: a plot's name must end in one of {', '.join(_PLOT_SUFFIXES)}"
            )
    if report is not None:
        check_report(report, force=force, inputs=inputs)


def _write(agreement: Agreement, plot: FilePath | None, report: FilePath | None) -> None:
    if plot is None and report is None:
        return
    from texsight.report.evaluation import page_of  # Matplotlib is slow to load.
    from texsight.report.evaluation_plots import plot_of

    if plot is not None:
        write_whole(plot, plot_of(agreement, Path(plot).suffix.lower()[1:]))
    if report is not None:
        write_whole(report, page_of(agreement))


def _gaps(table: Table, columns: Columns, rated: NDArray[np.bool_]) -> Iterator[str]:
    gaps = {columns.opinion: ~rated}
    gaps |= {name: rated & ~usable(table.numbers(name)) for name in columns.scores}
    texts = filter(None, [*(columns.pair or ()), columns.metric if columns.scores else None])
    gaps |= {name: rated & (table.texts(name) == "") for name in texts}
    for name, missing in gaps.items():
        if missing.any():
            yield f"{_rows(table, missing)}: left out, with no finite value under {shown(name)}"


def _unnamed_total(table: Table, opinions: Doubles) -> Iterator[str]:
    rated = usable(opinions)
    others, last = opinions[rated][:-1], opinions[rated][-1]
    if others.min() >= 0 and last > 2 * others.max() and abs(last - others.sum()) < 0.01 * last:
        row = table.rows[rated][-1]
        yield f"{table.path}, row {row}: its opinion is the sum of the rest; if a total, delete it"


def _cautions(table: Table, columns: Columns, entries: list[Entry]) -> Iterator[str]:
    if columns.by is not None and (blank := table.texts(columns.by) == "").any():
        yield f"{_rows(table, blank)}: in no group, with nothing under {shown(columns.by)}"
    yield from look_alikes(list(entries[0].groups))
    yield from look_alikes([entry.name for entry in entries if columns.metric])
    results = [result for entry in entries for result in (entry.overall, *entry.groups.values())]
    found = [result.evaluation for result in results if result.evaluation]
    if any(each.record["takes_higher_as"] and not each.record["way"] for each in results):
        yield (
            f"the name {shown(columns.opinion)} does not say whether higher is better or worse, "
            "so a metric may run the wrong way; pass --higher-opinion"
        )
    if len(columns.pool) == 1:
        yield f"rows with the same {shown(columns.pool[0])} are averaged into one item"
    if len(found) < len(results):
        yield f"with under {MIN_COUNT} rows there are no figures"
    if any(each.count < FEWEST_FOR_A_CURVE for each in found):
        yield f"with under {FEWEST_FOR_A_CURVE} rows a straight line is fitted, not the logistic"
    if any(np.ptp(each.scores) == 0 or np.ptp(each.opinions) == 0 for each in found):
        yield "where the scores or the opinions are all equal, the correlations are given as 0"


def _rows(table: Table, chosen: NDArray[np.bool_]) -> str:
    rows = table.rows[chosen]
    numbers = ", ".join(map(str, rows[:_ROWS_LISTED]))
    more = f" and {len(rows) - _ROWS_LISTED:,} more" if len(rows) > _ROWS_LISTED else ""
    return f"{table.path}, row{'s' * (len(rows) > 1)} {numbers}{more}"

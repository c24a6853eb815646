"""From a table of ratings to the agreement of its metrics, a plot and a report."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from texsight.batch.outcomes import Failure, Progress
from texsight.batch.running import Batch
from texsight.errors import FileError, OptionError
from texsight.imaging.outputs import check_output, write_whole
from texsight.jobs.pairs import pairs_of, score_pairs
from texsight.jobs.ratings import Columns, Plan, groups_of, look_alikes, plan_of
from texsight.options import check_whole
from texsight.quality import METRICS
from texsight.report.agreement import Agreement, Entry, Rows, entry_of
from texsight.report.pages import check_report
from texsight.statistics.correlation import MIN_COUNT, Values, usable
from texsight.statistics.logistic import FEWEST_FOR_A_CURVE
from texsight.tables.reading import read_table
from texsight.tables.table import Table, listed, shown

_PLOT_SUFFIXES = ".png", ".svg", ".pdf"
_MOST_GROUPS = 1000
_ROWS_LISTED = 5


def evaluate_table(
    path: Path,
    columns: Columns,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    plot: Path | None = None,
    report: Path | None = None,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total, failure: None,
) -> Agreement:
    """Evaluate the table's scores, or metrics on its pairs. A bad pair is listed and left out."""
    check_whole("seed", seed, 0)
    for metric in columns.metrics:
        METRICS.check(metric)
    table = read_table(path, decimal=decimal, encoding=encoding)
    plan = plan_of(table, columns)
    opinions = table.numbers(plan.opinion)
    rated = usable(opinions)
    if rated.sum() < MIN_COUNT:
        raise FileError(
            f"{path} has {rated.sum()} opinions under {shown(plan.opinion)}; "
            f"at least {MIN_COUNT} are needed"
        )
    given = {name: table.numbers(name) for name in plan.scores}
    groups = _groups(table, plan.by)
    pairs = pairs_of(table, plan.pair, rated) if plan.pair else []
    _check_outputs(plot, report, force=force, inputs=[path, *chain(*filter(None, pairs))])

    judged: list[tuple[str, bool | None, Values]] = []
    failures: list[Failure] = []
    if pairs:
        scored, failures = score_pairs(pairs, plan.metrics, Batch(workers, scheduler, progress))
        for name, scores in zip(plan.metrics, scored, strict=True):
            judged.append((name, METRICS[name].higher_is_better, scores))
    for name, scores in given.items():
        judged.append((f"{name} (column)" if name in plan.metrics else name, None, scores))
    done, total = count(1), len(judged) * (1 + len(groups))
    entries = [
        entry_of(*each, opinions, groups, seed, advance=lambda: progress(next(done), total, None))
        for each in judged
    ]
    if not any(entry.overall.evaluation for entry in entries):
        remedy = "paths start from the table's folder" if failures else "fill in more"
        raise FileError(f"{path} has under {MIN_COUNT} rows with a score and an opinion; {remedy}")

    gaps = {plan.opinion: ~rated} | {name: rated & ~usable(each) for name, each in given.items()}
    gaps |= {name: rated & (table.texts(name) == "") for name in plan.pair or ()}
    notes = [*table.notes, *_gaps(table, gaps), *_unnamed_total(table, opinions, rated)]
    notes += _cautions(table, plan, entries)
    agreement = Agreement(table, plan.opinion, plan.by, entries, notes, failures)
    _write(agreement, plot, report)
    return agreement


def _groups(table: Table, by: str | None) -> dict[str, Rows]:
    groups = {} if by is None else groups_of(table, by)
    if len(groups) > _MOST_GROUPS:
        raise OptionError(
            f"{by!r} parts {table.path} into {len(groups):,} groups, over the limit of "
            f"{_MOST_GROUPS:,}; group by another column"
        )
    return groups


def _check_outputs(
    plot: Path | None, report: Path | None, *, force: bool, inputs: list[Path]
) -> None:
    if plot is not None:
        check_output(plot, force=force, inputs=inputs)
        if plot.suffix.lower() not in _PLOT_SUFFIXES:
            raise FileError(
                f"cannot write {plot}: a plot's name must end in one of {', '.join(_PLOT_SUFFIXES)}"
            )
    if report is not None:
        check_report(report, force=force, inputs=inputs)


def _write(agreement: Agreement, plot: Path | None, report: Path | None) -> None:
    if plot is None and report is None:
        return
    from texsight.report.evaluation import page_of  # Matplotlib is slow to load.
    from texsight.report.evaluation_plots import plot_of

    if plot is not None:
        write_whole(plot, plot_of(agreement, plot.suffix.lower()[1:]))
    if report is not None:
        write_whole(report, page_of(agreement))


def _gaps(table: Table, gaps: dict[str, NDArray[np.bool_]]) -> Iterator[str]:
    for name, missing in gaps.items():
        if missing.any():
            yield f"{_rows(table, missing)}: left out, with no finite value under {shown(name)}"


def _unnamed_total(table: Table, opinions: Values, rated: NDArray[np.bool_]) -> Iterator[str]:
    others, last = opinions[rated][:-1], opinions[rated][-1]
    if others.min() >= 0 and last > 2 * others.max() and abs(last - others.sum()) < 0.01 * last:
        row = table.rows[rated][-1]
        yield f"{table.path}, row {row}: its opinion is the sum of the rest; if a total, delete it"


def _cautions(table: Table, plan: Plan, entries: list[Entry]) -> Iterator[str]:
    if plan.by is not None and (blank := table.texts(plan.by) == "").any():
        yield f"{_rows(table, blank)}: in no group, with nothing under {shown(plan.by)}"
    for names in look_alikes(list(entries[0].groups)):
        yield f"the groups {listed(names)} are kept apart; if they are one, spell them alike"
    results = [result for entry in entries for result in (entry.overall, *entry.groups.values())]
    found = [result.evaluation for result in results if result.evaluation]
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

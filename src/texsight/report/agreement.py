"""How well each metric agrees with opinions, in all and by group, for `evaluate` and studies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsight.batch.outcomes import Failure, Record
from texsight.imaging.arrays import Doubles
from texsight.statistics.correlation import MIN_COUNT, pearson, usable
from texsight.statistics.evaluation import Evaluation, evaluate
from texsight.tables.table import Table

Rows = NDArray[np.intp]

_FIGURES = "plcc", "srocc", "rmse", "mae"
_P_VALUES = "plcc_p", "srocc_p"
_PARAMETERS = "left", "right", "middle", "width"


class Scores(NamedTuple):
    """A metric, or a column of scores."""

    name: str
    higher_is_better: bool | None
    values: Doubles
    """One for each row, and NaN where there is none."""


class Opinions(NamedTuple):
    name: str
    higher: str | None
    """Whether a higher one is "better" or "worse", if that is known."""
    values: Doubles
    pools: Rows | None = None
    """Rows with the same number here are one item, and are averaged."""


class Result(NamedTuple):
    """One metric on some rows."""

    rows: Rows
    """The first row of each item that has both a score and an opinion."""
    evaluation: Evaluation | None
    """None if those are too few."""
    record: Record


class Entry(NamedTuple):
    name: str
    overall: Result
    groups: Mapping[str, Result]


@dataclass(frozen=True, kw_only=True, eq=False)
class Agreement:
    """What `evaluate_table` returns."""

    records: list[Record]
    """Plain numbers and text: every metric on all rows, and then on each group."""
    opinion: str
    """The column that held the opinions."""
    higher_opinion: str | None
    """Whether a higher one was taken as "better" or "worse"; None if that is not known."""
    by: str | None
    """The column of the groups."""
    notes: list[str]
    """What was left out, and what to beware of."""
    failures: list[Failure]
    """The pairs that could not be scored."""
    table: Table = field(repr=False)
    entries: list[Entry] = field(repr=False)


def result_of(scores: Scores, opinions: Opinions, seed: int, rows: Rows | None = None) -> Result:
    """On all rows, or on some as if they were a table by themselves."""
    rows = np.arange(len(scores.values)) if rows is None else rows
    rows = rows[usable(scores.values[rows]) & usable(opinions.values[rows])]
    x, y = scores.values[rows], opinions.values[rows]
    if opinions.pools is not None:
        _, firsts, items = np.unique(opinions.pools[rows], return_index=True, return_inverse=True)
        # Counted from each item's first value, so that ties stay exact.
        x, y = (
            v[firsts] + np.bincount(items, v - v[firsts][items]) / np.bincount(items)
            for v in (x, y)
        )
        rows = rows[firsts]
    found = evaluate(x, y, seed=seed) if len(rows) >= MIN_COUNT else None
    plain = pearson(x, y) if found else None
    record: Record = {"metric": scores.name, "against": opinions.name, "count": len(rows)}
    record |= {"higher_is_better": scores.higher_is_better, "way": None, "takes_higher_as": None}
    if found and plain is not None and scores.higher_is_better is not None:
        record |= _way(scores.higher_is_better, opinions.higher, plain, found.srocc)
    return Result(rows, found, record | {"pearson": plain} | _figures(found))


def _way(higher_is_better: bool, higher_opinion: str | None, plain: float, ranked: float) -> Record:
    """A strong correlation is no merit if the metric prefers what people do not."""
    if plain * ranked <= 0:
        return {"way": "unclear"}
    taken = "better" if higher_is_better == (ranked > 0) else "worse"
    way = higher_opinion and ("right" if taken == higher_opinion else "wrong")
    return {"way": way, "takes_higher_as": taken}


def _figures(found: Evaluation | None) -> Record:
    record: Record = {}
    for name in _FIGURES:
        low, high = getattr(found, f"{name}_interval", (None, None))
        record |= {name: getattr(found, name, None), f"{name}_low": low, f"{name}_high": high}
    record |= {name: getattr(found, name, None) for name in _P_VALUES}
    return record | {f"curve_{name}": found and getattr(found.curve, name) for name in _PARAMETERS}


def brief(record: Record) -> dict[str, str]:
    """A record's main figures, for people."""

    def cell(form: str, *names: str) -> str:
        return "-" if record["plcc"] is None else form.format(*(record[name] for name in names))

    taken = record["takes_higher_as"]
    row = {
        "metric": record["metric"] + " (distance)" * (record["higher_is_better"] is False),
        "way": record["way"] or (f"right if higher is {taken}" if taken else "-"),
        "n": str(record["count"]),
    }
    for name in ("plcc", "srocc"):
        row[name.upper()] = cell("{:z.3f}", name)
        row[f"{name.upper()} 95%"] = cell("{:z.2f} to {:z.2f}", f"{name}_low", f"{name}_high")
        tiny = (record[f"{name}_p"] or 0) < 0.001
        row[f"{name.upper()} p"] = cell("<.001" if tiny else "{:.3f}", f"{name}_p")
    row["R"] = cell("{:z.3f}", "pearson")
    return row | {name.upper(): cell("{:#.3g}", name).rstrip(".") for name in ("rmse", "mae")}

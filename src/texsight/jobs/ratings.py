"""What the columns of a table of ratings mean."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from texsight.errors import OptionError
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.report.agreement import Scores
from texsight.tables.numbers import plain
from texsight.tables.table import Table, listed, shown, spelling_of, words_of

_OPINIONS = {"mos", "dmos", "opinion", "opinions", "rating", "ratings", "human", "subjective"}
_NOT_OPINIONS = {"n", "num", "number", "count", "id", "std", "sd", "var", "ci", "pred", "predicted"}
_HIGHER = {
    "better": {"mos", "quality", "fidelity", "similarity"},
    "worse": {"dmos", "accuracy", "damage", "difference", "diff", "distortion"},
}
_SIDES = {
    "reference": {"reference", "ref", "original", "source", "src", "exemplar"},
    "test": {"test", "distorted", "dist", "dis", "degraded", "synthesis", "synthesized", "output"},
}
_SAMPLE_ROWS = 50
_MOST_GROUPS = 1000


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What each column is for, under the names that they have in the table."""

    opinion: str
    scores: list[str]
    pair: tuple[str, str] | None
    """Of the images, if they are to be scored."""
    metric: str | None
    """In a long table, that which says whose score each row holds."""
    by: str | None
    pool: tuple[str, ...]
    """Rows that agree in these are one item."""


def columns_of(
    table: Table,
    *,
    opinion: str | None,
    scores: Sequence[str],
    reference: str | None,
    test: str | None,
    by: str | None,
    pool: str | None,
    needs_pairs: bool,
) -> Columns:
    """Choose a column unasked only where no other could be meant."""
    opinion, by, pool = (None if name is None else table.find(name) for name in (opinion, by, pool))
    scores, pool = (
        list(dict.fromkeys(map(table.find, scores))),
        pool or column_called(table, "pool"),
    )
    metric, score = column_called(table, "metric"), column_called(table, "score")
    if metric is None or table.is_numeric(metric) or (score in (None, opinion) and not scores):
        metric = score = None
    pair = None
    if needs_pairs or reference or test or (not scores and not score and _lists_pairs(table)):
        pair = _side(table, "reference", reference), _side(table, "test", test)
    taken = by, pool, score, *scores
    numeric = [name for name in table.names if name not in taken and table.is_numeric(name)]
    opinion = opinion or _opinion(table, numeric, may_be_score=bool(pair or scores))
    if not (scores or pair):
        scores = [score] if score else [name for name in numeric if name != opinion]
        if not scores:
            raise OptionError(
                f"{table.path} has neither scores nor pairs of images beside {shown(opinion)}; "
                f"pass --score, or --reference and --test, from {listed(table.names)}"
            )
    return Columns(
        opinion=opinion,
        scores=scores,
        pair=pair,
        metric=metric,
        by=None if by == metric else by,
        pool=(pool,) if pool else pair if metric and pair else (),
    )


def column_called(table: Table, word: str) -> str | None:
    return next((name for name in table.names if spelling_of(name) == spelling_of(word)), None)


def higher_of(opinion: str) -> str | None:
    """Whether a higher opinion is "better" or "worse", if its column's name says so."""
    found = [higher for higher, words in _HIGHER.items() if words & {*words_of(opinion)}]
    return found[0] if len(found) == 1 else None


def _opinion(table: Table, numeric: list[str], *, may_be_score: bool) -> str:
    """Where the scores come from elsewhere, a column called "score" holds what people said."""
    words = {name: {*words_of(name)} for name in numeric}
    named = [name for name, each in words.items() if each and each <= _OPINIONS] or [
        name
        for name, each in words.items()
        if (each & _OPINIONS and not each & _NOT_OPINIONS) or (may_be_score and each == {"score"})
    ]
    named = named or [name for name, each in words.items() if each == {"accuracy"}]
    if len(named) == 1:
        return named[0]
    if not numeric:
        raise OptionError(
            f"{table.path} has no column of numbers for the opinions among {listed(table.names)}; "
            "it needs a row of names, and commas, semicolons or tabs between its cells"
        )
    raise OptionError(
        f"cannot tell which column of {table.path} holds the opinions; "
        f"pass --opinion with one of {listed(named or numeric)}"
    )


def _lists_pairs(table: Table) -> bool:
    return all(_image_columns(table, side) for side in _SIDES)


def _side(table: Table, side: str, asked: str | None) -> str:
    if asked is not None:
        return table.find(asked)
    found = _image_columns(table, side)
    if len(found) != 1:
        raise OptionError(
            f"cannot tell which column of {table.path} names the {side} images; "
            f"pass --{side} with one of {listed(found or table.names)}"
        )
    return found[0]


def _image_columns(table: Table, side: str) -> list[str]:
    return [
        name
        for name in table.names
        if _SIDES[side] & {*words_of(name)}
        and any(
            PurePath(cell).suffix.lower() in FORMAT_OF_SUFFIX
            for cell in table.texts(name)[:_SAMPLE_ROWS]
        )
    ]


def scores_in(table: Table, columns: Columns) -> Iterator[Scores]:
    """Each column of scores; in a long table, each metric's rows of it."""
    for name in columns.scores:
        values = table.numbers(name)
        if columns.metric is None:
            yield Scores(name, None, values)
            continue
        way = column_called(table, "higher_is_better") if spelling_of(name) == "score" else None
        ways = table.numbers(way, truths=True) if way else np.full(len(values), np.nan)
        for metric, rows in groups_of(table, columns.metric).items():
            own, stated = np.full(len(values), np.nan), {*ways[rows]} & {0, 1}
            own[rows] = values[rows]
            yield Scores(
                metric if len(columns.scores) == 1 else f"{metric} {name}",
                bool(stated.pop()) if len(stated) == 1 else None,
                own,
            )


def groups_of(table: Table, by: str) -> dict[str, NDArray[np.intp]]:
    """The rows of each value of a column, in order of first appearance. Empty cells have none."""
    members = defaultdict(list)
    for index, cell in enumerate(table.texts(by)):
        if cell:
            members[unicodedata.normalize("NFC", cell)].append(index)
    if len(members) > _MOST_GROUPS:
        raise OptionError(
            f"{by!r} parts {table.path} into {len(members):,} groups, over the limit of "
            f"{_MOST_GROUPS:,}; use another column"
        )
    return {name: np.array(indices) for name, indices in members.items()}


def pools_of(table: Table, columns: Sequence[str]) -> NDArray[np.intp] | None:
    """A number for each row's item. A row with an empty cell is an item by itself."""
    if not columns:
        return None
    firsts: dict[tuple[str, ...], int] = {}
    keys = enumerate(zip(*map(table.texts, columns), strict=True))
    return np.array([firsts.setdefault(key, row) if all(key) else row for row, key in keys])


def look_alikes(groups: Sequence[str]) -> list[str]:
    """A note on each set of names that may be spellings of one."""
    spellings = defaultdict(list)
    for name in groups:
        spellings[" ".join(plain(name).rstrip(".").split())].append(name)
    return [
        f"{listed(names)} are kept apart; if they are one, spell them alike"
        for names in spellings.values()
        if len(names) > 1
    ]

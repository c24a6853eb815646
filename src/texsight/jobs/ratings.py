"""What the columns of a table of ratings mean."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from texsight.errors import OptionError
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.quality import METRICS
from texsight.tables.numbers import plain
from texsight.tables.table import Table, listed, shown, words_of

_OPINIONS = {"mos", "dmos", "opinion", "opinions", "rating", "ratings", "human", "subjective"}
_NOT_OPINIONS = {"n", "num", "number", "count", "id", "std", "sd", "var", "ci", "pred", "predicted"}
_SIDES = {
    "reference": {"reference", "ref", "original", "source", "src", "exemplar"},
    "test": {"test", "distorted", "dist", "dis", "degraded", "synthesis", "synthesized", "output"},
}
_SAMPLE_ROWS = 50


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns to use, and the metrics to score pairs with. What is not given is looked for."""

    opinion: str | None = None
    scores: Sequence[str] = ()
    metrics: Sequence[str] = ()
    reference: str | None = None
    test: str | None = None
    by: str | None = None


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`Columns`, settled, under the names that they have in the table."""

    opinion: str
    scores: list[str]
    metrics: list[str]
    pair: tuple[str, str] | None
    by: str | None


def plan_of(table: Table, asked: Columns) -> Plan:
    """Choose a column unasked only where no other could be meant."""
    by = None if asked.by is None else table.find(asked.by)
    scores = list(dict.fromkeys(map(table.find, asked.scores)))
    pair, metrics = None, list(dict.fromkeys(asked.metrics))
    if metrics or asked.reference or asked.test or (not scores and _lists_pairs(table)):
        pair = _side(table, "reference", asked.reference), _side(table, "test", asked.test)
        metrics = metrics or [METRICS.default]
    numeric = [name for name in table.names if name not in (by, *scores) and table.is_numeric(name)]
    if asked.opinion is None:
        opinion = _opinion(table, numeric, may_be_score=bool(pair or scores))
    else:
        opinion = table.find(asked.opinion)
    if not scores and not metrics:
        scores = [name for name in numeric if name != opinion]
        if not scores:
            raise OptionError(
                f"{table.path} has neither scores nor pairs of images beside {shown(opinion)}; "
                f"pass --score, or --reference and --test, from {listed(table.names)}"
            )
    return Plan(opinion=opinion, scores=scores, metrics=metrics, pair=pair, by=by)


def _opinion(table: Table, numeric: list[str], *, may_be_score: bool) -> str:
    """Where the scores come from elsewhere, a column called "score" holds what people said."""
    words = {name: {*words_of(name)} for name in numeric}
    named = [name for name, each in words.items() if each and each <= _OPINIONS] or [
        name
        for name, each in words.items()
        if (each & _OPINIONS and not each & _NOT_OPINIONS) or (may_be_score and each == {"score"})
    ]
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


def groups_of(table: Table, by: str) -> dict[str, NDArray[np.intp]]:
    """The rows of each value of a column, in order of first appearance. Empty cells have none."""
    members = defaultdict(list)
    for index, cell in enumerate(table.texts(by)):
        if cell:
            members[unicodedata.normalize("NFC", cell)].append(index)
    return {name: np.array(indices) for name, indices in members.items()}


def look_alikes(groups: Sequence[str]) -> list[list[str]]:
    """Sets of groups whose names may be spellings of one."""
    spellings = defaultdict(list)
    for name in groups:
        spellings[" ".join(plain(name).rstrip(".").split())].append(name)
    return [names for names in spellings.values() if len(names) > 1]

"""Scores for the pairs of images that a table lists."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from texsight.batch.outcomes import Failure, Partial
from texsight.batch.pairs import Pair
from texsight.batch.running import Batch
from texsight.report.scoring import score_pair
from texsight.statistics.correlation import Values
from texsight.tables.table import Table


def pairs_of(
    table: Table, columns: tuple[str, str], wanted: NDArray[np.bool_]
) -> list[Pair | None]:
    """Each wanted row's two files, found from the table's folder, with either kind of slash."""

    def path(cell: str) -> Path:
        return table.path.parent / cell.replace("\\", "/")

    return [
        Pair(path(reference), path(test)) if reference and test and is_wanted else None
        for reference, test, is_wanted in zip(*map(table.texts, columns), wanted, strict=True)
    ]


def score_pairs(
    pairs: Sequence[Pair | None], metrics: Sequence[str], batch: Batch
) -> tuple[Values, list[Failure]]:
    """(metrics, rows) of scores, NaN where there is none. A pair listed twice is scored once."""
    distinct = list(dict.fromkeys(filter(None, pairs)))
    outcomes = batch.stream(partial(_score, metrics=metrics), distinct, path_of=itemgetter(1))
    failures: list[Failure] = []
    scored: list[tuple[Pair, list[float]]] = batch.gather(outcomes, len(distinct), failures)
    scores: dict[Pair | None, list[float]] = dict(scored)
    nothing = [np.nan] * len(metrics)
    return np.array([scores.get(pair, nothing) for pair in pairs]).T, failures


def _score(pair: Pair, metrics: Sequence[str]) -> Partial[tuple[Pair, list[float]]]:
    scored = score_pair(pair, {metric: {} for metric in metrics})
    found = scored.result[2] if scored.result else {}
    scores = [found[metric].score if metric in found else np.nan for metric in metrics]
    return Partial((pair, scores), scored.failures)

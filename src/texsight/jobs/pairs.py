"""Pairs of files, by several metrics."""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texsight.batch.outcomes import Failure, Partial
from texsight.batch.pairs import Pair
from texsight.batch.running import Batch
from texsight.errors import TexsightError
from texsight.imaging.arrays import Doubles, Image
from texsight.imaging.entry import as_image
from texsight.quality.comparison import Comparison, compare
from texsight.quality.signatures import Signature
from texsight.tables.table import Table

Plan = Mapping[str, Mapping[str, Any]]
"""Each metric's options, by its name."""

Scored = tuple[Image | Signature, Image, dict[str, Comparison]]
"""The reference, the test, and what each metric that took them found."""


def score_pair(pair: Pair, plan: Plan, signature: Signature | None = None) -> Partial[Scored]:
    """A metric that refuses the pair does not lose the others' scores."""
    try:
        reference = signature or as_image(pair.reference)
    except TexsightError as error:  # Told of the reference, so that many pairs tell it once.
        return Partial(None, [Failure(pair.reference, str(error))])
    test, found, failures = as_image(pair.test), {}, []
    for metric, options in plan.items():
        try:
            found[metric] = compare(reference, test, metric, **options)
        except TexsightError as error:
            failures.append(Failure(pair.test, f"{pair.test}: no {metric} score: {error}"))
    return Partial((reference, test, found) if found else None, failures)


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
    pairs: Sequence[Pair | None], plan: Plan, batch: Batch
) -> tuple[Doubles, list[Failure]]:
    """(metrics, rows) of scores, NaN where there is none. A pair listed twice is scored once."""
    distinct = list(dict.fromkeys(filter(None, pairs)))
    failures: list[Failure] = []
    job = partial(_score, plan=plan)
    scored: list[tuple[Pair, list[float]]] = batch.map(
        job, distinct, failures, path_of=itemgetter(1)
    )
    scores: dict[Pair | None, list[float]] = dict(scored)
    nothing = [np.nan] * len(plan)
    return np.array([scores.get(pair, nothing) for pair in pairs]).T, failures


def _score(pair: Pair, plan: Plan) -> Partial[tuple[Pair, list[float]]]:
    scored = score_pair(pair, plan)
    found = scored.result[2] if scored.result else {}
    scores = [found[metric].score if metric in found else np.nan for metric in plan]
    return Partial((pair, scores), scored.failures)

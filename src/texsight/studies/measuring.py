"""Every metric on a study's stimuli."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from texsight.batch.outcomes import Failure
from texsight.batch.pairs import Pair
from texsight.batch.running import Batch
from texsight.errors import OptionError
from texsight.imaging.entry import as_image
from texsight.jobs.pairs import Plan, score_pairs
from texsight.quality import METRICS
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.structure.measures import granularity, regularity
from texsight.studies.responses import Item
from texsight.tables.table import listed

Measured = dict[str, dict[str, float]]
"""By metric, and then by stimulus."""

_REGULARITIES = {f"regularity {e}": partial(regularity, method=e) for e in REGULARITY_METHODS}
_GRANULARITIES = {f"granularity {e}": partial(granularity, method=e) for e in GRANULARITY_METHODS}
_OF_ONE_IMAGE = _REGULARITIES | _GRANULARITIES


def scores_of(
    items: Mapping[str, Item],
    metrics: Sequence[str] | None,
    options: Mapping[str, Any],
    batch: Batch,
    failures: list[Failure],
) -> Measured:
    """Originals that were rated against themselves are left out: every metric gets those right.

    A metric of texsight's is always scored anew, even if a distance came under its name.
    """
    pairs = {
        name: Pair(each.reference, each.test)
        for name, each in items.items()
        if each.reference and each.test and not each.is_reference
    }
    singles = [(e.test, name) for name, e in items.items() if e.test and not e.reference]
    brought = {m: None for each in items.values() for m in each.scores if m not in METRICS}
    known = [*(METRICS if pairs else ()), *(_OF_ONE_IMAGE if singles else ()), *brought]
    scores: Measured = {metric: {} for metric in (known if metrics is None else metrics)}
    for metric in (each for each in scores if each not in known):
        choices = f"choose from {listed(known, len(known))}" if known else "they have no images"
        raise OptionError(f"there is no metric {metric!r} for these stimuli; {choices}")

    if plan := _plan(pairs, [each for each in scores if each in METRICS], options):
        found, missed = score_pairs(list(pairs.values()), plan, batch)
        failures += missed
        for metric, values in zip(plan, found.tolist(), strict=True):
            scores[metric] = {n: v for n, v in zip(pairs, values, strict=True) if np.isfinite(v)}
    rest = [(name, each.scores) for name, each in items.items()]
    if methods := [each for each in scores if each in _OF_ONE_IMAGE]:
        rest += batch.map(partial(_measured, methods=methods), singles, failures)
    for name, own in rest:
        for metric in own.keys() & (scores.keys() - plan.keys()):
            scores[metric][name] = own[metric]
    return scores


def higher_is_better(metric: str) -> bool | None:
    """Regularity goes with its rating, and granularity has no such way."""
    if metric in METRICS:
        return METRICS[metric].higher_is_better
    return None if metric in _GRANULARITIES else metric in _REGULARITIES


def _plan(pairs: Mapping[str, Pair], metrics: list[str], options: Mapping[str, Any]) -> Plan:
    if not options:
        return {metric: {} for metric in metrics}
    if not metrics:
        raise OptionError(f"no metric is left to take the option {next(iter(options))!r}; drop it")
    from texsight.jobs.compare import planned  # It is slow to load.

    return planned(next(iter(pairs.values())).reference, metrics, options, needs_map=False)[0]


def _measured(task: tuple[Path, str], methods: list[str]) -> tuple[str, Mapping[str, float]]:
    image = as_image(task[0])
    return task[1], {name: _OF_ONE_IMAGE[name](image).score for name in methods}

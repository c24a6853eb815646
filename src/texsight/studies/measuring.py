"""Every metric on a study's stimuli, and how well each agrees with the answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from texsight.batch.outcomes import Failure, Record
from texsight.batch.pairs import Pair
from texsight.batch.running import Batch
from texsight.imaging.entry import as_image
from texsight.jobs.pairs import score_pairs
from texsight.quality import METRICS
from texsight.statistics.correlation import MIN_COUNT, pearson
from texsight.statistics.evaluation import Evaluation, evaluate
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.structure.measures import granularity, regularity
from texsight.studies.responses import Item

Scores = dict[str, dict[str, float]]
"""By metric, and then by stimulus."""

_FIGURES = "plcc", "srocc", "rmse", "mae", "plcc_p", "srocc_p"


def scores_of(
    items: Mapping[str, Item], metrics: Sequence[str], batch: Batch, failures: list[Failure]
) -> Scores:
    """Originals that were rated against themselves are left out: every metric gets those right."""
    scores: Scores = defaultdict(dict)
    pairs = {
        n: Pair(e.reference, e.test)
        for n, e in items.items()
        if e.reference and e.test and not e.is_reference
    }
    if pairs and metrics:
        found, missed = score_pairs(list(pairs.values()), metrics, batch)
        failures += missed
        for metric, values in zip(metrics, found.tolist(), strict=True):
            scores[metric] = {n: v for n, v in zip(pairs, values, strict=True) if np.isfinite(v)}
    singles = [
        (name, each.test) for name, each in items.items() if each.test and not each.reference
    ]
    measured = batch.map(_measured, singles, failures, path_of=lambda each: each[1])
    brought = [(name, each.scores) for name, each in items.items()]
    for name, own in [*measured, *brought]:
        for metric, value in own.items():
            if metric not in metrics:
                scores[metric][name] = value
    return dict(scores)


def _measured(task: tuple[str, Path]) -> tuple[str, Mapping[str, float]]:
    image = as_image(task[1])
    found = {f"regularity {name}": regularity(image, name).score for name in REGULARITY_METHODS}
    return task[0], found | {
        f"granularity {name}": granularity(image, name).score for name in GRANULARITY_METHODS
    }


def agreements(
    scores: Scores, opinion: str, cells: Sequence[tuple[Sequence[str], float]]
) -> list[tuple[Record, Evaluation]]:
    """The best first. A cell is some stimuli, whose scores are averaged, and what people said."""
    found = []
    for metric, own in scores.items():
        known = [([own[name] for name in names if name in own], value) for names, value in cells]
        points = np.array([(np.mean(values), value) for values, value in known if values])
        if len(points) >= MIN_COUNT:
            result = evaluate(points[:, 0], points[:, 1])
            record = {
                "metric": metric,
                "against": opinion,
                "count": len(points),
                "pearson": pearson(*points.T),
            }
            record["way"] = _way(metric, opinion, result.srocc)
            found.append((record | {name: getattr(result, name) for name in _FIGURES}, result))
    return sorted(found, key=lambda e: abs(e[1].srocc) * (1 if e[0]["way"] == "wrong" else -1))


def _way(metric: str, opinion: str, correlation: float) -> str | None:
    """A strong correlation is no merit if the metric prefers what people do not."""
    if metric.startswith("granularity") or not correlation:
        return None
    should_rise = True  # Regularity with its rating, and a descriptor's response with accuracy.
    if metric in METRICS:
        should_rise = METRICS[metric].higher_is_better != (opinion == "accuracy")
    return "right" if should_rise == (correlation > 0) else "wrong"

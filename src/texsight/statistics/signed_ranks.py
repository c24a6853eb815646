"""Whether methods that were scored on the same items differ."""

from collections.abc import Mapping

import numpy as np

from texsight.imaging.arrays import Doubles


def paired_p_values(scores: Mapping[str, Doubles], against: str) -> dict[str, float]:
    """For each other method: Wilcoxon's two-sided signed-rank test, with Holm's correction."""
    from scipy.stats import wilcoxon

    raw = {}
    for name in (each for each in scores if each != against):
        differences = scores[name] - scores[against]
        differences = differences[differences != 0]
        raw[name] = float(wilcoxon(differences).pvalue) if len(differences) > 1 else 1.0
    order = sorted(raw, key=raw.__getitem__)
    scaled = [raw[name] * (len(order) - rank) for rank, name in enumerate(order)]
    return dict(zip(order, np.maximum.accumulate(scaled).clip(max=1).tolist(), strict=True))

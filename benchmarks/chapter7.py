"""Do regular textures lose less to compression and blur? Varadarajan's chapter 7, by metrics.

python benchmarks/chapter7.py DATA
"""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from tables import publish

import texsight as ts
from texsight.quality import METRICS

JUDGES = "texture", "fidelity", "ssim", "stsim2"


def degraded(image: np.ndarray) -> dict[str, np.ndarray]:
    stored_bits = 8 * image.nbytes / (image.shape[0] * image.shape[1])
    return {
        "JPEG 2000 at 1%": ts.degrade(image, "jpeg2000", bpp=0.01 * stored_bits),
        "Blur, σ = 3": ts.degrade(image, "blur", sigma_px=3),
    }


def correlation(first: list[float], second: list[float]) -> str:
    low, high = ts.spearman_interval(first, second)
    return f"{spearmanr(first, second).statistic:+.2f} ({low:+.2f} to {high:+.2f})"


def main(data: Path) -> None:
    images = [ts.read_image(file) for file in sorted(data.glob("textures/brodatz/*.*"))]
    properties = {
        "Regularity": [ts.regularity(image).score for image in images],
        "The thesis's regularity": [ts.regularity(image, "saliency").score for image in images],
        "Granularity": [ts.granularity(image).score for image in images],
    }
    losses = {}
    for image in images:
        for name, test in degraded(image).items():
            for metric in JUDGES:
                loss = METRICS[metric].identical - ts.compare(image, test, metric).score
                losses.setdefault((name, f"`{metric}`"), []).append(loss)
    rows = (
        [*labels, *(correlation(values, loss) for values in properties.values())]
        for labels, loss in losses.items()
    )
    publish("chapter7", [f"{len(images)} textures", "Loss by", *properties], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

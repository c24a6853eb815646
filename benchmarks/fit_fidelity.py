"""Fit the constants of the `fidelity` metric's eye, so that its error is on the scale of JOD.

python benchmarks/fit_fidelity.py DATA
"""

import sys
from dataclasses import astuple
from pathlib import Path

import cv2
import numpy as np
from judge import DISPLAYS, fitting_images, jod
from scipy.optimize import least_squares

from texsight.imaging.reading import decode_image
from texsight.imaging.writing import encode_image
from texsight.quality.metrics.fidelity import damage_of
from texsight.quality.metrics.fidelity_bands import EYE, Eye

CODINGS = (
    ("avif", "4:2:0", 30, 55),
    ("avif", "4:2:0", 55, 80),
    ("avif", "4:4:4", 35, 75),
    ("jpeg", "4:2:0", 30, 90),
    ("webp", None, 30, 90),
    ("jpegxl", None, 50, 90),
    ("jpeg2000", None, 35, 80),
)
"""Each with a range of qualities."""


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    random, pairs = np.random.default_rng(0), []
    for image in fitting_images(data, 320):
        for format, subsampling, low, high in CODINGS:
            quality = int(random.integers(low, high))
            test = decode_image(
                encode_image(image, format, quality=quality, subsampling=subsampling)
            )
            display = "standard_4k" if random.random() < 0.25 else "standard_fhd"
            if 8.7 < (judged := jod(image, test, display)) < 9.9:
                pairs.append((image, test, DISPLAYS[display], 10 / judged - 1))

    def misses(logs: np.ndarray) -> np.ndarray:
        eye = Eye(*np.exp(logs).tolist())
        found = [damage_of(*pair, eye)[0]["error"] / wanted for *pair, wanted in pairs]
        return np.log(found)

    # A few pairs, on which the two models differ in kind, must not bend it for the rest.
    start = np.log(astuple(EYE))
    fit = least_squares(misses, start, loss="cauchy", f_scale=0.05, diff_step=1e-2, ftol=2e-3)
    print(
        f"{len(pairs)} pairs; the error is off by {np.median(np.abs(fit.fun)):.1%} at the median."
    )
    print("The source has", EYE)
    print("These data give", Eye(*(float(f"{value:.3g}") for value in np.exp(fit.x))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

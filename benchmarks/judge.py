"""ColorVideoVDP as the outside judge of compression. Needs torch and cvvdp."""

from functools import cache
from pathlib import Path

import numpy as np

import texsight as ts
from texsight.batch.inputs import find_images

DISPLAYS = {
    "standard_fhd": ts.Display(diagonal_inches=24, resolution_px=(1080, 1920), distance_m=0.6),
    "standard_4k": ts.Display(diagonal_inches=30, resolution_px=(2160, 3840), distance_m=0.7472),
}
"""Two of its displays, as texsight states them."""


def jod(reference: np.ndarray, test: np.ndarray, display: str = "standard_fhd") -> float:
    """10 for no difference; at 9, three in four people prefer the reference."""
    return float(_model(display).predict(rgb(test), rgb(reference), dim_order="HWC")[0])


def rgb(image: np.ndarray) -> np.ndarray:
    return np.dstack([image] * 3) if image.ndim == 2 else np.ascontiguousarray(image[..., :3])


def judged_files(data: Path) -> list[Path]:
    """The colour maps and photographs on which compression is judged, and nothing is fitted."""
    return sorted(data.glob("textures/materials/*/color.*")) + sorted(data.glob("photos/*.png"))


def fitting_images(data: Path, side_px: int) -> list[np.ndarray]:
    """The middles of other textures and scenes."""
    steps = {"textures/classic": 1, "textures/brodatz": 10, "ratings/materials": 3, "gaze/osie": 4}
    images = []
    for folder, step in steps.items():
        files, _ = find_images([data / folder])
        for image in map(ts.read_image, files[::step]):
            top, left = (max(0, side - side_px) // 32 * 16 for side in image.shape[:2])
            image = image[top : top + side_px, left : left + side_px]
            if image.dtype == np.uint8 and min(image.shape[:2]) >= 200:
                images.append(np.ascontiguousarray(image if image.ndim == 2 else image[..., :3]))
    return images


@cache
def _model(display: str):
    import pycvvdp
    import torch

    torch.set_num_threads(1)
    return pycvvdp.cvvdp(display_name=display, device=torch.device("cpu"), quiet=True)

"""The pixel-aligned metrics beside their peers, on a generated material and its JPEG."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from timing import Race, best_ms

import texsight as ts
from texsight.samples import material

SIDE_PX = 1024


def races() -> Iterator[Race]:
    """Needs opencv-contrib-python-headless, scikit-image, torch, pytorch-msssim and cvvdp."""
    import pycvvdp
    import torch
    from pytorch_msssim import ms_ssim
    from skimage.metrics import structural_similarity

    torch.set_num_threads(1)
    colour = _with_jpeg(material("dots", size=(SIDE_PX, SIDE_PX)).image)
    grey = tuple(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in colour)

    def race(job, metric, pair, peer, theirs, repeats=7):
        ours = partial(ts.compare, *pair, metric=metric)
        return Race(job, best_ms(ours, repeats), peer, best_ms(theirs, repeats))

    for name, pair in (("grey", grey), ("RGB", colour)):
        opencv = partial(cv2.quality.QualitySSIM_compute, *pair)
        yield race(f"SSIM, {SIDE_PX} px {name}", "ssim", pair, "OpenCV contrib", opencv)
    skimage = partial(
        structural_similarity, *grey, gaussian_weights=True, use_sample_covariance=False
    )
    yield race(f"SSIM, {SIDE_PX} px grey", "ssim", grey, "scikit-image", skimage)
    tensors = partial(ms_ssim, *(torch.from_numpy(image).float()[None, None] for image in grey))
    yield race(f"MS-SSIM, {SIDE_PX} px grey", "msssim", grey, "pytorch-msssim", tensors)
    model = pycvvdp.cvvdp(display_name="standard_fhd", device=torch.device("cpu"), quiet=True)
    predict = partial(model.predict, *colour[::-1], dim_order="HWC")
    yield race(f"Visible difference, {SIDE_PX} px RGB", "vdp", colour, "ColorVideoVDP", predict, 3)
    yield race(f"`fidelity`, {SIDE_PX} px RGB", "fidelity", colour, "ColorVideoVDP", predict, 3)


def _with_jpeg(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 50])
    return image, cv2.imdecode(data, cv2.IMREAD_UNCHANGED)

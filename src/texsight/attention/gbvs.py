"""Graph-based visual saliency (Harel, Koch and Perona 2007), with its toolbox's defaults."""

from functools import reduce

import cv2
import numpy as np

from texsight.attention.graph import equilibria
from texsight.attention.orientation import ORIENTATIONS, orientation_energy
from texsight.imaging.appearance import CONES
from texsight.imaging.arrays import Floats, Image
from texsight.options import check_choice
from texsight.transforms.bicubic import resized_bicubic
from texsight.transforms.pyramids import halved
from texsight.transforms.tiling import appearance_tiles

_GRID_CELLS = 32
_LEVELS = 3  # At 1/4, 1/8 and 1/16.
_SMALLEST_HALVED_PX = 11
_GABOR_RAMP_PX = 13
_GABOR_RIM_PX = 6  # Where a filter answers to the image's edge more than to its content.
_MAP_RAMP_CELLS = 4
_BLUR_CELLS = 0.02 * _GRID_CELLS
_TILE_PX = 256

_L0, _M0, _S0 = 34.92, 19.31, 0.5856  # The grey point.
_TO_DKL = np.array([[1, 1, 0], [1 / _L0, -1 / _M0, 0], [-1, -1, (_L0 + _M0) / _S0]]) @ CONES
# The graph ignores a feature's scale. At unit gain, one floor for rounding noise suits them all.
_TO_DKL = (_TO_DKL / np.abs(_TO_DKL).sum(axis=1, keepdims=True)).astype(np.float32)


def gbvs(image: Image, *, center_bias: bool = True) -> Floats:
    """The master map, 32 cells along its longer side, on no particular scale.

    Without `center_bias`, a cell near the border loses nothing for having fewer neighbours, and
    no border is faded; the Gabor responses near one are mirrored from further in.
    """
    check_choice("center_bias", center_bias, (True, False))
    scale = _GRID_CELLS / max(image.shape[:2])
    height, width = (max(1, int(side * scale + 0.5)) for side in image.shape[:2])
    master = np.zeros((height, width), np.float32)
    planes = _quarter_planes(image)
    for level in range(_LEVELS):
        if level and min(planes[0].shape[:2]) >= _SMALLEST_HALVED_PX:
            planes = [halved(plane) for plane in planes]
        features = resized_bicubic(_features(*planes, fade=center_bias), (height, width))
        master += (equilibria(features, center_bias=center_bias) ** 1.5).sum(axis=0)
    if center_bias:
        _fade_border(master, _MAP_RAMP_CELLS)
    blurred = cv2.GaussianBlur(master, (3, 3), _BLUR_CELLS, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(blurred, np.float32)


def _quarter_planes(image: Image) -> list[Floats]:
    """Intensity at a quarter of each side, then RGB likewise unless the picture is grey."""
    size = image.shape[0] // 4, image.shape[1] // 4
    intensity, rgb = np.empty(size, np.float32), np.empty((*size, 3), np.float32)
    grey_tiles = []
    coloured = False
    for window, inner, piece in appearance_tiles(image, _TILE_PX, margin=8):
        target, kept = (tuple(slice(s.start // 4, s.stop // 4) for s in w) for w in (window, inner))
        if piece.ndim == 2:
            intensity[target] = halved(piece, 2)[kept]
            grey_tiles.append(target)
        else:
            intensity[target] = halved(reduce(np.maximum, np.moveaxis(piece, -1, 0)), 2)[kept]
            rgb[target] = halved(piece, 2)[kept]
            coloured = True
        del piece  # The next one reuses its memory, which saves a tenth of the time.
    if not coloured:
        return [intensity]
    for target in grey_tiles:
        rgb[target] = intensity[target][..., None]
    return [intensity, rgb]


def _features(intensity: Floats, rgb: Floats | None = None, *, fade: bool) -> Floats:
    """One level's feature maps: the orientations, intensity and, given colour, the DKL axes."""
    features = np.empty((ORIENTATIONS + (1 if rgb is None else 4), *intensity.shape), np.float32)
    orientation_energy(intensity, out=features[:ORIENTATIONS])
    if fade:
        _fade_border(features[:ORIENTATIONS], _GABOR_RAMP_PX)
    else:
        _mirror_border(features[:ORIENTATIONS], _GABOR_RIM_PX)
    features[ORIENTATIONS] = intensity
    if rgb is not None:
        linear = cv2.pow(rgb, 2.2).reshape(-1, 3)
        np.matmul(_TO_DKL, linear.T, out=features[-3:].reshape(3, -1))
    return features


def _fade_border(planes: Floats, width: int) -> None:
    """Ramp the edges of (..., H, W) planes linearly towards 0, in place."""
    width = min(width, min(planes.shape[-2:]) // 2)
    ramp = np.arange(1, width + 1, dtype=np.float32) / (width + 1)
    for view in (planes, planes.swapaxes(-1, -2)):
        view[..., :width] *= ramp
        view[..., view.shape[-1] - width :] *= ramp[::-1]


def _mirror_border(planes: Floats, width: int) -> None:
    """Replace the edges of (..., H, W) planes by mirror images of what lies inside, in place."""
    width = min(width, min(planes.shape[-2:]) // 4)
    for view in (planes, planes.swapaxes(-1, -2)):
        for side in (view, view[..., ::-1]):
            side[..., :width] = side[..., width : 2 * width][..., ::-1]

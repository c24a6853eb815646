"""Regions that travel as the statistics of Portilla and Simoncelli."""

import numpy as np

from texsight.coding.txs.plan import TILE_PX, UNIT_TINT, Noise
from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.imaging.appearance import OPPONENT
from texsight.imaging.arrays import Image
from texsight.synthesis.parametric import exemplar_statistics, portilla_synthesis

SMALLEST_SAMPLE_PX = 160
_LARGEST_SAMPLE_PX = 512
_STEPS = 24


def noise_of(detail: Image) -> Noise:
    """From (H, W, C) signed levels. Colour is reduced to its line of best fit against luma."""
    detail = detail[:_LARGEST_SAMPLE_PX, :_LARGEST_SAMPLE_PX].astype(np.float32)
    luma = detail @ OPPONENT[0] if detail.shape[2] == 3 else detail[..., 0]
    slopes = np.tensordot(luma, detail, 2) / (np.square(luma).sum() + 1)
    found = exemplar_statistics(np.clip(0.5 + luma / 255, 0, 1), 4, 4, False, None)
    groups = {name: as_stored(values) for name, values in vars(found).items() if values is not None}
    tint = np.rint(slopes * UNIT_TINT).clip(0, 255).astype(int).tolist()
    return Noise(PortillaStatistics(**groups), tuple(tint))


def as_stored(values: Image) -> Image:
    """Rounded to the upper three bytes of a 32-bit float."""
    bits = (values.astype(np.float32).view(np.uint32) + 0x80) & 0xFFFFFF00
    return bits.view(np.float32).astype(np.float64)


def noise_tile(noise: Noise) -> Image:
    """(`TILE_PX`, `TILE_PX`, C) signed levels that have the statistics."""
    luma = portilla_synthesis(noise.statistics, (TILE_PX, TILE_PX), iterations=_STEPS).pixels
    levels = np.nan_to_num(luma - 0.5)[..., None] * np.divide(noise.tint, UNIT_TINT) * 255
    return np.asarray(np.rint(levels), np.int32)

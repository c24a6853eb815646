"""Haralick's grey-level co-occurrence matrices (GLCM), and features of them."""

import math
from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.descriptors.pieces import (
    DIRECTIONS,
    Channels,
    as_pairs,
    by_channel,
    pieces,
    too_small,
)
from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles, Image
from texsight.imaging.entry import ImageSource, as_image
from texsight.options import check_choice, check_whole
from texsight.transforms.compiling import compiled

Offset = tuple[int, int]
"""Whole pixels down and to the right."""
Counts = NDArray[np.uint32]

FEATURES = "energy", "entropy", "contrast", "homogeneity"
FEATURES_ON_OFFER = (*FEATURES, "asm", "inverse-difference", "dissimilarity", "correlation")

_MAX_LEVELS = 4096
_MAX_CELLS = 2**26
_MAX_OFFSET_PX = 256
_TILE_PX = 256


def cooccurrence(
    image: ImageSource,
    *,
    offsets: Sequence[Offset] = DIRECTIONS,
    levels: int = 256,
    symmetric: bool = True,
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Counts:
    """Grey-level co-occurrence matrices, as counts of shape (channels, offsets, levels, levels).

    Entry (i, j) counts the pixels of level i that have level j at the offset.

    Parameters
    ----------
    image
        An array or a path.
    offsets
        Pairs of (dy, dx) in whole pixels, up to 256 each way, with y downwards.
    levels
        The number of even bins from black to white, from 2 to 4096.
    symmetric
        Whether each pair also counts the other way round.
    channels
        ``"grey"`` for one, ``"rgb"`` for three, or ``"auto"`` for three if the picture has colour.
    mask
        An array or a path of the image's size. A pair counts if it is true or white at both ends.

    Examples
    --------
    >>> import texsight as ts
    >>> ts.cooccurrence([[0.0, 1.0, 1.0]], offsets=[(0, 1)], levels=2, symmetric=False).tolist()
    [[[[0, 1], [0, 1]]]]
    """
    counts = _counted(as_image(image, min_side=1), offsets, levels, symmetric, channels, mask)
    counts = counts + counts.swapaxes(2, 3) if symmetric else counts
    return np.repeat(counts, 3 // len(counts) if channels == "rgb" else 1, axis=0)


def glcm(
    image: Image,
    *,
    offsets: Sequence[Offset] = DIRECTIONS,
    levels: int = 256,
    symmetric: bool = True,
    features: Sequence[str] = FEATURES,
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Doubles:
    """For each channel and each offset, the features of its matrix."""
    names = list(map(str, np.ravel(features))) or [""]
    for name in names:
        check_choice("a feature", name, FEATURES_ON_OFFER)
    counts = _counted(image, offsets, levels, symmetric, channels, mask)
    found = [[_features(matrix, symmetric) for matrix in plane] for plane in counts]
    return by_channel(np.array([[[e[n] for n in names] for e in row] for row in found]), channels)


def _counted(
    image: Image,
    offsets: Sequence[Offset],
    levels: int,
    symmetric: bool,
    channels: Channels,
    mask: ImageSource | None,
) -> Counts:
    check_whole("levels", levels, 2, _MAX_LEVELS)
    check_choice("symmetric", symmetric, (True, False))
    steps, levels = _checked(offsets, symmetric), int(levels)
    if len(steps) * levels**2 > _MAX_CELLS:
        raise OptionError(
            f"{len(steps)} matrices of {levels} levels have over {_MAX_CELLS:,} cells; "
            "pass fewer offsets or levels"
        )
    # The last level stands for all that is outside the mask.
    counts = np.zeros((1, len(steps), levels + 1, levels + 1), np.uint32)
    for piece in pieces(image, mask, channels, side=_TILE_PX, margin=int(np.abs(steps).max())):
        if len(piece.planes) > len(counts):
            counts = counts.repeat(3, axis=0)
        for index, matrices in enumerate(counts):
            labels = _labels(piece.planes[index % len(piece.planes)], piece.inside, levels)
            _add_pairs(labels, piece.box, steps, matrices)
    counts = counts[..., :-1, :-1]
    for step, matrix in zip(steps.tolist(), counts[0], strict=True):
        if not matrix.any():
            raise too_small(mask, f"two pixels {tuple(step)} apart", "co-occurrence", "offsets")
    return counts


def _checked(offsets: Sequence[Offset], symmetric: bool) -> NDArray[np.int64]:
    steps = as_pairs("offsets", offsets, "dy and dx, such as [(0, 1)]")
    for each in chain(*steps):
        check_whole("an offset", each, -_MAX_OFFSET_PX, _MAX_OFFSET_PX)
    steps = [(int(down), int(across)) for down, across in steps]
    for index, (down, across) in enumerate(steps):
        if (down, across) in steps[:index] or (symmetric and (-down, -across) in steps[:index]):
            raise OptionError(
                f"the offset {(down, across)} gives the matrix of an earlier one; leave it out"
            )
    return np.array(steps, np.int64)


def _features(counts: Counts, symmetric: bool) -> dict[str, float]:
    matrix = counts.view(np.int32)
    squares, logs, gaps, rows, columns = _sums(
        cv2.add(matrix, cv2.transpose(matrix)) if symmetric else np.ascontiguousarray(matrix)
    )
    total, levels = gaps.sum(), np.arange(len(gaps))
    gaps, contrast = gaps / total, gaps @ levels**2 / total
    means = [each @ levels / total for each in (rows, columns)]
    first, second = (
        each @ (levels - mean) ** 2 / total
        for each, mean in zip((rows, columns), means, strict=True)
    )
    covariance = (first + second + (means[0] - means[1]) ** 2 - contrast) / 2
    return {
        "energy": math.sqrt(squares) / total,
        "entropy": max(math.log(total) - logs / total, 0),
        "contrast": contrast,
        "homogeneity": gaps @ (1 / (1 + levels**2)),
        "asm": squares / total**2,
        "inverse-difference": gaps @ (1 / (1 + levels)),
        "dissimilarity": gaps @ levels,
        "correlation": covariance / math.sqrt(first * second) if first * second else 1.0,
    }


@compiled
def _labels(plane: Image, inside: Image, levels: int) -> NDArray[np.uint16]:
    labels = np.empty(plane.shape, np.uint16)
    values, flags, flat = plane.ravel(), inside.ravel(), labels.ravel()
    # The nudge keeps rounding from putting a value on a bin's edge into the bin below.
    gain, top = np.float32(levels / 255 * (1 + 1e-6)), np.float32(levels - 1)
    for index in range(len(values)):
        level = np.int32(min(max(values[index] * gain, np.float32(0)), top))
        flat[index] = level if flags[index] else levels
    return labels


@compiled
def _add_pairs(labels: Image, box: tuple[int, ...], steps: Image, matrices: Counts) -> None:
    top, bottom, left, right = box
    (height, width), side = labels.shape, np.uint32(matrices.shape[1])
    cells = np.empty(width, np.uint32)
    for index in range(len(steps)):
        (down, across), counts = steps[index], matrices[index].ravel()
        start, stop = max(left, -across), min(right, width - across)
        for y in range(max(top, -down), min(bottom, height - down)):
            firsts, seconds = labels[y, start:], labels[y + down, start + across :]
            for x in range(stop - start):
                cells[x] = firsts[x] * side + seconds[x]
            for x in range(stop - start):
                counts[cells[x]] += 1


@compiled
def _sums(matrix: Image) -> tuple[float, float, Doubles, Doubles, Doubles]:
    """Of n² and n ln n over the cells, and of n by |i − j|, by i and by j."""
    side, squares, logs = len(matrix), 0.0, 0.0
    gaps, rows, columns = np.zeros(side), np.zeros(side), np.zeros(side)
    small = np.zeros(512)  # How many cells hold each small count: those share a logarithm.
    for i in range(side):
        for j in range(side):
            count = matrix[i, j]
            if count:
                squares += float(count) * count
                gaps[abs(i - j)] += count
                rows[i] += count
                columns[j] += count
                if count < len(small):
                    small[count] += 1
                else:
                    logs += count * math.log(count)
    for count in range(2, len(small)):
        logs += small[count] * count * math.log(count)
    return squares, logs, gaps, rows, columns

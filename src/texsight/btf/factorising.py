"""A BTF's leading singular vectors, in two passes over its images, which are never all in memory.

Images and texels are weighed so that equal errors are about equally visible. The weights only
choose the components and their order, so a file needs no trace of them.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas, qr

from texsight.btf.base import Btf
from texsight.btf.directions import Indices
from texsight.btf.factors import Factors, Part
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.filters import blur

_BLOCK_TEXELS = 2**23
_LUMINANCE = np.array([0.21, 0.72, 0.07], np.float32)
_CHROMAS = np.array([[0.5, -0.5, 0], 0.2 * ([0, 0, 1] - _LUMINANCE)], np.float32)
_CHROMA_STEP = 7  # Colour has little energy, so in a large BTF one image in seven shows enough.
_SMALL_PAIRS = 1024
_ADAPTATION = 0.7  # An error's visibility falls with this power of its image's mean light.
_DARKNESS = 0.5
_GLARE = 0.01
_FINEST = 0.35


def full_rank(btf: Btf) -> int:
    return min(3 * btf.pair_count, btf.size[0] * btf.size[1])


def factorised(btf: Btf, rank: int, tell: Callable[[int], None]) -> Factors:
    """Most visible component first, in half floats. `tell` gets each number of images read."""
    basis = _refined(btf, _guessed(btf, rank), tell)
    angular = np.empty((btf.pair_count, 3, rank), np.float32)
    weights = np.empty(btf.pair_count, np.float32)
    for pairs, planes in _read(btf, np.arange(btf.pair_count)):
        angular[pairs] = (planes.reshape(-1, len(basis)) @ basis).reshape(-1, 3, rank)
        weights[pairs] = _weights(btf, pairs, planes)
        tell(len(pairs))
    seen = _visible_basis(basis, (basis @ angular.mean(axis=(0, 1))).reshape(btf.size))
    rows = _weighed(angular, weights, 1) @ seen
    turn = np.linalg.eigh(rows.T @ rows)[1][:, ::-1]
    angular = (angular.reshape(-1, rank) @ (seen @ turn).astype(np.float32)).reshape(angular.shape)
    # Half floats are most precise well above 1e-4, so neither side may carry all of the scale.
    scales = np.abs(angular).max(axis=(0, 1)).clip(min=1e-6)
    angular /= scales
    spatial = basis @ np.linalg.solve(seen.T, turn * scales).astype(np.float32)
    for matrix in angular, spatial:
        matrix[...] = matrix.astype(np.float16)
    part = Part(angular, spatial)
    return Factors(btf.view_set, btf.light_set, btf.size, btf.name, lambda: [part])


def _visible_basis(basis: Floats, mean: Floats) -> Doubles:
    """From an error's coefficients to others, whose length says how well it is seen.

    The finest detail counts for less, and dark texels count for more.
    """
    gains = (blur(np.maximum(mean, 0), 2) + _GLARE) ** -_DARKNESS
    seen = np.empty(basis.shape[::-1], np.float32)
    for row, vector in zip(seen, basis.T, strict=True):
        plane = vector.reshape(mean.shape)
        row[:] = (gains * (_FINEST * plane + (1 - _FINEST) * blur(plane, 1))).ravel()
    return np.linalg.cholesky((seen @ seen.T).astype(np.float64))


def _guessed(btf: Btf, rank: int) -> Floats:
    """(rank, texels): the leading singular vectors of some of the images."""
    is_small = btf.pair_count <= _SMALL_PAIRS
    count = min(btf.pair_count, rank + _SMALL_PAIRS // 2)
    chosen = np.sort(np.random.default_rng(0).permutation(btf.pair_count)[:count])
    step = 1 if is_small or count < rank else _CHROMA_STEP
    rows = np.concatenate(list(_rows(btf, chosen, step)))
    if rows.shape[1] <= len(rows):
        return np.asarray(np.linalg.eigh(rows.T @ rows)[1][:, : -rank - 1 : -1].T)
    guess: Floats = np.linalg.eigh(rows @ rows.T)[1][:, : -rank - 1 : -1].T.copy() @ rows
    guess /= np.sqrt(np.vecdot(guess, guess))[:, None].clip(min=1e-20)
    return guess


def _refined(btf: Btf, guess: Floats, tell: Callable[[int], None]) -> Floats:
    """(texels, rank) and orthonormal, by one step of subspace iteration over all the images."""
    total = np.zeros(guess.shape[::-1], np.float32, order="F")
    step = 1 if btf.pair_count <= max(_SMALL_PAIRS, len(guess)) else _CHROMA_STEP
    for rows in _rows(btf, np.arange(btf.pair_count), step, tell):
        blas.sgemm(1, rows.T, rows @ guess.T, 1, total, overwrite_c=True)
    return np.asarray(qr(total, overwrite_a=True, mode="economic", check_finite=False)[0])


def _rows(
    btf: Btf, pairs: Indices, chroma_step: int, tell: Callable[[int], None] = lambda count: None
) -> Iterator[Floats]:
    for block, planes in _read(btf, pairs):
        yield _weighed(planes, _weights(btf, block, planes), chroma_step)
        tell(len(block))


def _read(btf: Btf, pairs: Indices) -> Iterator[tuple[Indices, Floats]]:
    return ((block, btf.reflectances(block)) for block in btf.blocks(pairs, _BLOCK_TEXELS))


def _weights(btf: Btf, pairs: Indices, planes: Floats) -> Floats:
    """Dim images count for more, and those seen at a slant, which covers less, for less."""
    cosines = btf.cosines[pairs]
    light = planes[:, 1, ::7].mean(axis=1) * cosines
    slants = btf.view_set.vectors[pairs // len(btf.light_set), 2].clip(min=0.1)
    return np.asarray(cosines * slants / (light + _GLARE) ** _ADAPTATION, np.float32)


def _weighed(planes: Floats, weights: Floats, chroma_step: int) -> Floats:
    """A row of luminance for each image, and two of colour for some."""
    some, length = np.s_[::chroma_step], planes.shape[2]
    rows = np.empty((len(planes) + 2 * len(planes[some]), length), np.float32)
    np.matmul(weights[:, None, None] * _LUMINANCE, planes, out=rows[: len(planes), None])
    gains = weights[some, None, None] * np.float32(chroma_step**0.5)
    np.matmul(gains * _CHROMAS, planes[some], out=rows[len(planes) :].reshape(-1, 2, length))
    return rows

"""Vácha and Haindl's illumination invariants of a causal autoregressive (CAR) model."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np

from texsight.descriptors.car_sums import MARGIN, REACH, Sums, scan_sums
from texsight.descriptors.pieces import Channels, Piece, channel_count, pieces
from texsight.errors import ImageError
from texsight.imaging.arrays import Doubles, Image
from texsight.imaging.entry import ImageSource
from texsight.options import check_choice, check_whole
from texsight.transforms.pyramids import pyramid_levels

Model = Literal["2d", "3d"]
Pyramid = Literal["gaussian", "laplacian"]

_MAX_LEVELS = 6
_TILE_PX = 512
_MIRRORED_PX = 2  # On the coarsest level, the pixels that feel where a piece was cut.


def car(
    image: Image,
    *,
    model: Model = "2d",
    levels: int = 1,
    pyramid: Pyramid = "gaussian",
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Doubles:
    """For each level and each of three scans: traces, eigenvalues, α1, α2 and α3."""
    check_choice("model", model, get_args(Model))
    check_whole("levels", levels, 1, _MAX_LEVELS)
    check_choice("pyramid", pyramid, get_args(Pyramid))
    joint, margin = model == "3d", (MARGIN + _MIRRORED_PX) * 2 ** (levels - 1)
    totals: list[Sums] = []
    for piece in pieces(image, mask, channels, side=max(_TILE_PX, 8 * margin), margin=margin):
        parts = [
            sums
            for level in _levels(piece, levels, laplacian=pyramid == "laplacian")
            for sums in scan_sums(level, joint=joint)
        ]
        totals = [a + b for a, b in zip(totals, parts, strict=True)] if totals else parts
    counts = np.reshape([sums.count for sums in totals], (levels, -1))
    if not counts.all():
        raise _too_small(image, int(counts.all(axis=1).argmin()), masked=mask is not None)
    count = channel_count(channels, totals[0].total.size)
    return np.concatenate([_invariants(s, *((1, count) if joint else (count, 1))) for s in totals])


def _levels(piece: Piece, count: int, *, laplacian: bool) -> Iterator[Piece]:
    """The piece on each level. A pixel is inside only if all that it draws on are."""
    planes = piece.planes
    masked = count > 1 and not piece.inside.all()
    if masked:
        planes = np.where(piece.inside, planes, np.float32(np.nan))
    for level, values in enumerate(pyramid_levels(planes, count, laplacian=laplacian)):
        inside = np.ones(values.shape[1:], np.uint8) if level else piece.inside
        if masked:
            inside, values = np.isfinite(values[0]).view(np.uint8), np.nan_to_num(values)
        rows, columns = (slice(own.start >> level, -(-own.stop >> level)) for own in piece.own)
        origin = piece.origin[0] >> level, piece.origin[1] >> level
        yield Piece(values, inside, (rows, columns), origin)


def _invariants(sums: Sums, models: int, channels: int) -> Doubles:
    """Solves `models` models of `channels` each. Grey sums stand for equal channels."""
    places = sums.products.shape[1]
    products = np.broadcast_to(sums.products, (models, places, channels, places, channels))
    products = products.reshape(models, places * channels, -1)
    zz, zy = products[:, :-channels, :-channels], products[:, :-channels, -channels:]
    yy = products[:, -channels:, -channels:]
    last = np.broadcast_to(sums.last, (models, places, channels))[:, :-1].reshape(models, -1, 1)
    total = np.broadcast_to(sums.total, (models, channels))[..., None]

    # The prior adds the identity to both sums of squares.
    solved = np.linalg.solve(zz + np.eye(zz.shape[1]), np.concatenate([zy, last], axis=2))
    gamma = solved[..., :-1]
    shrinkage = gamma.mT @ gamma
    errors = _semidefinite(yy - zy.mT @ gamma - shrinkage)
    scatter = _semidefinite(yy - total @ total.mT / sums.count)
    precision = np.linalg.inv(errors + shrinkage + np.eye(channels))
    alpha1 = 1 + (last * solved[..., -1:]).sum(axis=(1, 2))
    alpha2, alpha3 = np.sqrt(np.abs((precision * [errors, scatter]).sum(axis=(2, 3))))

    blocks = gamma.reshape(models, places - 1, channels, channels)
    eigenvalues = -np.sort(-np.linalg.eigvals(blocks).real, axis=-1)
    traces = np.trace(blocks, axis1=2, axis2=3).sum(axis=0)
    return np.concatenate([traces, eigenvalues.swapaxes(0, 1).ravel(), alpha1, alpha2, alpha3])


def _semidefinite(matrices: Doubles) -> Doubles:
    """Without the negative eigenvalues that rounding leaves where a model is exact."""
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray(vectors * np.maximum(values, 0)[:, None] @ vectors.mT)


def _too_small(image: Image, usable: int, *, masked: bool) -> ImageError:
    what = "mask" if masked else f"image of {image.shape[1]}x{image.shape[0]} px"
    remedy = f"pass levels={usable} or " if usable else ""
    return ImageError(
        f"the {what} holds no whole neighbourhood, {2 * REACH} px across, on level {usable + 1} "
        f"of 'car'; {remedy}use a larger one"
    )

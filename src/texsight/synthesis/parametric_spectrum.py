"""The unknowns of a synthesis: the noise that they start as, and the picture that they stand for.

They are a plane's Hartley coefficients, each over a gain. The gains follow the amplitudes that the
statistics lead one to expect, though less steeply, so that faint and strong frequencies both move.
"""

from itertools import groupby
from typing import Any

import numpy as np

from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.fourier import Complex
from texsight.transforms.rows import mixed
from texsight.transforms.steerable import Shape, power_gains

_LEAST_SHARE = 1e-7  # Of the variance: a band with less is taken to have this much.
_STEEPNESS = 0.35  # Gains are the amplitudes to this power.


def noise(target: PortillaStatistics, shape: Shape, seed: int) -> tuple[Floats, Floats]:
    """The (C, H, W) unknowns of Gaussian noise with the target's spectrum, and their gains."""
    spectrum = _amplitudes(target, shape)
    gains = spectrum**_STEEPNESS
    unknowns = np.random.default_rng(seed).standard_normal(spectrum.shape, np.float32)
    unknowns *= spectrum ** (1 - _STEEPNESS)
    return unknowns, gains


def coarse_part(values: Floats, shape: Shape) -> Floats:
    """The unknowns or gains at the frequencies of a coarser grid."""
    return np.ascontiguousarray(values[_place(shape)])


def set_coarse_part(values: Floats, part: Floats) -> None:
    """The inverse of `coarse_part`."""
    values[_place(part.shape[1:])] = part


def shaped(unknowns: Floats, gains: Floats) -> Complex:
    """The Fourier series of a real plane."""
    result = np.empty(unknowns.shape, np.complex64)
    _from_hartley(unknowns, gains, result.view(np.float32))
    return result


def unshaped(gradient: Complex, gains: Floats, out: Floats) -> None:
    """The gradient by the unknowns, from one by the plane as `Transposed.series` gives it."""
    _to_hartley(gradient.view(np.float32), gains, out)


def _amplitudes(target: PortillaStatistics, shape: Shape) -> Floats:
    """For each channel, a smooth spectrum with about the target's energy in every band."""
    channels, orientations, scales = target.magnitude_std.shape
    gains = 4.0 ** np.arange(scales + 1)
    bands = (target.magnitude_mean**2 + target.magnitude_std**2) / gains[:-1] ** 2
    lowpass = (target.std_reconstructed[:, -1] / gains[-1]) ** 2
    energies = np.column_stack(
        [target.var_highpass_residual, bands.transpose(0, 2, 1).reshape(channels, -1), lowpass]
    )
    filters = list(power_gains(shape, scales, orientations))
    groups = [np.array(list(same)) for _, same in groupby(filters, np.shape)]
    places = [_place(group.shape[1:]) if group.shape[1:] != shape else (...,) for group in groups]
    firsts = np.cumsum([len(group) for group in groups])[:-1]

    def spread(values: Doubles) -> Floats:
        """The sum of the filters so weighted, with their mirror images."""
        total = np.zeros(shape, np.float32)
        for place, group, weights in zip(places, groups, np.split(values, firsts), strict=True):
            total[place] += mixed(weights[None], group)[0]
        return total + np.roll(total[::-1, ::-1], (1, 1), (0, 1))

    coverage, result = spread(np.ones(len(filters))), np.zeros((channels, *shape), np.float32)
    for power, wanted in zip(result, energies, strict=True):
        if not wanted.any():
            continue
        power.reshape(-1)[1:] = 1
        for _ in range(4):  # Each band's shortfall is spread over the frequencies that it sees.
            sums = zip(groups, (power[place] for place in places), strict=True)
            present = np.concatenate([np.einsum("kyx,yx->ky", *each).sum(axis=1) for each in sums])
            goal = wanted + _LEAST_SHARE * wanted.sum()
            power *= np.exp(spread(np.log(goal / np.where(present > 0, present, goal))) / coverage)
    return np.sqrt(result)


def _place(shape: tuple[int, ...]) -> tuple[Any, ...]:
    """Where a coarser grid's frequencies are in any series."""
    return ..., *np.ix_(*(np.fft.ifftshift(np.arange(side) - side // 2) for side in shape))


@compiled
def _from_hartley(values: Floats, gains: Floats, pairs: Floats) -> None:
    half = np.float32(0.5)
    for y in range(len(values)):
        row, mirror, gain, out = values[y], values[-y], gains[y], pairs[y]
        for x in range(len(row)):
            weight, other = half * gain[x], mirror[-x]
            out[2 * x], out[2 * x + 1] = weight * (other + row[x]), weight * (other - row[x])


@compiled
def _to_hartley(pairs: Floats, gains: Floats, values: Floats) -> None:
    half = np.float32(0.5)
    for y in range(len(values)):
        row, mirror, gain, out = pairs[y], pairs[-y], gains[y], values[y]
        for x in range(len(out)):
            total = row[2 * x] - row[2 * x + 1] + mirror[-2 * x] + mirror[1 - 2 * x]
            out[x] = half * gain[x] * total

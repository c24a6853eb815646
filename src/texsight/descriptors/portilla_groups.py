"""The statistics of Portilla and Simoncelli as named groups, and as one vector."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles
from texsight.imaging.documents import DocumentFormat
from texsight.imaging.outputs import FilePath

GAMUT_FACES = 128
SCALES, ORIENTATIONS, WIDTHS = range(1, 9), range(2, 17), range(3, 17, 2)

_FORMAT = DocumentFormat("texsight-portilla-statistics", 1, "statistics file", max_bytes=2**23)
_REMEDY = "take the statistics from the exemplar again"


@dataclass(frozen=True, kw_only=True, eq=False)
class PortillaStatistics:
    """What `portilla_statistics` returns: each group of statistics as an array.

    Shapes are for C channels (1 or 3), S scales (finest first), K orientations and W×W lags.

    Past `pixel_statistics`, the channels of a colour picture are its principal components at unit
    variance. An axis of C·K runs through the orientations of each channel in turn. Deviations and
    means at scale s are 4**s times those in the picture's units, as in the authors' pyramid.
    """

    pixel_statistics: Doubles
    """(C, 6): mean, variance, skewness, kurtosis, minimum and maximum, of values in 0..1."""
    auto_correlation_magnitude: Doubles
    """(C, W, W, K, S), by lag along y and x, with zero lag in the middle."""
    skew_reconstructed: Doubles
    """(C, S + 1), of the picture rebuilt from each scale and those coarser."""
    kurtosis_reconstructed: Doubles
    """(C, S + 1)"""
    auto_correlation_reconstructed: Doubles
    """(C, W, W, S + 1)"""
    std_reconstructed: Doubles
    """(C, S + 1)"""
    cross_orientation_correlation_magnitude: Doubles
    """(C·K, C·K, S)"""
    magnitude_std: Doubles
    """(C, K, S)"""
    cross_scale_correlation_magnitude: Doubles
    """(C·K, C·K, S − 1): bands against those of the next coarser scale, their parents."""
    cross_scale_correlation_real: Doubles
    """(C·K, C·2K, S − 1): real parts against the real, then imaginary, phase-doubled parents."""
    var_highpass_residual: Doubles
    """(C, 1)"""

    color_covariance: Doubles | None = None
    """(3, 3), of red, green and blue. This and the next five are None for grey."""
    component_statistics: Doubles | None = None
    """(3, 4): skewness, kurtosis, minimum and maximum of the components."""
    auto_correlation_component: Doubles | None = None
    """(3, W, W)"""
    cross_orientation_correlation_real: Doubles | None = None
    """(3K, 3K, S)"""
    cross_correlation_lowpass: Doubles | None = None
    """(15, 15): each component's low-pass residual, in place and one sample to each side."""
    cross_scale_correlation_lowpass: Doubles | None = None
    """(3K, 15): the real parts of the coarsest bands against those."""

    magnitude_mean: Doubles
    """(C, K, S). Not in the vector."""
    color_axes: Doubles | None = None
    """(3, 3): each row turns a colour less the mean into a component. Not in the vector."""
    color_gamut: Doubles | None = None
    """(128,): how far the components reach along fixed directions. Not in the vector."""

    def groups(self) -> dict[str, Doubles]:
        """The vector's parts by name: flat, without what symmetry repeats or fixes at 1."""
        return {
            field.name: _distinct(field.name, values)
            for field in fields(self)
            if (values := getattr(self, field.name)) is not None
            and field.name not in ("magnitude_mean", "color_axes", "color_gamut")
        }

    def vector(self) -> Doubles:
        """All groups in a row. For grey, the order is plenoptic's."""
        return np.concatenate(list(self.groups().values()))

    def save(self, path: FilePath) -> None:
        """Write or replace a ``.json`` file, from which `synthesize` makes the same pixels."""
        _FORMAT.save(path, {k: v.tolist() for k, v in vars(self).items() if v is not None})

    @classmethod
    def load(cls, path: FilePath) -> "PortillaStatistics":
        """Read a file that `save` wrote."""
        return _FORMAT.load(path, cls._from_stored)

    @classmethod
    def _from_stored(cls, stored: dict[str, Any]) -> "PortillaStatistics":
        names = [field.name for field in fields(cls) if field.name in stored]
        result = cls(**{name: np.array(stored[name], np.float64) for name in names})
        result.check()
        return result

    def check(self) -> None:
        """Refuse groups whose shapes disagree, or whose values no picture has."""
        shapes = _shapes(*np.shape(self.auto_correlation_magnitude))
        for name, values in vars(self).items():
            if (None if values is None else np.shape(values)) != shapes.get(name):
                raise OptionError(f"the group {name} has the wrong shape; {_REMEDY}")
            if values is not None and not _possible(name, values):
                raise OptionError(f"the group {name} has values that no picture has; {_REMEDY}")


def _shapes(*sides: int) -> dict[str, tuple[int, ...]]:
    """Every group's shape, from that of the magnitudes' autocorrelations."""
    c, w, _, k, s = sides if len(sides) == 5 else (0, 0, 0, 0, 0)
    if c not in (1, 3) or w not in WIDTHS or k not in ORIENTATIONS or s not in SCALES:
        return {}
    grey = {
        "pixel_statistics": (c, 6),
        "auto_correlation_magnitude": (c, w, w, k, s),
        "skew_reconstructed": (c, s + 1),
        "kurtosis_reconstructed": (c, s + 1),
        "auto_correlation_reconstructed": (c, w, w, s + 1),
        "std_reconstructed": (c, s + 1),
        "cross_orientation_correlation_magnitude": (c * k, c * k, s),
        "magnitude_std": (c, k, s),
        "cross_scale_correlation_magnitude": (c * k, c * k, s - 1),
        "cross_scale_correlation_real": (c * k, 2 * c * k, s - 1),
        "var_highpass_residual": (c, 1),
        "magnitude_mean": (c, k, s),
    }
    colour = {
        "color_covariance": (3, 3),
        "component_statistics": (3, 4),
        "auto_correlation_component": (3, w, w),
        "cross_orientation_correlation_real": (3 * k, 3 * k, s),
        "cross_correlation_lowpass": (15, 15),
        "cross_scale_correlation_lowpass": (3 * k, 15),
        "color_axes": (3, 3),
        "color_gamut": (GAMUT_FACES,),
    }
    return grey | colour if c == 3 else grey


def _possible(name: str, values: Doubles) -> bool:
    if not np.all(np.abs(values) < 1e12):
        return False
    if name == "pixel_statistics":
        levels, variances = values[:, [4, 0, 5]], values[:, 1]
        in_order = (np.diff(levels, prepend=0, append=1) > -1e-5).all()
        return bool(in_order and ((variances >= 0) & (variances < 0.3)).all())
    if "correlation" in name:
        return bool(np.all(np.abs(values) < 2))  # A picture in pieces may pass 1 by a little.
    signed = name.startswith(("skew", "color", "component"))
    return signed or bool(np.all(values >= 0))


def _distinct(name: str, values: Doubles) -> Doubles:
    if name.startswith("auto_correlation"):
        width = values.shape[1]
        half = np.tri(width, k=-1, dtype=bool) | np.diag(np.arange(width) < width // 2)
        return values[:, half].ravel()
    if name.startswith(("cross_orientation", "cross_correlation")):
        return np.ravel(values[np.tri(len(values), k=-1, dtype=bool)])
    if name == "color_covariance":
        return np.ravel(values[np.tri(3, dtype=bool)])
    return values.ravel()

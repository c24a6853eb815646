"""A few numbers that stand in for a reference image."""

import math
from dataclasses import dataclass

from texsight.errors import OptionError
from texsight.imaging.documents import DocumentFormat
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.outputs import FilePath
from texsight.quality import METRICS, REDUCED_METRICS
from texsight.quality.metric import Numbers, Reduction

_FORMAT = DocumentFormat("texsight-signature", 1, "signature")


@dataclass(frozen=True)
class Signature:
    """What `signature` returns: all that one metric needs to know of a reference."""

    metric: str
    """The only metric that can use it."""
    numbers: Numbers
    """The reference's statistics, in the metric's own order."""
    metric_version: int = 1
    """The version of the metric that they are for."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "numbers", tuple(map(float, self.numbers)))
        length = reduction_of(self.metric).length
        if self.metric_version != METRICS[self.metric].version:
            raise OptionError(
                f"this is a signature for version {self.metric_version!r} of {self.metric!r}, "
                f"not {METRICS[self.metric].version}; upgrade texsight"
            )
        if len(self.numbers) != length or not all(map(math.isfinite, self.numbers)):
            raise OptionError(f"a signature for {self.metric!r} has {length} finite numbers")

    def to_json(self) -> str:
        """The text of a signature file."""
        return _FORMAT.text(vars(self))

    def save(self, path: FilePath) -> None:
        """Write or replace a ``.json`` file, which `compare` takes in place of the reference."""
        _FORMAT.save(path, vars(self))

    @classmethod
    def load(cls, path: FilePath) -> "Signature":
        """Read a signature file."""
        return _FORMAT.load(path, lambda s: cls(s["metric"], s["numbers"], s["metric_version"]))


def signature(image: ImageSource, metric: str = METRICS.default) -> Signature:
    """A `Signature`: the few numbers that `compare` needs in place of this reference.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    metric
        ``"texture"`` (304 numbers) or ``"tqm"`` (regularity and granularity).
    """
    return Signature(metric, reduction_of(metric).reduce(as_image(image)), METRICS[metric].version)


def reduction_of(metric: str) -> Reduction:
    """Refuses a metric that needs the whole reference."""
    reduction = METRICS[metric].reduction
    if reduction is None:
        raise OptionError(f"{metric!r} has no signature; choose from {', '.join(REDUCED_METRICS)}")
    return reduction

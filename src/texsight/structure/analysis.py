"""Everything about a texture's structure, in one pass."""

from dataclasses import dataclass, field

from texsight.imaging.drawing import Picture
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.results import Pictured
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.structure.lattice import Vectors
from texsight.structure.results import Kind
from texsight.structure.scale import ScaleGranularity, granularity_of
from texsight.structure.structural import StructureRegularity, regularity_of
from texsight.structure.views import Views


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis(Pictured):
    """What `analyze` returns: a texture's structure."""

    regularity: float
    """0..1; higher is more regular."""
    kind: Kind
    """``"irregular"`` below a regularity of 0.3, ``"regular"`` from 0.5, else ``"hybrid"``."""
    granularity: float
    """Higher is finer; 0..1 by the default method."""
    primitive_size_px: float
    """The side of a square as large as a cell, the period of stripes, or an element's diameter."""
    lattice: Vectors | None
    """Two rows of (dy, dx) in pixels, or None."""
    size: tuple[int, int]
    """The image's (height, width)."""
    regularity_method: str
    granularity_method: str
    structure: StructureRegularity = field(repr=False)
    """The default regularity's cues, map and version."""
    scale: ScaleGranularity = field(repr=False)
    """The default granularity's octave contrasts and version."""

    def picture(self) -> Picture:
        """The lattice over a close-up of the texture, or else a circle of the primitive's size."""
        return self.structure.picture()


def analyze(
    image: ImageSource,
    *,
    regularity_method: str = REGULARITY_METHODS.default,
    granularity_method: str = GRANULARITY_METHODS.default,
) -> Analysis:
    """An `Analysis`: a texture's regularity, kind, granularity, primitive size and lattice.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    regularity_method, granularity_method
        As for `regularity` and `granularity`. The lattice and the primitive's size come from the
        default regularity in any case.

    Examples
    --------
    >>> import texsight as ts
    >>> ts.analyze(ts.samples.photograph("brick")).kind
    'regular'
    """
    methods = REGULARITY_METHODS[regularity_method], GRANULARITY_METHODS[granularity_method]
    pixels = as_image(image)
    views = Views(pixels)
    structure, scale = regularity_of(views), granularity_of(views)
    regularity = structure if regularity_method == structure.method else methods[0](pixels)
    granularity = scale if granularity_method == scale.method else methods[1](pixels)
    return Analysis(
        regularity=regularity.score,
        kind=regularity.kind,
        granularity=granularity.score,
        primitive_size_px=structure.primitive_size_px,
        lattice=structure.lattice,
        size=(pixels.shape[0], pixels.shape[1]),
        regularity_method=regularity_method,
        granularity_method=granularity_method,
        structure=structure,
        scale=scale,
    )

"""A surface of any length, a piece at a time."""

from collections.abc import Iterator

from texsight.imaging.appearance import opponent_planes
from texsight.imaging.arrays import Floats, Image
from texsight.structure.lattice import Vectors, cell_px
from texsight.structure.structural import regularity_of
from texsight.structure.views import Views
from texsight.transforms.tiling import Window, appearance_tiles

_SIDE_PX, _MARGIN_PX = 1024, 192


def lattice_of(image: Image) -> Vectors | None:
    return regularity_of(Views(image)).lattice


def pieces(image: Image, lattice: Vectors | None) -> Iterator[tuple[Window, Window, list[Floats]]]:
    """As `appearance_tiles`, in opponent planes, with a margin of three cells or more."""
    margin = max(_MARGIN_PX, 0 if lattice is None else round(3 * cell_px(lattice)))
    # A thin image's tiles are longer, but OpenCV maps no side of 2¹⁵ px.
    side = min(max(_SIDE_PX, 4 * margin), int((2**14 * min(image.shape[:2])) ** 0.5))
    for window, own, pixels in appearance_tiles(image, side, margin):
        yield window, own, opponent_planes(pixels)

"""The paper's shapes, conditions and filters. The command's help reads these: no NumPy here."""

from typing import NamedTuple

SHAPES = {
    "I": "wide indent",
    "R": "random bumps",
    "B": "wide bump",
    "F": "flat",
    "H": "horizontal waves",
    "V": "vertical waves",
}
FACES = "left", "right", "top"

CUBE_PX = 500
QUADRANT_RANGE_PX = 160, 1000
MAX_RANK = 1024
ARCHIVE_FORMATS = "jpeg", "png"

FILTERS = {
    "A": "half of the light and view directions",
    "B": "a 3x3 average",
    "C": "a 5x5 average",
}


class Condition(NamedTuple):
    shapes: str
    """Of the left, right and top face."""
    light: str


CONDITIONS = tuple(
    Condition(shapes, light)
    for light, orientations in {
        "left": "FFF IRB RBF BFH HVI VIR FHV",
        "right": "FFF IRB VHR BIH RVB HBV",
    }.items()
    for shapes in orientations.split()
)
"""Eleven cubes, two of them under both lights. Each shape is on each face, and under each light."""

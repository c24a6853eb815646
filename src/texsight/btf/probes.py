"""The renders by which a compressed BTF is judged: some to search by, and others to check by."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product, starmap

import cv2
import numpy as np

from texsight.btf.base import Btf
from texsight.btf.cube import CubeScene
from texsight.btf.directions import Directions, vectors_of, worded
from texsight.btf.names import CONDITIONS, CUBE_PX
from texsight.btf.plane import blended
from texsight.imaging.arrays import Doubles, Image
from texsight.imaging.entry import MIN_SIDE_PX

_Recipe = tuple[str, str | tuple[int, int], int]

_PLANES = 41
_PLANE_POLAR_DEG = 45  # Cubes show their faces from 32° to 78°, so planes show the rest.

# Shapes, the light and the material's turn. The paper's lights are near the line of sight, so
# others are added that give highlights and long shadows.
_SEARCH_CUBES: list[_Recipe] = [
    *((shapes, light, 0) for shapes, light in CONDITIONS),
    ("RHB", (100, 90), 90),
    ("BRV", (75, 200), 180),
    ("VBR", (60, 330), 270),
]
_DEFAULT_CUBE = "IRB", "left", 0
_CHECK_CUBES: list[_Recipe] = [
    ("RBI", (35, 100), 40),
    ("HFR", (105, 320), 130),
    ("BVH", (55, 170), 215),
    ("FRB", (80, 50), 305),
]


@dataclass(frozen=True, eq=False)
class Probe:
    """One way of rendering a material."""

    label: str
    original: Image = field(repr=False)
    render: Callable[[Btf], Image] = field(repr=False)


def probes_of(btf: Btf) -> tuple[list[Probe], list[Probe]]:
    """For the search and for the check, which take turns along each ring of lights."""
    return _probes(btf, _SEARCH_CUBES, 0), _probes(btf, _CHECK_CUBES, 1)


def _probes(btf: Btf, recipes: list[_Recipe], turn: int) -> list[Probe]:
    """With enough views, planes are seen from between them, as nearly every render's are.

    At a measured light and view, one texel's glint would decide the rank of the whole. With few
    views, planes show all that there is, but a cube may magnify it.
    """
    random = np.random.default_rng(turn)
    lights = _half(btf.light_set, turn)
    if len(btf.view_set) > 2 and len(btf.light_set) > 2:
        views = (random.random((_PLANES, 2)) ** (0.5, 1) * (_PLANE_POLAR_DEG, 360)).round(1)
        planes = list(zip(np.resize(random.permutation(lights), views.shape), views, strict=True))
    else:
        recipes = [each for each in recipes if each == _DEFAULT_CUBE]
        views = btf.views if len(btf.view_set) <= 2 else _half(btf.view_set, turn)
        planes = list(product(lights, views))
    probes = [Probe(cube.label, cube(btf), cube) for cube in starmap(_Cube, recipes)]
    for light, view in planes:
        render = partial(_as_seen, light=light, view=view)
        label = f"plane, light {worded(light)}, view {worded(view)}"
        probes.append(Probe(label, render(btf), render))
    return probes


def _half(directions: Directions, turn: int) -> Doubles:
    return directions.angles[directions.order[turn % len(directions) :: 2]]


class _Cube:
    """It keeps the plan for the directions that it was last asked for."""

    def __init__(self, shapes: str, light: str | tuple[int, int], turn_deg: int) -> None:
        self.label = f"cube {shapes}, light {light}"
        self._make = partial(
            CubeScene, shapes=shapes, light=light, size_px=CUBE_PX, turn_deg=turn_deg
        )
        self._kept: tuple[Directions, CubeScene] | None = None

    def __call__(self, btf: Btf) -> Image:
        if self._kept is None or self._kept[0] is not btf.view_set:
            self._kept = btf.view_set, self._make(btf)
        return self._kept[1].render(btf)


def _as_seen(btf: Btf, light: Doubles, view: Doubles) -> Image:
    """The plane, foreshortened along the nearer axis, and repeated if too small to judge."""
    image, size, slant = blended(btf, light, view), list(btf.size), vectors_of(view)
    axis = int(abs(slant[0]) > abs(slant[1]))
    size[axis] = max(1, round(size[axis] * slant[2]))
    image = cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA)
    return np.tile(image, [*(-(-MIN_SIDE_PX // side) for side in size), 1])

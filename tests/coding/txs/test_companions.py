from pathlib import Path

import pytest

from texsight.coding.roles import role_of
from texsight.coding.txs.companions import companions


@pytest.mark.parametrize(
    ("names", "bound"),
    [
        ("a/color a/normal b/color", "a/color"),
        ("a/photo a/wall_n", "a/photo"),
        ("a/color a/preview a/AmbientOcclusion", "a/color a/preview"),
        ("a/wall_01_diff_2k a/wall_02_diff_2k a/wall_02_nor_gl_2k", "a/wall_02_diff_2k"),
        ("a/BrickColor a/WoodColor a/WoodNormal", "a/WoodColor"),
        ("a/brick a/wood a/stone_normal", ""),
        ("a/albedo/wall a/albedo/roof a/normal/wall", "a/albedo/wall"),
    ],
)
def test_maps_go_with_the_colour_map_of_their_name(names, bound):
    found = companions({Path(f"{name}.png"): role_of(Path(name)) for name in names.split()})
    assert list(found) == [Path(f"{name}.png") for name in bound.split()]

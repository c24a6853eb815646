"""What a material's map holds, as its file name tells."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from texsight.coding import ROLES
from texsight.errors import OptionError
from texsight.imaging.places import located
from texsight.options import check_choice

# Words that mean a role wherever they stand, and those that do only at the end of a name.
_CLEAR = {
    "colour": "color colour basecolor basecolour albedo diffuse emissive emission preview",
    "normal": "normal normals normalgl normaldx normalogl nrm nrml nmap ddn ddna",
    "data": "height displacement bump roughness gloss glossiness smoothness metallic metalness "
    "metallicroughness metallicsmoothness occlusion ambientocclusion ao orm aorm rma mra rmao mrao "
    "opacity cavity curvature thickness anisotropy specular",
}
_AT_THE_END = {
    "colour": "col diff alb bc d",
    "normal": "n nm nor norm",
    "data": "h r m disp rough rgh metal met mtl arm mr spec refl occ mask alpha depth id",
}
_CLEAR_ROLES, _END_ROLES = (
    {word: role for role, words in table.items() for word in words.split()}
    for table in (_CLEAR, _AT_THE_END)
)
# What may follow the last word: a number, a size, a depth, a format or a convention.
_TRAILER = re.compile(r"\d+|k|x|px|bit|lod|v|gl|dx|ogl|opengl|directx|map|png|jpg")
_GLUED = re.compile(r".*(?<!ab)(?<!para)(normal|height|roughness|metallic|displacement)")
_MATERIAL = re.compile(r"metal[\W_]*\d+$")  # As in rusty_metal_05.


def role_of(path: PurePath) -> str:
    """The role that the last telling word of the name gives, or else its folder's name."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path.stem).lower()
    words = re.findall(r"[^\W\d_]+|\d+", name)
    while words and _TRAILER.fullmatch(words[-1]):
        words.pop()
    words = [re.sub(r"(?<=.{2})map$", "", word) for word in words]
    last = words[-1] if words and not _MATERIAL.search(name) else ""
    if last in _END_ROLES and (len(words) > 1 or len(last) > 1):
        return _END_ROLES[last]
    folder = PurePath(os.path.normpath(located(path))).parent.name.lower()
    clear = [glued[1] if (glued := _GLUED.fullmatch(word)) else word for word in reversed(words)]
    return next(filter(None, map(_CLEAR_ROLES.get, [*clear, folder])), "colour")


def checked_role(role: str) -> str:
    """One of `ROLES`, or "auto"."""
    role = "colour" if role == "color" else role
    check_choice("role", role, ("auto", *ROLES))
    return role


def checked_patterns(role: str | Mapping[str, str]) -> dict[str, str]:
    """Roles by pattern of places or names, from those or from one role for all."""
    patterns = role if isinstance(role, Mapping) else {"*": role}
    return {pattern: checked_role(name) for pattern, name in patterns.items()}


def roles_of(places: Mapping[Path, str], patterns: Mapping[str, str]) -> dict[Path, str]:
    """For each file, by the first pattern that fits it. One that fits no file is refused."""

    def fits(file: Path, pattern: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for name in (places[file], file.name))

    def role(file: Path) -> str:
        found = next((patterns[each] for each in patterns if fits(file, each)), "auto")
        return role_of(file) if found == "auto" else found

    for pattern in patterns:
        if places and not any(fits(file, pattern) for file in places):
            raise OptionError(f"no file's name or place is like {pattern!r}; leave out its role")
    return {file: role(file) for file in places}

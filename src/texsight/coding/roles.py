"""What a material's map holds, as its file name tells."""

import re
from pathlib import PurePath

from texsight.coding import ROLES
from texsight.options import check_choice

# Words that mean a role wherever they stand, and those that do only at the end of a name.
_CLEAR = {
    "colour": "color colour basecolor basecolour albedo diffuse emissive emission preview",
    "normal": "normal normals normalgl normaldx normalogl nrm nrml nmap ddn ddna",
    "data": "height displacement bump roughness gloss glossiness smoothness metallic metalness "
    "metallicroughness metallicsmoothness occlusion ambientocclusion ao orm rma mra rmao mrao "
    "opacity cavity curvature thickness anisotropy specular",
}
_AT_THE_END = {
    "colour": "col diff alb bc d",
    "normal": "n nm nor norm",
    "data": "h r m disp disp16 rough rgh metal met mtl arm mr spec refl occ mask alpha depth id",
}
_CLEAR_ROLES, _END_ROLES = (
    {word: role for role, words in table.items() for word in words.split()}
    for table in (_CLEAR, _AT_THE_END)
)
# What may follow the last word: a size, a depth, a tile, a format or a convention.
_TRAILER = re.compile(
    r"([\W_]+(\d+k|\d+x\d+|\d{3,5}(px)?|\d+bit|lod\d|v\d+|gl|dx|ogl|opengl|directx|map|png|jpg))*$"
)


def role_of(path: PurePath) -> str:
    """The role that the last telling word of the name gives, or else its folder's name."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path.stem).lower()
    words = re.findall(r"[^\W\d_]+|\d+", _TRAILER.sub("", name))
    words = [re.sub(r"(?<=.{2})map$", "", word) for word in words]
    if words and words[-1] in _END_ROLES and (len(words) > 1 or len(words[-1]) > 1):
        return _END_ROLES[words[-1]]
    told = (_CLEAR_ROLES.get(word) for word in [*reversed(words), path.parent.name.lower()])
    return next(filter(None, told), "colour")


def checked_role(role: str) -> str:
    """One of `ROLES`, or "auto"."""
    role = "colour" if role == "color" else role
    check_choice("role", role, ("auto", *ROLES))
    return role

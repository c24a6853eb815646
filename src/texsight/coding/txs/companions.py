"""Which normal and data maps go with a colour map, and must stay in line with it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from texsight.coding.roles import role_of


def companions(roles: Mapping[Path, str]) -> dict[Path, list[Path]]:
    """For each colour map, as the names tell."""
    folders: dict[Path, dict[Path, set[str]]] = defaultdict(dict)
    namesakes = defaultdict(list)  # As in albedo/wall.png and normal/wall.png.
    for file in (file for file in roles if roles[file] == "colour"):
        folders[file.absolute().parent][file] = _words(file)
        namesakes[file.absolute().parent.parent, file.stem].append(file)
    found = defaultdict(list)
    for file in (file for file in roles if roles[file] != "colour"):
        folder = file.absolute().parent
        beside = folders.get(folder)
        for colour in _owners(file, beside) if beside else namesakes[folder.parent, file.stem]:
            found[colour].append(file)
    return found


def _owners(file: Path, colours: dict[Path, set[str]]) -> list[Path]:
    """Those with most words of its name. A name that is only a role suits them all."""
    words = _words(file)
    shared = {colour: len(words & own) for colour, own in colours.items()}
    most, start = max(shared.values()), re.split(r"[\W_]", file.stem)[0]
    is_own = most or len(colours) == 1 or role_of(Path("_", start)) != "colour"
    return [colour for colour in colours if is_own and shared[colour] == most]


def _words(file: Path) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", file.stem).lower()))

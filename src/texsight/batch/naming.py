"""Where each source's output goes. The search chooses the suffix, so stems must differ."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path, PurePosixPath

from texsight.batch.inputs import caseless, find_images
from texsight.batch.outcomes import Failure
from texsight.imaging.formats import FORMAT_OF_SUFFIX


def places_of(
    named: Sequence[Path], suffixes: Container[str] = FORMAT_OF_SUFFIX
) -> tuple[dict[Path, str], list[Failure]]:
    """Each image's place in the mirrored tree.

    The content of one folder is mirrored as it is. Several files or folders go under their own
    names, with as many of the folders above as it takes to tell them apart.
    """
    tops = {Path(os.path.abspath(path)).parts[1:]: path for path in named}  # noqa: PTH100
    found = {parts: find_images([top], suffixes) for parts, top in tops.items()}
    is_one_folder = len(tops) == 1 and os.path.isdir(named[0])  # noqa: PTH112
    for kept in count(0 if is_one_folder else 1):
        places: dict[tuple[str, ...], tuple[Path, str]] = {}
        for parts, (files, _) in found.items():
            for file in files:
                below = file.relative_to(tops[parts]).parts
                place = "/".join((parts[-kept:] if kept else ()) + below)
                places.setdefault(parts + below, (file, place))  # One may lie inside another.
        if len({place for _, place in places.values()}) == len(places):
            break
    return dict(places.values()), [failure for _, missed in found.values() for failure in missed]


def stems_of(places: Iterable[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """Each place without its suffix, or with it where two would meet, as a.png and a.tga do.

    `earlier` has the stems of past runs, which stay with their sources so that links keep working.
    """
    stems = dict(earlier)
    short = {place: without_suffix(place) for place in places}
    folders = {str(folder) for place in short for folder in PurePosixPath(place).parents}
    like_outputs = (
        name for name in folders if PurePosixPath(name).suffix.lower() in FORMAT_OF_SUFFIX
    )
    taken = set(map(caseless, [*stems.values(), *map(without_suffix, like_outputs)]))
    sharing = Counter(map(caseless, short.values()))
    for place in short.keys() - stems.keys():
        if sharing[caseless(short[place])] == 1 and caseless(short[place]) not in taken:
            stems[place] = short[place]
    taken.update(map(caseless, stems.values()))
    for place in sorted(short.keys() - stems.keys()):
        choices = chain([place], (f"{place}-{number}" for number in count(2)))
        stems[place] = next(stem for stem in choices if caseless(stem) not in taken)
        taken.add(caseless(stems[place]))
    return stems


def without_suffix(place: str) -> str:
    return place.removesuffix(PurePosixPath(place).suffix)

"""The versions of a texture that a study shows beside it: degraded, synthesized or brought."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from texsight.batch.catalogue import Catalogue
from texsight.batch.inputs import Paths, as_paths, find_images
from texsight.batch.outcomes import Failure
from texsight.errors import FileError, OptionError
from texsight.families import Family
from texsight.imaging.arrays import Image
from texsight.jobs.degrade import check_step
from texsight.options import Choices, as_choices, settings_of
from texsight.quality import DEGRADATIONS
from texsight.quality.degrading import degrade
from texsight.studies.designs import REFERENCE
from texsight.synthesis import SYNTHESIZERS

_SEEDED = re.compile(r"\.seed(\d+)$")


class Degraded(NamedTuple):
    condition: str
    name: str
    options: Mapping[str, Any]

    @property
    def is_random(self) -> bool:
        return "seed" in settings_of(DEGRADATIONS[self.name], {}, self.name)

    def of(self, image: Image, seed: int) -> Image:
        """A seed among the options is added to `seed`."""
        seeded = {"seed": self.options.get("seed", 0) + seed} if self.is_random else {}
        return degrade(image, self.name, **{**self.options, **seeded})


class Synthesized(NamedTuple):
    condition: str
    name: str
    options: Mapping[str, Any]

    def of(self, exemplar: Image, seed: int) -> Image:
        """Patches need twice the exemplar's size, or they give it back; statistics do not."""
        from texsight.synthesis.synthesize import synthesize

        size = (len(exemplar), exemplar.shape[1]) if self.name == "portilla" else None
        return synthesize(exemplar, size, self.name, seed=seed, **self.options).image


class Brought(NamedTuple):
    condition: str
    folder: Path
    files: tuple[Path, ...] = ()
    """Once a source is chosen, its results there."""


Version = Degraded | Synthesized | Brought


def versions_of(degradations: Choices, synthesizers: Choices, results: Paths) -> list[Version]:
    """Checked, and each with a condition of its own."""
    versions: list[Version] = []
    for name, options in as_choices(degradations) if degradations else ():
        check_step((name, options))
        versions.append(Degraded(_condition(name, options, DEGRADATIONS), name, options))
    for name, options in as_choices(synthesizers) if synthesizers else ():
        versions.append(Synthesized(_condition(name, options, SYNTHESIZERS), name, options))
    for folder in as_paths(results):
        if not folder.is_dir():
            raise FileError(
                f"{folder} is no folder; name one of results, called like their sources"
            )
        versions.append(Brought(folder.resolve().name, folder))
    names = [REFERENCE, *(each.condition for each in versions)]
    for name in (each for each in names if names.count(each) > 1):
        raise OptionError(f"two conditions are called {name!r}; rename or drop one")
    return versions


def _condition(name: str, options: Mapping[str, Any], family: "Family[Any]") -> str:
    """As the command takes it: the first option goes without its name."""
    first = next(iter(settings_of(family[name], options, name)), None)
    parts = [str(options[key]) for key in options if key == first]
    parts += (f"{key}={value}" for key, value in options.items() if key != first)
    return f"{name}:{','.join(parts)}" if parts else name


class Shelf:
    """A folder of results, called like their sources, or like `wall.seed1.png` if several."""

    def __init__(self, folder: Path, failures: list[Failure]) -> None:
        files, unread = find_images(folder)
        failures += unread
        seeds = {found[0] for file in files if (found := _SEEDED.search(file.stem))}
        self._endings = ["", *sorted(seeds, key=lambda ending: (len(ending), ending))]
        self._catalogue = Catalogue([folder], [])

    def results_of(self, source: str, file: Path) -> tuple[Path, ...]:
        names = (f"{source.removesuffix(file.suffix)}{end}{file.suffix}" for end in self._endings)
        return tuple(filter(None, (self._catalogue.image_of(name, file) for name in names)))

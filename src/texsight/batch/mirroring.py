"""Where the outputs go, for verbs that make a set of files from each input."""

import os
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from itertools import chain
from pathlib import Path

from texsight.batch.inputs import Paths, as_paths, outside
from texsight.batch.naming import places_of, stems_of
from texsight.errors import FileError, OptionError
from texsight.imaging.formats import FORMAT_OF_SUFFIX
from texsight.imaging.outputs import FilePath, check_output, check_outputs

Task = tuple[Path, list[Path]]
"""An input and its outputs."""


def is_one_file(named: Sequence[Path], output: FilePath, suffixes: Collection[str]) -> bool:
    """Whether an output is meant as a file, and not as a folder. Refuses one that cannot be."""
    suffix, is_one = Path(output).suffix.lower(), len(named) == 1 and not named[0].is_dir()
    if Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep)):
        return False
    if not (suffix in suffixes or suffix in FORMAT_OF_SUFFIX or (is_one and suffix[1:2].isalpha())):
        return False
    if suffix not in suffixes:
        choices = f"one of {', '.join(suffixes)}, or in " if suffixes else ""
        raise FileError(f"cannot write {output}: its name must end in {choices}/ for a folder")
    if not is_one:
        raise OptionError(f"{output} can hold only one image; name a folder as the output")
    check_output(output, force=True)  # A folder is made, but not the one that a file is to go in.
    return True


class Mirror:
    """The inputs, and their places below an output folder.

    What lies in the output folder is no input, unless it is named as one.
    """

    def __init__(
        self,
        paths: Paths,
        output: FilePath | None,
        *,
        suffixes: Container[str] = FORMAT_OF_SUFFIX,
    ) -> None:
        self._named, self._output = as_paths(paths), output
        places, self.failures = places_of(self._named, suffixes)
        files = list(places)
        for top in filter(Path.is_dir, self._named):
            if output is not None and top.resolve() != Path(output).resolve():
                files = outside(files, top, Path(output))
        self.places = {file: places[file] for file in files}
        stems = stems_of(self.places.values(), {})
        self.stems = {file: stems[places[file]] for file in files}

    def tasks(
        self,
        endings: Sequence[str] | Callable[[Path], Sequence[str]],
        *,
        one_file: Collection[str] = (),
        force: bool,
        reads: Iterable[Path] = (),
    ) -> list[Task]:
        """Each input's outputs, checked. There are none without an output.

        An output with a suffix in `one_file` is itself the first of them, and the others go beside
        it. `reads` are further inputs.
        """
        endings_of = endings if callable(endings) else lambda file: endings
        is_file = self._output is not None and is_one_file(self._named, self._output, one_file)
        tasks = [(file, self._outputs(file, endings_of(file), is_file)) for file in self.stems]
        check_outputs(
            (path for _, own in tasks for path in own), force=force, inputs=chain(self.stems, reads)
        )
        return tasks

    def _outputs(self, file: Path, endings: Sequence[str], is_file: bool) -> list[Path]:
        if self._output is None:
            return []
        output = Path(self._output)
        if not is_file:
            return [output / f"{self.stems[file]}{ending}" for ending in endings]
        shared = endings[0].rpartition(".")[0]
        beside = (output.stem + ending.removeprefix(shared) for ending in endings[1:])
        return [output, *map(output.with_name, beside)]

"""Where the outputs go, for verbs that make a fixed set of files from each input."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from texsight.batch.inputs import outside
from texsight.batch.naming import places_of, stems_of
from texsight.batch.outcomes import Failure
from texsight.errors import OptionError
from texsight.imaging.formats import FORMAT_OF_SUFFIX


class Mirror(NamedTuple):
    stems: dict[Path, str]
    """Each input's place below an output folder, without a suffix."""
    failures: list[Failure]

    @classmethod
    def of(
        cls, paths: Sequence[str], output: str | None, suffixes: Container[str] = FORMAT_OF_SUFFIX
    ) -> "Mirror":
        named = list(map(Path, paths))
        places, failures = places_of(named, suffixes)
        files = list(places)
        for top in filter(Path.is_dir, named):
            if output is not None and top.resolve() != Path(output).resolve():
                files = outside(files, top, Path(output))
        stems = stems_of((places[file] for file in files), {})
        return cls({file: stems[places[file]] for file in files}, failures)

    def outputs(
        self, output: str, ending: str, file_suffixes: Container[str] = ()
    ) -> dict[Path, Path]:
        """In the folder `output`; or that itself, for one input, if it is named as a file."""
        path = Path(output)
        if path.suffix.lower() not in file_suffixes or path.is_dir() or output.endswith("/"):
            return {file: path / f"{stem}{ending}" for file, stem in self.stems.items()}
        if len(self.stems) > 1:
            raise OptionError(f"{output} can hold only one image; name a folder as the output")
        return dict.fromkeys(self.stems, path)

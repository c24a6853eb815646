"""The stimuli of `btf experiment`, as those of a study."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from texsight.errors import FileError
from texsight.imaging.entry import as_image
from texsight.studies.drafts import Draft
from texsight.studies.pictures import as_shown, quarters
from texsight.tables.table import shown
from texsight.tables.writing import as_given

KEY_FILE, _RESPONSES_FILE = "key.csv", "responses.csv"


class Cubes(NamedTuple):
    file: Path
    source: str
    condition: str
    odd: int
    scores: Mapping[str, float]

    def draft(self) -> Draft:
        (picture,) = as_shown(as_image(self.file))
        cubes = quarters(picture)
        parts = {"shown": picture, "reference": cubes[self.odd % 4], "test": cubes[self.odd - 1]}
        return Draft(self.file.stem, self.source, self.condition, parts, self.odd, self.scores)


def cubes_in(folder: Path) -> Iterator[Cubes]:
    """With the descriptors' responses, if those are there."""
    from texsight.btf.responses import VARIANTS
    from texsight.btf.stimuli import QUADRANTS
    from texsight.tables.reading import read_table

    path = next(folder / name for name in (_RESPONSES_FILE, KEY_FILE) if (folder / name).exists())
    table = read_table(path)
    responses = {name: table.numbers(name) for name in VARIANTS if name in table.names}
    columns = zip(*map(table.texts, ("file", "material", "filter", "odd")), strict=True)
    for row, (file, source, condition, quadrant) in enumerate(columns):
        if quadrant.lower() not in QUADRANTS:
            raise FileError(
                f"{path}, row {table.rows[row]}: {shown(quadrant)} "
                f"is none of {', '.join(QUADRANTS)}"
            )
        scores = {
            name: float(each[row]) for name, each in responses.items() if np.isfinite(each[row])
        }
        odd = QUADRANTS.index(quadrant.lower()) + 1
        yield Cubes(folder / file, as_given(source), condition, odd, scores)

"""A compressed image, and how it came about."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from texsight.batch.outcomes import Record
from texsight.coding.search import Search
from texsight.coding.trials import Trial
from texsight.errors import FileError
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import Picture, preview
from texsight.imaging.formats import FORMATS
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.reading import decode_image
from texsight.imaging.results import Pictured
from texsight.imaging.writing import written_format

VERSION = 2
"""Raised whenever the same settings would give other files. Finished work is then done again."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Compressed(Pictured):
    """A standard image file, in memory."""

    data: bytes = field(repr=False)
    """The file's bytes."""
    format: str
    settings: Mapping[str, object]
    """The encoder's `quality` and chroma `subsampling`; None where they do not apply."""
    role: str
    """As chosen: "colour", "normal" or "data"."""
    score: float
    """Of the decoded file."""
    metric: str
    """The metric, or "angle" for a normal map and "values" for data."""
    higher_is_better: bool
    target: float | None
    """The score that was asked for; None under a budget."""
    reached: bool
    """False only if the prediction was used alone, and fell short."""
    details: Mapping[str, float]
    """The score's parts, by name."""
    lossless: bool
    """Whether the file decodes to the very same pixels."""
    kept: bool
    """Whether it is the source's own file, because nothing smaller would do."""
    encodes: int
    """How many times the whole image was encoded."""
    version: int = VERSION

    @classmethod
    def of(
        cls, search: Search, trial: Trial, data: bytes, *, has_target: bool = True
    ) -> "Compressed":
        judge = search.judge
        return cls(
            data=data,
            format=trial.variant.format,
            settings={"quality": trial.quality, "subsampling": trial.variant.subsampling},
            role=search.role,
            score=trial.score,
            metric=judge.name,
            higher_is_better=judge.higher_is_better,
            target=judge.target if has_target else None,
            reached=not has_target or judge.load(trial.score) <= judge.limit,
            details=trial.details,
            lossless=trial.exact,
            kept=trial.kept,
            encodes=search.encodes,
        )

    @property
    def suffix(self) -> str:
        """The format's usual suffix, with its dot."""
        is_bare = self.data.startswith(b"\xff\x4f")  # A kept JPEG 2000 codestream.
        return ".j2k" if is_bare else FORMATS[self.format].suffixes[0]

    def decoded(self) -> Image:
        """The file's pixels."""
        return decode_image(self.data, data=self.role != "colour")

    def save(self, path: FilePath) -> None:
        """Write or replace a file, whose suffix must be one of the format's."""
        if written_format(path) != self.format:
            raise FileError(f"cannot write {path}: its name must end in {self.suffix}")
        write_whole(path, self.data)

    def picture(self) -> Picture:
        """The decoded image."""
        return preview(self.decoded())


def setting_in_words(record: Record) -> str:
    """How a file was stored."""
    if record["quality"] is None:
        return "source kept" if record["kept"] else "lossless" if record["lossless"] else "rounded"
    return f"quality {record['quality']} {record['subsampling'] or ''}".strip()


def judge_in_words(record: Record) -> str:
    """Its judge, with a map's error in that judge's unit."""
    details, words = record["details"], str(record["metric"])
    if "mean_deg" in details:
        words += f" ({details['mean_deg']:.1f}° mean)"
    if "rms_levels" in details:
        words += f" ({details['rms_levels']:.2g}/255 RMS)"
    return "-" if record["lossless"] else words + ("" if record["reached"] else ", target missed")

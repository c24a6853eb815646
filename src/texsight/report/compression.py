"""The page that shows what compression saved, and what it cost."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.filesize import decimal

from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch
from texsight.coding.results import judge_in_words, setting_in_words
from texsight.coding.settings import Settings
from texsight.imaging.arrays import to_unsigned
from texsight.imaging.displays import Display
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.imaging.outputs import check_outputs
from texsight.imaging.reading import read_image
from texsight.quality.comparison import compare
from texsight.quality.repainting import colour_of
from texsight.report.pages import check_report, data_url, failure_lines, render, short_names

MAX_SLIDERS, MAX_ROWS = 32, 1000
_CROP_PX = 360, 560
_SCRIPT = (
    'oninput = ({ target }) => target.parentNode.style.setProperty("--split", `${target.value}%`)'
)


class Slider(NamedTuple):
    """The same crop of a source and its output, as data URLs without loss."""

    record: Record
    before: str
    after: str
    size: tuple[int, int]


def check_savings_report(path: Path, output: Path, *, force: bool, inputs: Iterable[Path]) -> None:
    """It may lie in the output folder, which the run will make."""
    if path.parent.resolve() == output.resolve() and not output.exists() and path.suffix == ".html":
        check_outputs([path], force=force, inputs=[])
    else:
        check_report(path, force=force, inputs=inputs)


def savings_page(
    survey: Survey,
    settings: Settings,
    budget: int | None,
    *,
    named: Sequence[Path],
    workers: int | None,
) -> bytes:
    """The largest sources are listed, and the outputs nearest to their limit get a slider."""
    records, batch, failures = survey.records, Batch(workers), list(survey.failures)
    lossy = sorted((record for record in records if not record["lossless"]), key=_margin)
    shown = lossy[:MAX_SLIDERS]
    job = partial(_slider, display=settings.display)
    sliders: list[Slider] = batch.map(job, shown, failures, path_of=lambda e: Path(e["output"]))
    paths = [Path(record["file"]) for record in records] + [each.path for each in survey.failures]
    names = short_names(paths, named)
    return render(
        "compression.html",
        count=len(records),
        lossy_count=len(lossy),
        before=sum(map(itemgetter("source_bytes"), records)),
        after=sum(map(itemgetter("bytes"), records)),
        rows=sorted(records, key=lambda record: -record["source_bytes"])[:MAX_ROWS],
        sliders=sliders,
        anchors={slider.record["file"]: n for n, slider in enumerate(sliders, 1)},
        names={str(path): name for path, name in names.items()},
        failures=failure_lines(survey.failures, names),
        settings=settings,
        budget=budget,
        size=decimal,
        judge=judge_in_words,
        script=_SCRIPT,
        script_sha256=base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode(),
        setting=setting_in_words,
    )


def _margin(record: Record) -> float:
    """How far it is above its target; under a budget, its score."""
    ahead = abs(record["score"] - (record["target"] or 0))
    return float(ahead if record["reached"] else -ahead)


def _slider(record: Record, *, display: Display) -> Slider:
    is_colour = record["role"] == "colour"
    pair = [read_image(record[side], data=not is_colour) for side in ("file", "output")]
    source, output = pair if is_colour else map(colour_of, pair)
    shape = source.shape[:2]
    place = (0, 0)
    if min(shape) >= MIN_SIDE_PX:
        found = (
            compare(source, output, "fidelity", display=display)
            if is_colour
            else compare(source, output, "psnr")
        )
        place = found.worst_place or place
    height, width = np.minimum(shape, _CROP_PX).tolist()
    top, left = np.clip(
        np.subtract(place, (height // 2, width // 2)), 0, np.subtract(shape, (height, width))
    )
    before, after = (
        data_url(to_unsigned(image[top : top + height, left : left + width], np.uint8), "webp")
        for image in (source, output)
    )
    return Slider(record, before, after, (height, width))

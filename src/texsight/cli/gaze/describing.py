"""``texsight gaze fixations``, ``stats`` and ``maps``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.cli.gaze.options import Recordings, conclude
from texsight.cli.listing import AsCsv, AsJson, print_records, style_of
from texsight.cli.options import Force, Scheduler, Workers
from texsight.cli.terminal import progress_bar

if TYPE_CHECKING:
    from texsight.jobs.gaze.looks import Look, Setup, Study

_WORDS = "observer", "stimulus", "output"


def fixations(
    setup: "Setup",
    recordings: Recordings,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """List the fixations.

    They are in the recording's pixels, or with --images in each image's, less those off it.
    """
    from texsight.jobs.gaze.describe import fixation_rows

    style = style_of(as_json, as_csv)
    study, groups = _grouped(setup, recordings, workers, scheduler)
    print_records(
        list(fixation_rows(groups, on_images=bool(setup.images))), style, _brief, words=_WORDS
    )
    if off_image := sum(look.off_image for looks in groups.values() for look in looks):
        study.notes.append(f"{off_image} fixations lie off their images, and are left out")
    conclude(study)


def stats(
    setup: "Setup",
    recordings: Recordings,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Count and time the fixations on each stimulus.

    Prints their number and total time in a mean trial, and their mean duration.
    """
    from texsight.jobs.gaze.describe import statistics_of

    style = style_of(as_json, as_csv)
    study, groups = _grouped(setup, recordings, workers, scheduler)
    print_records([statistics_of(*each) for each in groups.items()], style, _brief, words=_WORDS)
    conclude(study)


def maps(
    setup: "Setup",
    recordings: Recordings,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the files.")
    ],
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Draw each image's mask, density, heat map and scan paths."""
    from texsight.batch.running import Batch
    from texsight.jobs.gaze.describe import draw_maps
    from texsight.jobs.gaze.looks import study_of

    style = style_of(as_json, as_csv)
    with progress_bar("Drawing") as progress:
        batch = Batch(workers, scheduler, progress)
        study = study_of(recordings, setup, batch)
        records = draw_maps(study, setup, output, force=force, batch=batch)
    print_records(records, style, _brief, words=_WORDS)
    conclude(study)


def _grouped(
    setup: "Setup", recordings: list[str], workers: int | None, scheduler: str | None
) -> "tuple[Study, dict[str, list[Look]]]":
    from texsight.batch.running import Batch
    from texsight.jobs.gaze.describe import by_stimulus
    from texsight.jobs.gaze.looks import study_of

    with progress_bar("Reading") as progress:
        batch = Batch(workers, scheduler, progress)
        study = study_of(recordings, setup, batch)
        return study, by_stimulus(study, setup, batch)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    return {name: _cell(value) for name, value in record.items()}


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "-" if value in (None, "") else str(value)

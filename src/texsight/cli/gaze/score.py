"""``texsight gaze score``."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.cli.gaze.options import Recordings, conclude
from texsight.cli.listing import AsCsv, AsJson, print_records, style_of
from texsight.cli.options import Force, Report, Scheduler, Workers, named_values
from texsight.cli.saliency import Models, models_in
from texsight.cli.terminal import progress_bar, say, say_written

if TYPE_CHECKING:
    from texsight.jobs.gaze.looks import Setup

_THESIS_MODELS = ["gbvs", "gbvs:center_bias=false", "all"]


def score(
    setup: "Setup",
    recordings: Recordings,
    models: Models = None,
    maps: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FOLDER", help="Your own model's maps, named like the images."),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Of the paired tests; the first by default.")
    ] = None,
    by_image: Annotated[
        bool, typer.Option("--by-image", help="Print each image's scores.")
    ] = False,
    report: Report = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Say how well saliency models predict the fixations.

    Prints three AUCs, NSS and correlation for every model, or those named, and for a baseline
    of the centre alone. A star marks a significant difference from --against. A bad file is
    reported, the rest go on, and the exit status is 1.
    """
    from texsight.batch.running import Batch
    from texsight.jobs.gaze.looks import study_of
    from texsight.jobs.gaze.score import contest_of, reference_of
    from texsight.jobs.saliency import models_of

    style, stored = style_of(as_json, as_csv), named_values(maps)
    chosen = models_of(models_in(models or _THESIS_MODELS))
    against = reference_of(chosen, stored, against)
    with progress_bar("Scoring") as progress:
        batch = Batch(workers, scheduler, progress)
        study = study_of(recordings, setup, batch)
        contest = contest_of(
            study, setup, chosen, stored, against=against, report=report, force=force, batch=batch
        )
    records = [] if contest is None else contest.image_records() if by_image else contest.records()
    print_records(records, style, _brief, words=["file", "model"])
    if contest is not None:
        say(
            f"Scored {len(contest.images)} images. Left out: {contest.off_image} fixations off "
            f"their images, and {contest.skipped} images without any"
        )
    say_written(report, had_results=contest is not None)
    conclude(study)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    from texsight.gaze.contest import MEASURES

    row: dict[str, str] = {name: record[name] for name in ("file", "model") if name in record}
    for name, title in MEASURES.items():
        p_value = record.get(f"p_{name}")
        star = "*" if p_value is not None and p_value < 0.05 else ""
        row[title] = "-" if record[name] is None else f"{star}{record[name]:.3f}"
    return row

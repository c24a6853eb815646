"""``texsight gaze score``."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import texsight as ts
from texsight.cli.gaze.options import Recordings, conclude
from texsight.cli.listing import AsCsv, AsJson, print_records, style_of
from texsight.cli.options import Force, Report, Scheduler, Workers, named_values
from texsight.cli.saliency import Models, models_in
from texsight.cli.terminal import progress_bar, say, say_written

if TYPE_CHECKING:
    from texsight.jobs.gaze.looks import Setup


def score(
    setup: "Setup",
    recordings: Recordings,
    models: Models = None,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FOLDER",
            help="Your own maps, named like the images, or IMAGE.NAME.png. May be repeated.",
        ),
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

    Prints these for every model, or those named, and for a baseline of the centre alone. An AUC is
    how often the map is higher at a fixation than elsewhere, so 0.5 is chance. Elsewhere is any
    pixel for AUC I, one that nobody fixated for AUC II, and a place fixated on another image for
    the shuffled AUC. NSS is the map at the fixations, in deviations from its mean. The correlation
    is with their density.

    A star marks a significant difference from --against. A bad file is reported, the rest go on,
    and the exit status is 1.
    """
    style = style_of(as_json, as_csv)
    with progress_bar("Scoring") as progress:
        survey = ts.gaze_score_files(
            recordings,
            models=models_in(models) if models else None,
            maps=named_values(maps),
            against=against,
            report=report,
            force=force,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            **vars(setup),
        )
    records = survey.image_records if by_image else survey.records
    print_records(records, style, _brief, words=["file", "model"])
    if records:
        say(
            "Scored {images} images. Left out: {off_image} fixations off their images, and "
            "{skipped_images} images without any".format(**survey.records[0])
        )
    say_written(report, had_results=bool(records))
    conclude(survey)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    from texsight.gaze.contest import MEASURES

    row: dict[str, str] = {name: record[name] for name in ("file", "model") if name in record}
    for name, title in MEASURES.items():
        p_value = record.get(f"p_{name}")
        star = "*" if p_value is not None and p_value < 0.05 else ""
        row[title] = "-" if record[name] is None else f"{star}{record[name]:.3f}"
    return row

"""``texsight saliency``."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.attention import SALIENCY_MODELS
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Paths, Scheduler, Workers, parsed_options

if TYPE_CHECKING:
    from texsight.jobs.saliency import Model

Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME[:OPTIONS]",
        help=f"Any of {', '.join(SALIENCY_MODELS)}, or all; such as aws or gbvs:center_bias=false. "
        "May be repeated.",
    ),
]


def saliency(
    paths: Paths,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="A folder, or one .png file.")
    ],
    models: Models = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Map where pictures draw the eye.

    Writes a 16-bit map and an overlay for each image and model; gbvs by default. A bad file is
    reported, the rest go on, and the exit status is 1.
    """
    from texsight.batch.running import Batch
    from texsight.jobs.saliency import saliency_files

    chosen = models_in(models or [SALIENCY_MODELS.default])
    survey = run_and_list(
        "Mapping",
        style_of(as_json, as_csv),
        lambda progress, add: saliency_files(
            paths,
            output,
            chosen,
            force=force,
            batch=Batch(workers, scheduler, progress),
            on_record=add,
        ),
        _brief,
        words=["output", "model"],
    )
    if survey.failures:
        raise typer.Exit(1)


def models_in(texts: list[str]) -> "list[Model]":
    """Each text is NAME:OPTION=VALUE,... or names between commas."""
    from texsight.jobs.saliency import Model

    models = {}
    for text in texts:
        names, _, options = text.partition(":")
        for each in map(str.strip, names.split(",")):
            for name in SALIENCY_MODELS if each == "all" else [each]:
                label = f"{name}:{options}" if options else name
                models[label] = Model(
                    label, name, parsed_options(options.split(",") if options else [])
                )
                models[label].check()
    return list(models.values())


def _brief(record: dict[str, Any]) -> dict[str, str]:
    peak = "-" if record["peak_x"] is None else "{peak_x}, {peak_y}".format(**record)
    return {"output": record["output"], "model": record["model"], "peak x, y": peak}

"""``texsight saliency``."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

import texsight as ts
from texsight.attention import SALIENCY_MODELS
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import (
    Force,
    Paths,
    Scheduler,
    Workers,
    choice_of,
    names_in,
)
from texsight.cli.terminal import finish

if TYPE_CHECKING:
    from texsight.options import Choice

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

    chosen = models_in(models or [SALIENCY_MODELS.default])
    survey = run_and_list(
        "Mapping",
        style_of(as_json, as_csv),
        partial(
            ts.saliency_files,
            paths,
            output,
            chosen,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["output", "model"],
    )
    finish(survey.failures)


def models_in(texts: list[str]) -> "list[Choice]":
    """Each text is NAME:OPTION=VALUE,... or names between commas."""
    choices = []
    for names, colon, options in (text.partition(":") for text in texts):
        for each in names_in([names]):
            for name in SALIENCY_MODELS if each == "all" else [each]:
                choices.append(choice_of(name + colon + options, SALIENCY_MODELS))
    return choices


def _brief(record: dict[str, Any]) -> dict[str, str]:
    peak = "-" if record["peak_x"] is None else "{peak_x}, {peak_y}".format(**record)
    return {"output": record["output"], "model": record["model"], "peak x, y": peak}

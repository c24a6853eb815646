"""``texsight degrade``."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Paths, Scheduler, Workers, choice_of
from texsight.cli.terminal import finish, say
from texsight.quality import DEGRADATIONS

if TYPE_CHECKING:
    from texsight.options import Choice

_SHORT_OF_THE_RATE = 0.9


def degrade(
    paths: Paths,
    degradations: Annotated[
        list[str],
        typer.Option(
            "--degradation",
            "-d",
            metavar="NAME[:OPTIONS]",
            help=f"One of {', '.join(DEGRADATIONS)}. Repeat it to apply several in order.",
        ),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="An image file, or a folder.")
    ],
    suffix: Annotated[
        str | None,
        typer.Option(metavar=".EXT", help="The format of a folder's copies; lossless by default."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Blur, compress or otherwise change textures on purpose.

    \b
      -d box:5              average over 5x5 px (size_px, 3 by default)
      -d blur:1.5           Gaussian blur (sigma_px, 2 by default)
      -d noise:0.1,seed=7   Gaussian noise (sigma, 0.05 of full scale by default)
      -d jpeg:20            JPEG at a quality of 1 to 100 (30 by default)
      -d jpeg:bpp=0.5       JPEG in at most 0.5 bits a pixel
      -d jpeg2000:bpp=0.24  JPEG 2000, likewise at a rate or a quality

    Depth and alpha are kept, and writing adds no loss. A bad file is reported, the rest go on, and
    the exit status is 1.
    """

    style = style_of(as_json, as_csv)
    steps = [choice_of(text, DEGRADATIONS) for text in degradations]
    survey = run_and_list(
        "Degrading",
        style,
        partial(
            ts.degrade_files,
            paths,
            output,
            steps,
            suffix=suffix,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["file", "output"],
    )
    _say_rates_not_reached(survey.records, steps)
    finish(survey.failures)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    row = {"file": record["file"], "output": record["output"]}
    row["size"] = f"{record['width']}x{record['height']}"
    if record["quality"] is not None:
        row["quality"] = str(record["quality"])
    if record["bpp"] is not None:
        row["bpp"] = f"{record['bpp']:.3f}"
    return row


def _say_rates_not_reached(records: list[dict[str, Any]], steps: "list[Choice]") -> None:
    from texsight.quality.degradations.compression import CODERS

    asked = next((options.get("bpp") for name, options in steps[::-1] if name in CODERS), None)
    for record in records:
        if asked and record["bpp"] < _SHORT_OF_THE_RATE * asked:
            say(
                f"{record['file']}: no setting gives {asked:g} bpp; "
                f"the nearest below it gives {record['bpp']:.3f}"
            )

"""``texsight unpack``."""

from functools import partial
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Scheduler, Workers
from texsight.cli.terminal import finish


def unpack(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH", help=".txs files, or folders of them.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="An image file, or a folder.")
    ],
    mask: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Likewise, for a mask that is white where synthesized."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Decode .txs files to look-alikes: not the original pixels.

    Prints the share that is synthesized and the thesis's quality metric (TQM, 1 at best), which
    needs no original. A bad file is reported, the rest go on, and the exit status is 1.
    """

    survey = run_and_list(
        "Unpacking",
        style_of(as_json, as_csv),
        partial(
            ts.unpack_files,
            paths,
            output,
            mask=mask,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["output"],
    )
    finish(survey.failures)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    return {
        "output": record["output"],
        "size": f"{record['width']}x{record['height']}",
        "synthesized": f"{record['synthesized']:.0%}",
        "tqm": "-" if record["tqm"] is None else f"{record['tqm']:.3f}",
    }

"""``texsight pack``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import (
    Bits,
    Display,
    Force,
    Paths,
    Roles,
    Scheduler,
    Target,
    Workers,
    patterns_of,
    target_of,
)
from texsight.cli.terminal import finish
from texsight.coding import DEFAULT_TARGET
from texsight.imaging.displays import EVERYDAY_DISPLAY


def pack(
    paths: Paths,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="A .txs file, or a folder.")
    ],
    keep: Annotated[
        Path | None, typer.Option(metavar="MASK", help="White where nothing may be synthesized.")
    ] = None,
    target: Target = None,
    display: Display = EVERYDAY_DISPLAY,
    roles: Roles = None,
    bits: Bits = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Pack textures tiny, as look-alikes: not the original pixels.

    Writes .txs files, from which `unpack` synthesizes each texture anew. Everything else is coded
    as by `compress`. The target holds for both. Prints how `compare` judges each file, and why
    nothing was synthesized if so. A colour map that comes with its normal or data maps is never
    synthesized. Do not use it where the details of a surface are evidence. A bad file is reported,
    the rest go on, and the exit status is 1.
    """

    survey = run_and_list(
        "Packing",
        style_of(as_json, as_csv),
        partial(
            ts.pack_files,
            paths,
            output,
            keep=keep,
            role=patterns_of(roles),
            target=target_of(target or DEFAULT_TARGET),
            display=display,
            bits=bits,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["output", "verdict", "reason"],
    )
    finish(survey.failures)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    from rich.filesize import decimal

    return {
        "output": record["output"],
        "before": decimal(record["source_bytes"]),
        "after": decimal(record["bytes"]),
        "synthesized": f"{record['synthesized']:.0%}",
        "score": "-" if record["score"] is None else f"{record['score']:.3f}",
        "verdict": record["verdict"] or "-",
        "reason": record["reason"] or "-",
    }

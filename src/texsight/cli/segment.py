"""``texsight segment``."""

from functools import partial
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Paths, Scheduler, Workers
from texsight.cli.terminal import finish


def segment(
    paths: Paths,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A folder for overlays, labels and regions; or one overlay's .png file.",
        ),
    ] = None,
    regions: Annotated[
        int | None, typer.Option(metavar="N", help="How many there are; found by default.")
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Split pictures into textures and what is not texture.

    Prints each region's share of the picture, whether it is a texture, and its analysis. A bad file
    is reported, the rest go on, and the exit status is 1.
    """

    survey = run_and_list(
        "Segmenting",
        style_of(as_json, as_csv),
        partial(
            ts.segment_files,
            paths,
            output,
            regions=regions,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["file", "is_texture", "kind"],
    )
    finish(survey.failures)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    is_analyzed = record["kind"] is not None
    return {
        "file": record["file"],
        "label": str(record["label"]),
        "share": f"{record['share']:.0%}",
        "is_texture": "yes" if record["is_texture"] else "no",
        "stationarity": f"{record['stationarity']:.2f}",
        "kind": record["kind"] or "-",
        **{
            name: f"{record[name]:.2f}" if is_analyzed else "-"
            for name in ("regularity", "granularity")
        },
    }

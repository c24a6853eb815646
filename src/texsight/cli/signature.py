"""``texsight signature``."""

from functools import partial
from typing import Annotated

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Paths, Scheduler, Workers
from texsight.cli.terminal import finish
from texsight.quality import METRICS, REDUCED_METRICS


def signature(
    paths: Paths,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="PATH", help="A folder, or a .json file; else it is printed."
        ),
    ] = None,
    metric: Annotated[
        str,
        typer.Option("--metric", "-m", metavar="NAME", help=f"{' or '.join(REDUCED_METRICS)}."),
    ] = METRICS.default,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Reduce references to a few numbers each.

    `texsight compare` takes such a file, or a folder of them, in place of the images.
    """
    if output is None:
        if len(paths) > 1:
            raise typer.BadParameter("only one signature can be printed; name a folder as --output")
        print(ts.signature(paths[0], metric).to_json())
        return
    run = partial(
        ts.signature_files, paths, output, metric, force=force, workers=workers, scheduler=scheduler
    )
    style, words = style_of(as_json, as_csv), ["file", "output", "metric"]
    finish(run_and_list("Reducing", style, run, dict, words=words).failures)

"""``texsight btf compress``."""

from pathlib import Path
from typing import Annotated

import typer

from texsight.btf.names import MAX_RANK
from texsight.cli.btf.options import Source
from texsight.cli.listing import AsJson, print_json, print_table
from texsight.cli.options import (
    Display,
    Force,
    MethodOptions,
    Report,
    Target,
    parsed_options,
    target_of,
)
from texsight.cli.terminal import complain, progress_bar, say, say_written
from texsight.coding import DEFAULT_METRIC, DEFAULT_TARGET
from texsight.imaging.displays import EVERYDAY_DISPLAY


def compress(
    source: Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.btf", help="The new BTF.")
    ],
    target: Target = None,
    metric: Annotated[
        str, typer.Option("--metric", "-m", metavar="NAME", help="Any of compare's, such as car.")
    ] = DEFAULT_METRIC,
    options: MethodOptions = None,
    display: Display = EVERYDAY_DISPLAY,
    thin: Annotated[bool, typer.Option("--thin", help="Also try fewer views and lights.")] = False,
    rank: Annotated[int | None, typer.Option(metavar="N", help="Use this; do not search.")] = None,
    max_rank: Annotated[int, typer.Option(metavar="N", help="Search no higher.")] = MAX_RANK,
    report: Report = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Write the smallest .btf file that renders the same.

    The rank is chosen by comparing renders, and checked on other views and lights. If --max-rank
    does not reach the target, the file has that rank and the exit status is 1.
    """
    from rich.filesize import decimal

    from texsight.jobs.btf.compress import compress_file

    settings = {
        "target": target_of(target or DEFAULT_TARGET),
        "metric": metric,
        "options": parsed_options(options),
        "display": display,
        "thin": thin,
        "rank": rank,
        "max_rank": max_rank,
    }
    with progress_bar("Compressing") as progress:
        record = compress_file(
            source, output, options=settings, report=report, force=force, progress=progress
        )
    if as_json:
        print_json(record)
    else:
        row = {"output": record["output"]}
        row |= {"before": decimal(record["source_bytes"]), "after": decimal(record["bytes"])}
        row |= {name: str(record[name]) for name in ("rank", "views", "lights")}
        row |= {name: f"{record[name]:#.4g}" for name in ("target", "score", "check_score")}
        print_table([row], words=["output"])
    say_written(report, had_results=True)
    if record["bytes"] > record["source_bytes"]:
        say("note: the source is the smaller; a factorisation pays with many views")
    if rank is None and not record["reached"]:
        complain(f"rank {record['rank']} misses the target; allow a higher one, or ease --target")
        raise typer.Exit(1)

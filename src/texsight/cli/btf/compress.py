"""``texsight btf compress``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from texsight.btf.names import MAX_RANK
from texsight.cli.btf.options import Source
from texsight.cli.listing import AsCsv, AsJson, Style, print_json, print_records, style_of
from texsight.cli.options import (
    Display,
    Force,
    MethodOptions,
    Report,
    parsed_options,
    target_of,
)
from texsight.cli.terminal import finish, progress_bar, say, say_written
from texsight.coding import DEFAULT_METRIC, DEFAULT_TARGET, TARGETS
from texsight.imaging.displays import EVERYDAY_DISPLAY

_TARGETS = ", ".join(name for name in TARGETS if name != "lossless")


def compress(
    source: Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.btf", help="The new BTF.")
    ],
    target: Annotated[
        str, typer.Option(metavar="NAME|SCORE", help=f"One of {_TARGETS}, or a score.")
    ] = DEFAULT_TARGET,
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
    as_csv: AsCsv = False,
    force: Force = False,
) -> None:
    """Write the smallest .btf file that renders the same.

    The rank is chosen by comparing renders, and checked on other views and lights. If --rank or
    --max-rank misses the target, the file has that rank and the exit status is 3.
    """
    from texsight.jobs.btf.compress import compress_file

    style = style_of(as_json, as_csv)
    settings = {
        "target": target_of(target),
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
    if style is Style.JSON:
        print_json(record)
    else:
        print_records([record], style, _brief, words=["output"])
    say_written(report, had_results=True)
    if record["bytes"] > record["source_bytes"]:
        say("note: the source is the smaller; a factorisation pays with many views")
    if not record["reached"]:
        say(f"Rank {record['rank']} misses the target; allow a higher one, or ease --target")
    finish((), is_bad=not record["reached"])


def _brief(record: dict[str, Any]) -> dict[str, str]:
    from rich.filesize import decimal

    row = {"output": record["output"]}
    row |= {"before": decimal(record["source_bytes"]), "after": decimal(record["bytes"])}
    row |= {name: str(record[name]) for name in ("rank", "views", "lights")}
    return row | {name: f"{record[name]:#.4g}" for name in ("target", "score", "check_score")}

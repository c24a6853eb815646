"""``texsight btf info``."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from texsight.cli.btf.options import Source
from texsight.cli.listing import AsCsv, AsJson, Style, print_csv, print_json, print_table, style_of
from texsight.cli.options import Force
from texsight.cli.terminal import progress_bar, say, say_written


def info(
    source: Source,
    sheet: Annotated[
        Path | None,
        typer.Option("--sheet", "-o", metavar="IMAGE", help="Draw the directions and some images."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Read every image.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
) -> None:
    """Show a BTF's size and directions, and draw a contact sheet."""
    from rich.filesize import decimal

    from texsight.jobs.btf.info import describe_file

    style = style_of(as_json, as_csv)
    with progress_bar("Reading") as progress:
        record = describe_file(source, sheet=sheet, check=check, force=force, progress=progress)
    counts = {name: len(record[name]) for name in ("views", "lights", "missing")}
    if style is Style.JSON:
        print_json(record)
    elif style is Style.CSV:
        print_csv([record | counts], paths=["file"])
    else:
        row = {name: record[name] for name in ("file", "format")}
        row |= {"stored": decimal(record["bytes"]), "size": "{width}x{height}".format(**record)}
        row |= {name: str(count) for name, count in counts.items()}
        print_table([row | {"rank": str(record["rank"] or "-")}], words=["file", "format"])
        print()
        rings = [
            {"of": name, "polar": f"{polar:g}", "azimuths": " ".join(f"{a:g}" for _, a in ring)}
            for name in ("views", "lights")
            for polar, ring in groupby(sorted(record[name]), lambda angles: angles[0])
        ]
        print_table(rings, words=["of", "azimuths"])
        if record["missing"]:
            say(f"The first missing image is {record['missing'][0]!r}; --json lists them all")
    say_written(sheet, had_results=True)

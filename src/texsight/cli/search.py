"""``texsight search``."""

from pathlib import Path
from typing import Annotated

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, as_text, print_records, style_of
from texsight.cli.options import Force, Report
from texsight.cli.terminal import say, say_written

Range = Annotated[str, typer.Option(metavar="LOW:HIGH", help="Keep only those within this range.")]


def search(
    example: Annotated[Path, typer.Argument(metavar="EXAMPLE", help="An image.")],
    index: Annotated[
        Path, typer.Argument(metavar="INDEX", help="An indexed folder, or an index's file.")
    ],
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", help="How many.")] = 15,
    kind: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep one kind: regular, hybrid, irregular or same."),
    ] = None,
    regularity: Range = "0:1",
    granularity: Range = "0:1",
    color: Annotated[bool, typer.Option(help="Let colour and brightness count.")] = True,
    report: Report = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
) -> None:
    """Find an example's look-alikes in an indexed folder.

    The nearest come first. A distance is 0 for the same picture, and up to about 15 between parts
    of one texture.
    """
    style, ranges = style_of(as_json, as_csv), (_range_of(regularity), _range_of(granularity))
    opened = ts.Index(index)
    matches = opened.search(
        example, count=count, kind=kind, regularity=ranges[0], granularity=ranges[1], color=color
    )
    if report is not None and matches:
        from texsight.imaging.outputs import write_whole
        from texsight.report.lookalikes import lookalikes_page
        from texsight.report.pages import check_report

        check_report(report, force=force, inputs=[example, opened.path])
        write_whole(report, lookalikes_page(example, matches, opened))
    records = [vars(each) | {"file": str(each.file)} for each in matches]
    print_records(records, style, as_text, words=("file", "kind"))
    if not matches:
        say(f"None of the {len(opened)} indexed textures is left to choose from")
    say_written(report, had_results=bool(matches))


def _range_of(text: str) -> tuple[float, float]:
    try:
        low, high = text.split(":")
        return float(low or 0), float(high or 1)
    except ValueError:
        raise typer.BadParameter(
            f"cannot read the range {text!r}; write LOW:HIGH, such as 0.2:0.6 or 0.5:"
        ) from None

"""``texsight btf experiment``."""

from pathlib import Path
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.btf.names import CUBE_PX, FILTERS, QUADRANT_RANGE_PX
from texsight.cli.listing import AsCsv, AsJson, print_records, style_of
from texsight.cli.options import Force, Scheduler, Workers
from texsight.cli.terminal import progress_bar, say, say_written

_SIZE_HELP = "Of one cube's quadrant, from {} to {}.".format(*QUADRANT_RANGE_PX)


def experiment(
    sources: Annotated[
        list[Path], typer.Argument(metavar="BTF", help="The materials; the paper has five.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="For stimuli, key, plots and report."
        ),
    ] = None,
    accuracy: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Observers', by stimulus or by material and filter."),
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="That table's decimal mark, if it is open.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If it is neither Unicode nor Western.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the order and the key.")] = 0,
    size: Annotated[
        int,
        typer.Option(metavar="PX", help=_SIZE_HELP),
    ] = CUBE_PX,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Make the stimuli of Filip et al., and score their descriptors.

    Prints each variant's mean response to each filter and, with --accuracy, its correlation with
    observers.
    """
    style = style_of(as_json, as_csv)
    with progress_bar("Rendering and describing") as progress:
        records = ts.btf_experiment(
            sources,
            output,
            accuracy=accuracy,
            decimal=decimal,
            encoding=encoding,
            seed=seed,
            size_px=size,
            force=force,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        ).records
    print_records(records, style, _brief, words=["variant", "order"])
    agreeing = sum(record["order"] == "ABC" for record in records)
    say(f"{agreeing} of {len(records)} variants order the filters as people did: ABC")
    if accuracy is None:
        say("The paper's data for each stimulus is not available; pass your own as --accuracy")
    say_written(output, had_results=True)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    row = {"variant": record["variant"]} | {name: f"{record[name]:.3g}" for name in FILTERS}
    row |= {
        "order": record["order"],
        "as people": "{materials_as_people}/{materials}".format(**record),
    }
    if record["correlation"] is not None:
        row["R"] = f"{record['correlation']:.3f}"
    return row | {"paper's R": f"{record['published']:.3f}" if record["published"] else "-"}

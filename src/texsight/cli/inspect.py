"""``texsight inspect``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Paths, Scheduler, Workers

_FLAW_STATUS = 3


def inspect(
    paths: Paths,
    good: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Sound samples of the material.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="For overlays, heat maps and masks."),
    ] = None,
    sensitivity: Annotated[
        float, typer.Option(metavar="X", help="More finds fainter flaws, and more false alarms.")
    ] = 1.0,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Find flaws in surfaces.

    A patterned surface is checked against its own lattice; any other needs --good. The exit status
    is 0 if all are sound, 3 if one has a flaw, and 1 if one could not be inspected.
    """
    from texsight.batch.running import Batch
    from texsight.jobs.inspect import inspect_files

    survey = run_and_list(
        "Inspecting",
        style_of(as_json, as_csv),
        lambda progress, add: inspect_files(
            paths,
            output,
            good,
            sensitivity=sensitivity,
            force=force,
            batch=Batch(workers, scheduler, progress),
            on_record=add,
        ),
        _brief,
        words=("file", "verdict", "worst"),
        flat=_flat,
    )
    if survey.failures or any(record["boxes"] for record in survey.records):
        raise typer.Exit(1 if survey.failures else _FLAW_STATUS)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    worst: dict[str, int] = next(iter(record["boxes"]), {})
    sides = {name: worst.get(name) for name in ("top", "left", "height", "width")}
    return record | {"boxes": len(record["boxes"])} | sides


def _brief(record: dict[str, Any]) -> dict[str, str]:
    row = _flat(record)
    return {
        "file": row["file"],
        "verdict": row["verdict"],
        "score": f"{row['score']:.2f}",
        "flaws": str(row["boxes"]),
        "worst": "{width}x{height} px at x {left}, y {top}".format(**row) if row["boxes"] else "-",
    }

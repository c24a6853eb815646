"""``texsight inspect``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import Force, Paths, Report, Scheduler, Workers
from texsight.cli.terminal import finish, say_written


def inspect(
    paths: Paths,
    good: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Sound samples, as files or folders; may be repeated. Or one saved standard.",
        ),
    ] = None,
    save_standard: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Keep what is learned from --good.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A folder for overlays, heat maps and masks; or, for one image, a .png.",
        ),
    ] = None,
    sensitivity: Annotated[
        float, typer.Option(metavar="X", help="More finds fainter flaws, and more false alarms.")
    ] = 1.0,
    report: Report = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Find flaws in surfaces.

    A patterned surface is checked against its own lattice; any other needs --good. A score above 1
    is a flaw. The exit status is 0 if all are sound, 3 if one has a flaw, and 1 if one could not be
    inspected.
    """
    survey = run_and_list(
        "Inspecting",
        style_of(as_json, as_csv),
        partial(
            ts.inspect_files,
            paths,
            output,
            good=good or None,
            save_standard=save_standard,
            sensitivity=sensitivity,
            report=report,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=("file", "verdict", "worst"),
        flat=_flat,
    )
    say_written(save_standard, had_results=True)
    say_written(report, had_results=bool(survey.records))
    finish(survey.failures, is_bad=any(record["defective"] for record in survey.records))


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    worst: dict[str, int] = next(iter(record["boxes"] or ()), {})
    sides = {name: worst.get(name) for name in ("top", "left", "height", "width")}
    return record | {"boxes": None if record["error"] else len(record["boxes"])} | sides


def _brief(record: dict[str, Any]) -> dict[str, str]:
    row = _flat(record)
    if row["error"]:
        return {"file": row["file"], "verdict": "error", "score": "-", "boxes": "-", "worst": "-"}
    return {
        "file": row["file"],
        "verdict": "defective" if row["defective"] else "sound",
        "score": f"{row['score']:.2f}",
        "boxes": str(row["boxes"]),
        "worst": "{width}x{height} px at left {left}, top {top}".format(**row)
        if row["boxes"]
        else "-",
    }

"""``texsight synthesize``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of, verdict_of
from texsight.cli.options import (
    Force,
    MethodOptions,
    Scheduler,
    Workers,
    parsed_options,
    size_of,
)
from texsight.cli.terminal import finish, say, say_written
from texsight.synthesis import SYNTHESIZERS


def synthesize(
    paths: Annotated[
        list[str], typer.Argument(metavar="EXEMPLAR", help="Images, folders, or saved statistics.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="An image file, or a folder.")
    ],
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Twice the exemplar's by default.")
    ] = None,
    tile: Annotated[bool, typer.Option("--tile", help="Wrap around without a seam.")] = False,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="NAME=FILE",
            help="An aligned map, written beside the image with _NAME added. May be repeated.",
        ),
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(SYNTHESIZERS)}.")
    ] = SYNTHESIZERS.default,
    seeds: Annotated[
        list[int] | None,
        typer.Option("--seed", metavar="N", help="0 by default. Repeat it for several results."),
    ] = None,
    flatten: Annotated[bool, typer.Option("--flatten", help="Remove uneven lighting.")] = False,
    mask: Annotated[
        str | None, typer.Option(metavar="FILE", help="White where the exemplar may be used.")
    ] = None,
    save_coordinates: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Keep where each pixel came from.")
    ] = None,
    replay: Annotated[
        str | None, typer.Option(metavar="FILE.npz", help="Lay those same patches again.")
    ] = None,
    save_statistics: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Keep the statistics of portilla.")
    ] = None,
    options: MethodOptions = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Make more of a texture, tileable and with its maps.

    Prints the method that was used, why, and how closely the result resembles the exemplar.
    """
    survey = run_and_list(
        "Synthesizing",
        style_of(as_json, as_csv),
        partial(
            ts.synthesize_files,
            paths,
            output,
            None if size is None else size_of(size),
            method,
            tile=tile,
            maps=_maps(maps or []),
            seeds=seeds or 0,
            mask=mask,
            flatten=flatten,
            replay=replay,
            options=parsed_options(options),
            save_coordinates=save_coordinates,
            save_statistics=save_statistics,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["output", "score", "method", "reason"],
        flat=lambda record: {k: v for k, v in record.items() if not isinstance(v, dict)},
    )
    for record in survey.records:
        for path in record["maps"].values():
            say(f"Wrote {path}")
        if record["converged"] is False:
            worst, error = max(record["errors"].items(), key=lambda each: each[1])
            say(f"{record['output']} did not converge: {worst} is off by {error:.0%}")
    for path in save_coordinates, save_statistics:
        say_written(path, had_results=bool(survey.records))
    finish(survey.failures)


def _brief(record: dict[str, Any]) -> dict[str, str]:
    return {
        "output": record["output"],
        "size": f"{record['width']}x{record['height']}",
        "score": "-" if record["score"] is None else f"{record['score']:.2f}, {verdict_of(record)}",
        "method": record["method"],
        "reason": record["reason"],
    }


def _maps(texts: list[str]) -> dict[str, Path]:
    maps = {}
    for text in texts:
        name, _, path = text.partition("=")
        if not path or name in maps:
            raise typer.BadParameter(
                f"cannot use the map {text!r}; write NAME=FILE, each name once"
            )
        maps[name] = Path(path).expanduser()
    return maps

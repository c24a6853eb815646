"""``texsight synthesize``."""

from pathlib import Path
from typing import Annotated

import typer

from texsight.cli.listing import AsJson, print_json, print_table
from texsight.cli.options import Force, MethodOptions, parsed_options, size_of
from texsight.cli.terminal import say, spinner
from texsight.synthesis import SYNTHESIZERS


def synthesize(
    exemplar: Annotated[
        str, typer.Argument(metavar="EXEMPLAR", help="An image, or saved statistics.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The new image.")],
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
    seed: Annotated[int, typer.Option(metavar="N", help="Another gives another result.")] = 0,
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
    force: Force = False,
) -> None:
    """Make more of a texture, tileable and with its maps.

    Prints the method that was used, why, and how closely the result resembles the exemplar.
    """
    from texsight.jobs.synthesize import synthesize_file

    with spinner("Synthesizing"):
        record = synthesize_file(
            Path(exemplar),
            Path(output),
            size=None if size is None else size_of(size),
            method=method,
            tile=tile,
            seed=seed,
            flatten=flatten,
            maps=_maps(maps or []),
            mask=Path(mask) if mask else None,
            replay=Path(replay) if replay else None,
            save_coordinates=save_coordinates,
            save_statistics=save_statistics,
            force=force,
            options=parsed_options(options),
        )
    if as_json:
        print_json(record)
    else:
        score = "-" if record["score"] is None else f"{record['score']:.2f}, {record['verdict']}"
        row = {"output": output, "size": f"{record['width']}x{record['height']}", "score": score}
        row |= {name: record[name] for name in ("method", "reason")}
        print_table([row], words=["output", "score", "method", "reason"])
    for path in [*record["maps"].values(), save_coordinates, save_statistics]:
        if path:
            say(f"Wrote {path}")
    if record["converged"] is False:
        worst = max(record["errors"], key=record["errors"].get)
        say(f"The statistics did not converge: {worst} is off by {record['errors'][worst]:.0%}")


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

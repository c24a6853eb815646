"""``texsight btf render``."""

from pathlib import Path
from typing import Annotated

import typer

from texsight.btf.names import CUBE_PX, SHAPES
from texsight.cli.btf.options import Source
from texsight.cli.options import Force
from texsight.cli.terminal import say_written

_LETTERS = ", ".join(f"{letter} ({shape})" for letter, shape in SHAPES.items())


def render(
    source: Source,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="IMAGE", help="The render.")],
    cube: Annotated[
        str | None,
        typer.Option(metavar="SHAPES", help=f"The left, right and top face, each of {_LETTERS}."),
    ] = None,
    light: Annotated[
        str | None,
        typer.Option(metavar="POLAR,AZIMUTH", help="In degrees; for a cube also left or right."),
    ] = None,
    view: Annotated[
        str | None, typer.Option(metavar="POLAR,AZIMUTH", help="Of the plane, in degrees.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(metavar="PX", help=f"Of the cube; {CUBE_PX} by default.")
    ] = None,
    masks: Annotated[
        bool, typer.Option("--masks", help="Also write each face's mask, with _FACE.png added.")
    ] = False,
    force: Force = False,
) -> None:
    """Render a plane, or with --cube the cube of Filip et al."""
    from texsight.jobs.btf.render import render_file

    if cube is None and (masks or size is not None):
        raise typer.BadParameter("--size and --masks are for a cube; add --cube, such as IRB")
    if cube is not None and view is not None:
        raise typer.BadParameter("--view is for a plane; a cube is seen along its diagonal")
    given = {"light": _direction(light), "view": _direction(view), "size_px": size}
    options = {name: value for name, value in given.items() if value is not None}
    for path in render_file(source, output, shapes=cube, options=options, masks=masks, force=force):
        say_written(path, had_results=True)


def _direction(text: str | None) -> str | tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        return text

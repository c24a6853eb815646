"""``texsight study serve`` and ``texsight study links``."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from texsight.cli.listing import AsCsv, AsJson, Style, as_text, print_records, style_of
from texsight.cli.terminal import say
from texsight.errors import TexsightError

if TYPE_CHECKING:
    from texsight.studies.database import Observer

Folder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]

_HOST, _PORT = "127.0.0.1", 8765
_WORDS = ["observer"]  # A link is never wrapped, so that it can be copied.


def serve(
    folder: Folder,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = _HOST,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 for any.")] = _PORT,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Serve a study until Ctrl-C, and print each observer's link."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise TexsightError("serving needs FastAPI and Uvicorn; install texsight's extra `study`")
    import socket

    from texsight.studies import server
    from texsight.studies.database import Study

    style, study = style_of(as_json, as_csv), Study(folder)
    with server.listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = f"[{host}]" if ":" in host else host
        name = socket.gethostname() if address in ("0.0.0.0", "::") else name
        _print_links(study.observers(), f"http://{name}:{port}", style, study.practice)
        say(f"Serving {folder} on {host} port {port}; Ctrl-C stops it, and no answer is lost")
        with suppress(KeyboardInterrupt):
            server.serve(study, listener)


def links(
    folder: Folder,
    add: Annotated[int, typer.Option(metavar="N", help="Make more, and print only those.")] = 0,
    url: Annotated[
        str, typer.Option(metavar="URL", help="Where observers reach the server.")
    ] = f"http://{_HOST}:{_PORT}",
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Print each observer's link and progress, or invite more."""
    from texsight.studies.database import Study

    style, study = style_of(as_json, as_csv), Study(folder)
    _print_links(study.invite(add) if add else study.observers(), url, style, study.practice)


def _print_links(observers: "list[Observer]", url: str, style: Style, practice: int) -> None:
    """The practice counts in neither number, as on the observer's page."""
    records = [
        {
            "observer": each.pseudonym,
            "answered": max(each.position - practice, 0),
            "trials": len(each.sequence) - practice,
            "link": f"{url.rstrip('/')}/{each.token}",
        }
        for each in observers
    ]
    print_records(records, style, as_text, words=_WORDS)

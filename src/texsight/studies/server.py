"""A study's web server. All but the page's script and style is behind an observer's own token."""

import logging
import socket
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from importlib.resources import files
from typing import Annotated, Any

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from texsight.errors import OptionError, TexsightError
from texsight.imaging.reading import open_image
from texsight.studies.database import Observer, OutOfTurnError, Study, image_path

MAX_BODY_BYTES = 1024

_DAY_MS = 24 * 3600 * 1000
_ASSETS = {"page.js": "text/javascript", "page.css": "text/css"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Answer(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    position: int = Field(ge=0, lt=2**31)
    choices: list[int]
    response_ms: float = Field(ge=0, le=30 * _DAY_MS)


async def _answer_in(request: Request) -> _Answer:
    """No more of a body is read than an answer can have."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY_BYTES:
            raise HTTPException(413, f"an answer has at most {MAX_BODY_BYTES} bytes")
    try:
        return _Answer.model_validate_json(body)
    except ValidationError:
        raise HTTPException(422, "an answer has a position, choices and a response_ms") from None


def app_of(study: Study) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    page = files("texsight.studies") / "page"

    def invited(token: str) -> Observer:
        if (observer := study.observer(token)) is None:
            raise HTTPException(404, "this link is not one of the study's")
        return observer

    own = Depends(invited)

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await handle(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(TexsightError)
    def refuse(request: Request, error: TexsightError) -> Response:
        if isinstance(error, OptionError):
            return JSONResponse(
                {"detail": str(error)}, 409 if isinstance(error, OutOfTurnError) else 422
            )
        logging.getLogger("texsight").error("%s", error)
        return JSONResponse({"detail": "the study cannot be reached just now"}, 503)

    @app.get("/{token}", dependencies=[own])
    def index() -> Response:
        return Response(page.joinpath("index.html").read_bytes(), media_type="text/html")

    @app.get("/assets/{name}")
    def asset(name: str) -> Response:
        if name not in _ASSETS:
            raise HTTPException(404)
        return Response(page.joinpath(name).read_bytes(), media_type=_ASSETS[name])

    @app.get("/{token}/state")
    def state(observer: Annotated[Observer, own]) -> dict[str, Any]:
        shown = study.stimuli.values()
        return {
            "kind": study.kind,
            **asdict(study.design),
            "break_every": study.break_every,
            "practice": study.practice,
            "height": max(each.height for each in shown),
            "width": max(each.width for each in shown),
            "pseudonym": observer.pseudonym,
            "position": observer.position,
            "total": len(observer.sequence),
        }

    @app.get("/{token}/image/{position}")
    def image(position: int, observer: Annotated[Observer, own]) -> Response:
        """The four pictures of an oddity trial are one file, so no size tells them apart."""
        if position != observer.position or position >= len(observer.sequence):
            raise HTTPException(409, f"trial {position} is out of turn")
        with open_image(image_path(study.folder, observer.sequence[position])) as file:
            return Response(file.read(), media_type="image/png")

    @app.post("/{token}/answer")
    def answer(
        observer: Annotated[Observer, own], sent: Annotated[_Answer, Depends(_answer_in)]
    ) -> dict[str, int]:
        study.record(observer, sent.position, sent.choices, sent.response_ms)
        return {"position": max(observer.position, sent.position + 1)}

    return app


def listening(host: str, port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise OptionError(
            f"cannot listen on {host} port {port}: {error.strerror}; pass another --host or --port"
        ) from error


def serve(study: Study, listener: socket.socket) -> None:
    """Until it is interrupted. Requests are not logged, since their paths are the links."""
    config = uvicorn.Config(
        app_of(study),
        access_log=False,
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])

"""The workbench's server. It listens on loopback, and answers only requests that carry its secret."""

import secrets
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import msgspec
import uvicorn
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from authorless.model import Model
from authorless.reports.html import as_json
from authorless.reports.packing import packed
from authorless.reports.run import served_html
from authorless.run.edits import Step
from authorless.runtime.errors import UserError
from authorless.runtime.scratch import scratch_folder
from authorless.store.tables import write_csv
from authorless.workbench.answers import Answers, Choices
from authorless.workbench.session import Session

HOST = "127.0.0.1"
LONGEST_BODY = 1 << 20  # bytes
_HOST_NAMES = HOST, "localhost"
_QUESTIONS = "topic", "source", "word", "document", "pages", "list", "passages", "search", "compare"
_EXPORTS = "passages", "concordance", "compare"
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


def guarded(app: ASGIApp, secret: str) -> ASGIApp:
    """Refuse a request without the secret, under a foreign host name, or from another site's page."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host, given = headers.get("host", ""), scope["path"].removeprefix("/").partition("/")[0]
        name, _, port = host.partition(":")  # a forwarded port may have another number
        allowed = (
            secrets.compare_digest(given.encode(), secret.encode())
            and name in _HOST_NAMES
            and (port or "80").isdecimal()
            and headers.get("origin") in (None, f"http://{host}")
        )
        refusal = PlainTextResponse("Use the whole address that `authorless open` printed.", 403)
        await (app if allowed else refusal)(scope, receive, send_marked)

    return guard


class _Undo(msgspec.Struct):
    number: int


def _json(value: Any) -> Response:
    return Response(as_json(value), media_type="application/json")


def _choices(request: Request) -> Choices:
    choices = request.query_params
    lists = {name: choices.getlist(name) for name in ("where", "control")}
    return msgspec.convert({**choices, **lists}, Choices, strict=False)


def _refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 500 if isinstance(error, OSError) else 400)


class _Endpoints:
    """Starlette runs each in a thread, so a slow answer keeps no other waiting."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._answers: Answers | None = None

    def _current(self) -> Answers:
        model, answers = self._session.run.model, self._answers
        if answers is None or answers.model is not model:
            answers = self._answers = Answers(model, self._session.index)
        return answers

    def page(self, _: Request) -> Response:
        return HTMLResponse(served_html())

    def state(self, _: Request) -> Response:
        return _json(self._session.state())

    def contents(self, _: Request) -> Response:
        shown = self._session.shown()
        facts = shown.contents.facts | {"folder": self._session.where}
        return _json({"facts": facts, "tables": packed(shown.contents.tables), "revision": shown.revision})

    def answer(self, name: str) -> Callable[[Request], Response]:
        return lambda request: _json(getattr(self._current(), name)(_choices(request)))

    def export(self, name: str) -> Callable[[Request], Response]:
        def table(request: Request) -> Response:
            with scratch_folder() as folder:
                write_csv(
                    file := Path(folder, "table.csv"), getattr(self._current(), f"{name}_table")(_choices(request))
                )
                saved = {"content-disposition": f'attachment; filename="{name}.csv"'}
                return Response(file.read_bytes(), headers=saved, media_type="text/csv")

        return table

    def _do(self, step: Step) -> dict[str, Any]:
        entry = self._session.run.do(step)
        return {"number": entry.number, "text": self._session.run.describe(entry.step)}

    def _undo(self, undo: _Undo) -> dict[str, Any]:
        run = self._session.run
        texts = {entry.number: run.describe(entry.step) for entry in run.journal.entries}
        run.undo(undo.number)
        return {"text": texts.get(undo.number)}

    def change(self, kind: Any, apply: Callable[[Any], dict[str, Any]]) -> Callable[[Request], Any]:
        async def changed(request: Request) -> Response:
            body = b""
            async for part in request.stream():
                if len(body := body + part) > LONGEST_BODY:
                    raise UserError("That is too long. A name or note may have up to a million characters.")
            done = await run_in_threadpool(apply, msgspec.json.decode(body, type=kind))
            return _json(await run_in_threadpool(self._session.state) | {"done": done})

        return changed

    def routes(self) -> list[Route]:
        return [
            Route("/", self.page),
            Route("/state", self.state),
            Route("/contents", self.contents),
            Route("/steps", self.change(Step, self._do), methods=["POST"]),
            Route("/undo", self.change(_Undo, self._undo), methods=["POST"]),
            *(Route(f"/{name}", self.answer(name)) for name in _QUESTIONS),
            *(Route(f"/{name}.csv", self.export(name)) for name in _EXPORTS),
        ]


class Workbench:
    """A running workbench. It serves from a thread of its own, until it is closed or Python ends.

    Attributes:
        url: its whole address, secret included.
    """

    def __init__(self, session: Session, port: int) -> None:
        self._session, secret = session, secrets.token_urlsafe(24)
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            raise UserError(
                f"--port {port} cannot be used: {error.strerror}. Leave it out to get a free one."
            ) from None
        app = Starlette(
            routes=[Mount(f"/{secret}", routes=_Endpoints(session).routes())],
            exception_handlers=dict.fromkeys((UserError, msgspec.MsgspecError, OSError), _refusal),
        )
        # Without a configuration of its own, uvicorn leaves the program's logging alone, and logs no secret.
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False}
        config = uvicorn.Config(guarded(app, secret), lifespan="off", ws="none", proxy_headers=False, **quiet)
        self.url = f"http://{HOST}:{listener.getsockname()[1]}/{secret}/"
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        self._session.start()

    @property
    def model(self) -> Model:
        """The model with every change made so far."""
        return self._session.run.model

    @property
    def tables_are_stale(self) -> bool:
        """Whether the run's tables have yet to follow the latest change."""
        return self._session.run.tables_are_stale

    def wait(self) -> None:
        """Serve until Ctrl-C, or until another thread closes the workbench."""
        while self._thread.is_alive():
            self._thread.join(0.2)  # on Windows, a wait without end would not hear Ctrl-C

    def close(self) -> None:
        """Stop serving, and bring the run's tables up to date."""
        self._server.should_exit = True
        self._thread.join()
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workbench at {self.url}>"

    def _repr_html_(self) -> str:
        return str(Markup('<a href="{0}" target="_blank" rel="noreferrer">Open the workbench</a>').format(self.url))

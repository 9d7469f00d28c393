"""Serving the notebooks on this machine: as pages to read, or as copies to edit."""

import asyncio
import errno
import gc
import os
import shutil
import socket
import sys
from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

import uvicorn
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from kdump_etl.errors import KdumpError
from kdump_etl.lake.address import absolute
from kdump_etl.output.dashboard import HOME, NOTEBOOKS, PAGES
from kdump_etl.output.dashboard.address import Address
from kdump_etl.output.dashboard.frame import CONTENT_POLICY, Page, Site, opening
from kdump_etl.output.dashboard.runners import Runners
from kdump_etl.output.dashboard.tables import Download
from kdump_etl.output.escaping import page_text

HOST = "127.0.0.1"
USUAL_PORT = 2718
#: After this long, the reader is told that a page is being made.
_PATIENCE_S = 2
_PAGE_HEADERS = {"Content-Security-Policy": CONTENT_POLICY, "Referrer-Policy": "same-origin"}


def listen(port: int | None) -> socket.socket:
    """A listening socket: on `port`, else on the usual one, else on any."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(0)
        cause = os.strerror(error.errno or 0)
        raise KdumpError(f"cannot listen on {HOST}:{port or USUAL_PORT}: {cause}; choose another --port") from None


def serve(lake: str, listener: socket.socket, folder: Path | None = None) -> NoReturn:
    """Answer on the socket until Ctrl-C. `folder` holds the user's own notebooks."""
    _prepare_environment(lake)
    config = uvicorn.Config(application(Site(folder)), log_level="warning", timeout_graceful_shutdown=2)
    gc.freeze()  # So that the collection after each page need not look at the modules.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    os._exit(0)  # Python would wait for a thread whose query is still running. None holds unsaved work.


def application(site: Site) -> Starlette:
    runners = Runners()

    async def page(request: Request) -> Response:
        address = Address.parsed(request.path_params.get("page", HOME).strip("/") or HOME, request.url.query)
        is_saved = "save" in address.params
        show = partial(
            site.page, address.changed({"save": None}), is_foreign=_is_foreign(request.headers), is_saved=is_saved
        )
        coming = asyncio.create_task(run_in_threadpool(runners.call, show))
        # A download and a script wait, since they need the true headers and status.
        if request.headers.get("sec-fetch-dest") == "document" and not is_saved and "csv" not in address.params:
            await asyncio.wait([coming], timeout=_PATIENCE_S)
            if not coming.done():
                return StreamingResponse(_in_two_parts(coming), headers=_PAGE_HEADERS, media_type="text/html")
        try:
            shown = await coming
        except Download as file:
            return Response(file.text, headers=_attachment(file.name), media_type="text/csv")
        if is_saved:
            html = opening(shown.title, saved_from=str(request.base_url)) + shown.content
            return HTMLResponse(html, headers=_attachment(f"kdump-{address.page}.html"))
        return HTMLResponse(opening(shown.title) + shown.content, shown.status, _PAGE_HEADERS)

    async def alive(_: Request) -> Response:
        return PlainTextResponse("alive")

    return Starlette(
        routes=[Route("/alive", alive), Route("/{page:path}", page)],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]), Middleware(_own_pages_only)],
    )


async def _in_two_parts(coming: Awaitable[Page]) -> AsyncIterator[str]:
    """A browser shows the first part while it waits for the second. It takes a title from anywhere."""
    yield opening()
    shown = await coming
    yield Markup("<title>{}</title>").format(page_text(shown.title))
    yield shown.content


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename={quote(name)}"}


def _is_foreign(headers: Headers) -> bool:
    """The browser says that another site, or another port of this machine, began the request."""
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin")


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """Another site may link to a page. It may not fetch one, or load it as an image or a frame."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        has_other_origin = "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
        if has_other_origin or (_is_foreign(headers) and headers.get("sec-fetch-dest") != "document"):
            await PlainTextResponse("The dashboard answers only its own pages.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def copy_notebooks(folder: Path) -> None:
    """Put the notebooks in a folder. One that is already there is the user's, and stays as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in PAGES:
        if not (copy := folder / f"{name}.py").exists():
            shutil.copyfile(NOTEBOOKS / copy.name, copy)


def edit(lake: str, folder: Path, port: int, *, browser: bool) -> NoReturn:
    """Become marimo's editor on a folder of notebooks."""
    _prepare_environment(lake)
    flags = ["--host", HOST, "--port", str(port), *([] if browser else ["--headless"])]
    os.execv(sys.executable, [sys.executable, "-m", "marimo", "edit", *flags, str(folder.resolve())])


def _prepare_environment(lake: str) -> None:
    os.environ["KDUMP_LAKE"] = absolute(lake)
    os.environ.setdefault("MARIMO_SERVER_SKIP_UPDATE_CHECK", "1")
    os.environ.setdefault("MARIMO_DISPLAY_THEME", "system")  # The colours of the pages follow the system's.
    os.environ.setdefault("DO_NOT_TRACK", "1")

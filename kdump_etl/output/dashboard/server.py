"""Serving the notebooks on this machine: as pages to read, or as copies to edit."""

import errno
import os
import shutil
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import marimo
import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from kdump_etl.errors import KdumpError
from kdump_etl.lake.address import absolute
from kdump_etl.output.dashboard import NOTEBOOKS, PAGES, page_path

HOST = "127.0.0.1"
USUAL_PORT = 2718


def listen(port: int | None) -> socket.socket:
    """A listening socket: on `port`, else on the usual one, else on any."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(0)
        cause = os.strerror(error.errno or 0)
        raise KdumpError(f"cannot listen on {HOST}:{port or USUAL_PORT}: {cause}; choose another --port") from None


def serve(lake: str, listener: socket.socket) -> NoReturn:
    """Answer on the socket until Ctrl-C."""
    _prepare_environment(lake)
    # With assets at the root, a browser loads them once for all pages.
    pages = marimo.create_asgi_app(quiet=True, asset_url="")
    for name in PAGES:
        pages = pages.with_app(path=page_path(name).rstrip("/"), root=str(NOTEBOOKS / f"{name}.py"))
    app = TrustedHostMiddleware(_own_pages_only(pages.build()), allowed_hosts=[HOST, "localhost"])
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
    os._exit(0)  # Each open page has a thread that never ends, and Python would wait for it. None holds unsaved work.


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """marimo's app answers every origin, so any site open in the browser could query the lake through it."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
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
    os.environ.setdefault("MARIMO_DISPLAY_THEME", "light")  # The pages have one set of colours.
    os.environ.setdefault("DO_NOT_TRACK", "1")

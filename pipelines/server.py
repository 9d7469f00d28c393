"""The Prefect server that a command talks to: the user's own, or else one that lasts as long as the command.

Prefect can start a temporary server by itself, but that one writes to our terminal, takes our Ctrl-C, outlives a killed
command, and is stopped while the last events are still on their way. Run as a module, this file is ours.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from kdump_etl.errors import KdumpError

_START_S = 300


def may_have_own_server() -> bool:
    """False if no place where Prefect reads its settings names a server. Asking Prefect itself takes a second."""
    if any(name.upper() in ("PREFECT_API_URL", "PREFECT_PROFILES_PATH") and os.environ[name] for name in os.environ):
        return True
    profiles = Path(os.environ.get("PREFECT_HOME") or "~/.prefect", "profiles.toml").expanduser()
    for path, sign in (
        (profiles, b"api_url"),
        (Path(".env"), b"prefect_"),
        (Path("prefect.toml"), b""),
        (Path("pyproject.toml"), b"tool.prefect"),
    ):
        if path.is_file() and sign in path.read_bytes().lower():
            return True
    return False


def own_server() -> str | None:
    """The address of the user's server, from the environment or a Prefect profile, once it has answered."""
    from prefect.settings import get_current_settings

    url = get_current_settings().api.url
    if url:
        from prefect.client.orchestration import get_client

        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise KdumpError(f"the Prefect server at {url} (PREFECT_API_URL) does not answer: {error}")
    return url


@contextmanager
def some_server() -> Iterator[Callable[[], None]]:
    """Gives a function that waits until flows can run, so that the caller can do its imports meanwhile."""
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    with ExitStack() as stack:
        if own_server():
            stack.callback(_deliver)
            yield lambda: None
            return
        home = get_current_settings().home
        # Two servers that start at once would both build the database.
        starting = stack.enter_context(ExitStack())
        starting.enter_context(FileLock(home / "kdump-start.lock"))
        url, failure = stack.enter_context(_temporary_server())
        for name in ("NO_PROXY", "no_proxy"):
            os.environ[name] = ",".join(
                filter(None, (os.environ.get(name) or os.environ.get(name.upper()), "127.0.0.1"))
            )

        def wait() -> None:
            import httpx

            try:
                httpx.get(f"{url}/health", timeout=_START_S, trust_env=False).raise_for_status()
            except httpx.HTTPError as error:
                raise KdumpError(f"Prefect's temporary server did not start in {home}: {failure() or error}") from None
            starting.close()
            stack.enter_context(temporary_settings({PREFECT_API_URL: url}))
            stack.callback(_deliver)

        yield wait


@contextmanager
def _temporary_server() -> Iterator[tuple[str, Callable[[], str]]]:
    """Its address, and a function that gives its last words."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # We bind the port, so nobody else can take it, and a request simply waits until the server accepts it.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                env={**os.environ, "PREFECT_UI_ENABLED": "0", "PREFECT_API_BLOCKS_REGISTER_ON_START": "0"},
            )

        def last_words() -> str:
            log.seek(0)
            return " ".join(log.read().strip().splitlines()[-3:])

        with process:
            try:
                yield url, last_words
                process.terminate()
                process.wait(5)
            except subprocess.TimeoutExpired:
                pass
            finally:
                process.kill()


def _deliver() -> None:
    """Wait for Prefect's background threads to send their logs and events. At exit they would be cancelled, noisily."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):
        worker.drain_all(timeout=30)


def _serve(descriptor: int) -> None:
    def exit_with_parent() -> None:
        os.read(0, 1)  # Returns when the parent's end of the pipe closes, however the parent ended.
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))

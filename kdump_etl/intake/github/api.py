"""GitHub's REST interface: pages, redirects, rate limits and broken connections."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, TypeVar

import httpx

from kdump_etl import __version__
from kdump_etl.errors import KdumpError

T = TypeVar("T")
_RETRY_PAUSES_S = (0.5, 2, 5)
_MOST_LIMIT_WAITS = 6
_MOST_REDIRECTS = 5
_PERMISSION = "GITHUB_TOKEN must be a token that may read this repository's Actions"


class GoneError(KdumpError):
    """Expired, deleted, or never there."""


class RefusedError(KdumpError):
    """No other request would fare better."""


class _PassingError(KdumpError):
    pass


class GitHub:
    def __init__(self, repository: str, say: Callable[[str], None]) -> None:
        self._say = say
        self._token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        server = (os.environ.get("GITHUB_API_URL") or "https://api.github.com").strip().rstrip("/")
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", server, re.ASCII):
            raise KdumpError("GITHUB_API_URL must be an address such as https://github.example.com/api/v3")
        if not re.fullmatch(r"[!-~]*", self._token):
            raise KdumpError("GITHUB_TOKEN holds a character that is not allowed in a token; copy it again")
        self._base = httpx.URL(f"{server}/repos/{repository}/actions/")
        self._http = httpx.Client(
            headers={"User-Agent": f"kdump-etl/{__version__}"}, timeout=httpx.Timeout(30, connect=10)
        )

    def close(self) -> None:
        self._http.close()

    def pages(self, path: str, field: str, **query: str) -> Iterator[list[dict[str, Any]]]:
        url: httpx.URL | None = self._base.join(path).copy_merge_params({**query, "per_page": 100})
        while url:
            items, url = self._retrying(lambda url=url: self._page(url, field))  # type: ignore[misc]
            yield items

    def _page(self, url: httpx.URL, field: str) -> tuple[list[dict[str, Any]], httpx.URL | None]:
        for _ in range(_MOST_REDIRECTS):
            with closing(self._ask(url)) as reply:
                if reply.has_redirect_location:  # The repository was renamed.
                    url = url.join(reply.headers["location"])
                    continue
                reply.read()
            try:
                return reply.json()[field], url.join(reply.links["next"]["url"]) if "next" in reply.links else None
            except (ValueError, KeyError, TypeError):
                break
        raise RefusedError(f"{self._base.host} does not answer like GitHub's API; check GITHUB_API_URL")

    def download(self, path: str, file: Path, *, resumes: bool) -> None:
        """With `resumes`, what the file holds already is the beginning of the content."""
        self._retrying(lambda: self._download(self._base.join(path), file, resumes))

    def _download(self, url: httpx.URL, file: Path, resumes: bool) -> None:
        held = file.stat().st_size if resumes and file.exists() else 0
        reply = self._ask(url)
        if reply.has_redirect_location:
            reply.close()
            # That address is signed, and its host refuses a token.
            headers = {"Range": f"bytes={held}-", "Accept-Encoding": "identity"} if held else {}
            request = self._http.build_request("GET", url.join(reply.headers["location"]), headers=headers)
            reply = self._http.send(request, stream=True, follow_redirects=True)
        with closing(reply):
            if reply.status_code in (404, 410):
                raise GoneError("it has expired")
            if not reply.is_success:
                if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                    file.unlink()
                raise _PassingError(f"its download host answers {reply.status_code}")  # The address lasts a minute.
            with file.open("ab" if reply.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as content:
                content.writelines(reply.iter_bytes())

    def _retrying(self, action: Callable[[], T]) -> T:
        for pause_s in (*_RETRY_PAUSES_S, None):
            try:
                return action()
            except (httpx.RequestError, _PassingError) as error:
                if pause_s is None:
                    cause = (
                        error if isinstance(error, _PassingError) else f"the connection failed ({type(error).__name__})"
                    )
                    raise KdumpError(f"asking {self._base.host}: {cause}") from None
                time.sleep(pause_s)
        raise AssertionError

    def _ask(self, url: httpx.URL) -> httpx.Response:
        """A success or a redirect, with its body unread."""
        if (url.scheme, url.netloc) != (self._base.scheme, self._base.netloc):
            raise RefusedError(
                f"{self._base.host} points to {url.host}, and kdump does not send the token to another host; check "
                "GITHUB_API_URL"
            )
        headers = {"Accept": "application/vnd.github+json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        for count in range(_MOST_LIMIT_WAITS):
            reply = self._http.send(self._http.build_request("GET", url, headers=headers), stream=True)
            if reply.is_success or reply.has_redirect_location:
                return reply
            with closing(reply):
                reply.read()
            if (wait_s := _limit_wait_s(reply, count)) is None:
                raise _refusal(reply)
            self._say(f"GitHub's rate limit is reached; waiting {wait_s:.0f} s")
            time.sleep(wait_s)
        raise RefusedError(
            "GitHub's rate limit is still reached; run the command again later, and it will continue from here"
        )


def _limit_wait_s(reply: httpx.Response, earlier_waits: int) -> float | None:
    headers = reply.headers
    if reply.status_code not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return max(int(headers["x-ratelimit-reset"]) - now, 0) + 1
    return 60 * 2**earlier_waits if reply.status_code == 429 or "secondary rate" in reply.text.lower() else None


def _refusal(reply: httpx.Response) -> KdumpError:
    if reply.status_code == httpx.codes.GONE:
        return GoneError("it has expired")
    if reply.status_code == httpx.codes.NOT_FOUND:
        return GoneError("GitHub does not have it")
    said = f"GitHub answers {reply.status_code} {reply.reason_phrase}"
    if reply.status_code in (401, 403):
        return RefusedError(f"{said}: {_PERMISSION}")
    return _PassingError(said) if reply.is_server_error else KdumpError(said)

"""A lake in an S3-compatible bucket, with a cache on this machine. It uses only GET, PUT, DELETE and listings."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import xxhash
from obstore.exceptions import BaseError
from obstore.store import S3Store

from kdump_etl.lake import bucket_access
from kdump_etl.lake.address import BucketAddress
from kdump_etl.lake.disk import draft_of, share
from kdump_etl.lake.store import Entry, R, Store, StoreError, T

_REQUESTS_AT_ONCE = 48
_CHUNK_BYTES = 1 << 20
#: How long the server may be silent. While a file goes up, it is silent until the end of each part.
_SILENCE_S, _UPLOAD_SILENCE_S = 15, 300
_RETRY_FOR_S = 20
_PAGE_KEYS = 1000
_CREDENTIALS = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_HOST_STYLE = "if it wants the bucket in the host name, set AWS_VIRTUAL_HOSTED_STYLE_REQUEST=true"
_ADVICE = {
    "InvalidAccessKeyId": f"the credentials are wrong; {_CREDENTIALS}",
    "SignatureDoesNotMatch": f"the credentials are wrong; {_CREDENTIALS}",
    "ExpiredToken": "the credentials have expired",
    "AccessDenied": f"access is denied; {_CREDENTIALS}, and that they may list, read, write and delete here",
    "NoSuchBucket": f"the bucket does not exist; create it, or {_HOST_STYLE}",
    "SecondLevelDomainForbidden": _HOST_STYLE,
    "AuthorizationHeaderMalformed": "check AWS_REGION",
    "RequestTimeTooSkewed": "this machine's clock is wrong",
}


class BucketStore(Store):
    """It holds no credentials, so it can be logged, and sent to a worker that has its own."""

    is_remote = True

    def __init__(self, address: BucketAddress) -> None:
        self.name, self._address = str(address), address
        self._endpoint = bucket_access.endpoint(address.bucket)
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        cache = Path(os.environ.get("KDUMP_CACHE") or Path(home, "kdump")).expanduser().absolute()
        self.folder = cache / f"{address.bucket}-{xxhash.xxh3_64_hexdigest(f'{self._endpoint} {address}'.encode())}"

    def holds_any(self, prefix: str) -> bool:
        with self._asking("list") as client:
            return bool(next(iter(client.list(prefix, chunk_size=1)), None))

    def list_under(self, prefix: str) -> dict[str, Entry]:
        """The client takes a page with no continuation token for the last, so we ask what follows the last key."""
        with self._asking("list") as client:
            unlisted = None
            while found := {item["path"]: item for item in client.list(prefix).collect()}:
                after = client.list(prefix, offset=max(found), chunk_size=1)
                following = [item["path"] for item in next(iter(after), [])]
                if following and following[0] <= max(found) and len(found) % _PAGE_KEYS == 0:
                    raise self._cut(prefix)  # The server cannot be asked, and this is a whole number of pages.
                if not following or following[0] <= max(found):
                    break
                if following[0] == unlisted:
                    raise self._cut(prefix)  # It was there before this listing, and after.
                unlisted = following[0]  # Cut off, or written this moment: a second listing tells.
        return {
            name: Entry(item["size"], item["last_modified"].timestamp(), item["e_tag"] or "")
            for name, item in found.items()
        }

    def _cut(self, prefix: str) -> StoreError:
        return StoreError(
            f"{self.name}: the server's listing of {prefix}/ may be cut, because it gave no continuation token; kdump "
            "stops, since it may see only a part of the lake"
        )

    def read(self, name: str) -> bytes | None:
        chunks: list[bytes] = []
        return b"".join(chunks) if self._stream(name, chunks.append) else None

    def digest(self, name: str) -> str | None:
        digest = xxhash.xxh3_128()
        return digest.hexdigest() if self._stream(name, digest.update) else None

    def download(self, name: str, path: Path) -> bool:
        with path.open("wb") as file:
            exists = self._stream(name, file.write)
        if not exists:
            path.unlink()
        return exists

    def fetch(self, name: str) -> None:
        path = self.folder / name
        draft = draft_of(path)
        try:
            if self.download(name, draft):
                share(draft)
                draft.replace(path)
            else:
                path.unlink(missing_ok=True)
        finally:
            draft.unlink(missing_ok=True)

    def _stream(self, name: str, take: Callable[[Any], object]) -> bool:
        try:
            with self._asking("read") as client:
                for chunk in client.get(name).stream(_CHUNK_BYTES):
                    take(memoryview(chunk))
        except _NoSuchKeyError:
            return False
        return True

    def write(self, name: str, content: bytes) -> None:
        self._put(name, content, len(content))

    def put(self, files: Mapping[str, Path]) -> None:
        # Each large file goes up in several parts at once, and holds them in memory.
        large = {name for name, path in files.items() if path.stat().st_size > _CHUNK_BYTES}
        self.each(lambda name: self.write(name, files[name].read_bytes()), files.keys() - large)
        for name in large:
            self._put(name, files[name], files[name].stat().st_size)

    def _put(self, name: str, content: bytes | Path, size_bytes: int) -> None:
        with self._asking("write", _UPLOAD_SILENCE_S if size_bytes > _CHUNK_BYTES else _SILENCE_S) as client:
            client.put(name, content, chunk_size=16 << 20, max_concurrency=4)

    def delete(self, name: str) -> None:
        try:
            with self._asking("delete") as client:
                client.delete(name)
        except _NoSuchKeyError:
            pass
        (self.folder / name).unlink(missing_ok=True)

    def each(self, action: Callable[[T], R], items: Iterable[T]) -> list[R]:
        pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        try:
            return list(pool.map(action, items))
        finally:
            pool.shutdown(cancel_futures=True)

    @contextmanager
    def _asking(self, verb: str, silence_s: int = _SILENCE_S) -> Iterator[S3Store]:
        settings = {
            **bucket_access.credentials(),
            "endpoint": self._endpoint,
            "aws_endpoint_url_s3": self._endpoint,
            "region": bucket_access.region(),
            "virtual_hosted_style_request": str(bucket_access.is_virtual_hosted()).lower(),
            "disable_bulk_delete": "true",  # OSS lacks it.
        }
        try:
            yield _client(self._address, tuple(settings.items()), silence_s)
        except (BaseError, FileNotFoundError) as error:
            raise self._explained(verb, error) from None

    def _explained(self, verb: str, error: Exception) -> StoreError:
        """The server's reply can quote the request with its key and token, so only its code is passed on."""
        text = str(error)
        code, status = re.search(r"<Code>(\w+)</Code>", text), re.search(r"status code: (\d{3}[A-Za-z ]*)", text)
        if isinstance(error, FileNotFoundError) and verb in ("read", "delete") and "NoSuchBucket" not in text:
            return _NoSuchKeyError()
        if code:
            cause = f"{_ADVICE.get(code[1], 'the server refuses')} ({code[1]})"
        elif status:
            meaning = _ADVICE.get({"403": "AccessDenied", "404": "NoSuchBucket"}.get(status[1][:3], ""))
            cause = f"the server answers {status[1].strip()}" + (f": probably {meaning}" if meaning else "")
        elif "redirect" in text.lower():
            cause = "the server redirects to another address; check AWS_REGION and AWS_ENDPOINT_URL"
        elif "certificate" in text.lower():
            cause = "its certificate is not trusted; set AWS_CA_BUNDLE to the file of your certificate authority"
        elif "HTTP error" in text:
            cause = "the server cannot be reached, or closed the connection; check AWS_ENDPOINT_URL"
        else:
            cause = "the reply is not from an S3 server, or an AWS_* variable is wrong; check AWS_ENDPOINT_URL"
        return StoreError(f"cannot {verb} {self.name} at {self._endpoint}: {cause}")


class _NoSuchKeyError(StoreError):
    pass


@lru_cache(16)
def _client(address: BucketAddress, settings: tuple[tuple[str, str], ...], silence_s: int) -> S3Store:
    for name in [name for name, value in os.environ.items() if name.startswith("AWS_") and not value.strip()]:
        os.environ.pop(name, None)  # CI sets an unknown secret to nothing, and the client would send that.
    config: Any = dict(settings)
    options: Any = {
        "allow_http": config["endpoint"].startswith("http://"),
        "read_timeout": timedelta(seconds=silence_s),
        "timeout": timedelta(days=1),
    }
    if authority := os.environ.get("AWS_CA_BUNDLE"):
        try:
            options["root_certificate"] = Path(authority).read_bytes()
        except OSError as error:
            raise StoreError(f"AWS_CA_BUNDLE: cannot read {authority}: {error.strerror}") from None
    retries: Any = {
        "max_retries": 12,
        "retry_timeout": timedelta(seconds=_RETRY_FOR_S + silence_s - _SILENCE_S),
        "backoff": {"init_backoff": timedelta(seconds=0.1), "max_backoff": timedelta(seconds=4), "base": 2},
    }
    return S3Store(
        address.bucket, prefix=address.prefix or None, config=config, client_options=options, retry_config=retries
    )

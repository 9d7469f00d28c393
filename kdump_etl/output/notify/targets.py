"""Where a message goes. An Apprise URL is a secret, so nothing here prints or stores one."""

import hashlib
import json
import logging
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from kdump_etl.errors import KdumpError
from kdump_etl.output.notify.message import Message, inert

#: What a service's request holds beside our text.
_ENVELOPE_BYTES = 400
#: Their limit is on the request, in which Apprise writes a Chinese character as six bytes.
_LIMITS_THE_REQUEST = ("NotifyDingTalk", "NotifyFeishu", "NotifyLark")
_BLOCK_NAME = r"[a-z0-9-]+/[a-z0-9-]+"
_BETWEEN_ADDRESSES = re.compile(rf"[\s,]+(?=[\w+.-]+://|{_BLOCK_NAME}(?:[\s,]|$))|\s*\n\s*")


class Target(ABC):
    #: Safe to print.
    name: str

    def __init__(self, address: str) -> None:
        self._address = address

    @cached_property
    def key(self) -> str:
        """Tells targets apart in the lake. The hash is slow, so that it does not help to guess a password."""
        return hashlib.pbkdf2_hmac("sha256", self._address.encode(errors="replace"), b"kdump-notify", 100_000).hex()[
            :16
        ]

    @abstractmethod
    def send(self, message: Message) -> None:
        """Raises `KdumpError` unless the service took it."""


def addresses_in(given: str | Sequence[str] | None) -> list[str]:
    """Several can stand in one text, with spaces or commas between. A comma inside a URL is part of it."""
    texts = [given] if isinstance(given, str) else given or []
    parts = (part for text in texts for part in _BETWEEN_ADDRESSES.split(text.strip()))
    return list(dict.fromkeys(filter(None, parts)))


def is_block_name(address: str) -> bool:
    return bool(re.fullmatch(_BLOCK_NAME, address))


class AppriseTarget(Target):
    def __init__(self, url: str) -> None:
        import apprise

        super().__init__(url)
        self._client = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
        with _quiet():
            service = apprise.Apprise.instantiate(url, asset=self._client.asset)
        if service is None or not self._client.add(service):
            scheme = re.match(r"[A-Za-z0-9]{1,20}://", url)
            raise KdumpError(
                f"--notify: {f'the {scheme[0]} address' if scheme else 'that'} is not a URL that Apprise can use; "
                "write it like feishu://TOKEN, dingtalk://TOKEN, wecombot://KEY or json://HOST/PATH"
            )
        self._service: Any = service
        self.name = str(service.service_name)

    def send(self, message: Message) -> None:
        body = message.body(lambda text: self._size_bytes(f"{message.title}\r\n{text}") <= self._service.body_maxlen)
        with _quiet(), _replies_to(self._service) as replies:
            was_sent = bool(self._client.notify(body, message.title, "failure", body_format="text"))
        said = _content(replies[-1]) if replies else {}
        # DingTalk and WeCom refuse with an `errcode` under HTTP 200, which Apprise takes for success.
        if was_sent and said.get("errcode") in (None, 0, "0"):
            return
        if code := said.get("errcode") or said.get("code"):
            cause = f"it answers {code}, {said.get('errmsg') or said.get('msg') or 'with no reason'}"
        else:
            cause = (
                f"the service refused it, with HTTP {replies[-1].status_code}"
                if replies
                else "the service cannot be reached, or refused it"
            )
        raise KdumpError(f"the notification by {self.name} was not delivered: {self._without_secrets(cause)}")

    def _size_bytes(self, text: str) -> int:
        if type(self._service).__name__ in _LIMITS_THE_REQUEST:
            return len(json.dumps(text)) + _ENVELOPE_BYTES
        return len(text.encode())

    def _without_secrets(self, text: str) -> str:
        for secret in sorted(re.findall(r"[^/:@?&=]{6,}", self._address.partition("://")[2]), key=len, reverse=True):
            text = text.replace(secret, "…")
        return inert(text)


def _content(reply: Any) -> dict[str, Any]:
    try:
        content = json.loads(reply.content)
    except (ValueError, TypeError):
        return {}
    return content if isinstance(content, dict) else {}


@contextmanager
def _replies_to(service: Any) -> Iterator[list[Any]]:
    """Apprise hands back no reply, so the `requests` of the service's module is watched meanwhile."""
    module: Any = sys.modules[type(service).__module__]
    requests, replies = getattr(module, "requests", None), []

    class Watched:
        def __getattr__(self, name: str) -> Any:
            found = getattr(requests, name)

            def call(*args: Any, **kwargs: Any) -> Any:
                replies.append(found(*args, **kwargs))
                return replies[-1]

            return call if name in ("post", "put", "request") else found

    if requests:
        module.requests = Watched()
    try:
        yield replies
    finally:
        if requests:
            module.requests = requests


@contextmanager
def _quiet() -> Iterator[None]:
    """Apprise's log can quote the URL."""
    logger = logging.getLogger("apprise")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled

"""`--notify`: each address is an Apprise URL, or the name of a Prefect block."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import Layout
from kdump_etl.output.notify.delivery import deliver
from kdump_etl.output.notify.message import Message
from kdump_etl.output.notify.news import News
from kdump_etl.output.notify.targets import AppriseTarget, Target, addresses_in, is_block_name

VARIABLE = "KDUMP_NOTIFY"


class NotDeliveredError(KdumpError):
    """All else was done."""


class _BlockTarget(Target):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = f"the block {name}"

    def send(self, message: Message) -> None:
        from prefect.blocks.core import Block

        try:
            block: Any = Block.load(self._address)
            with block.raise_on_failure():
                block.notify(message.body(), subject=message.title)
        except Exception as error:  # Each kind of block has its own, and the text can hold the webhook's secret.
            cause = "there is no such block" if isinstance(error, ValueError | KeyError) else type(error).__name__
            raise KdumpError(f"the notification by {self.name} was not delivered: {cause}") from None


def _addresses(given: str | Sequence[str] | None) -> list[str]:
    return addresses_in(given or os.environ.get(VARIABLE))


def names_a_block(given: str | None) -> bool:
    return any(map(is_block_name, _addresses(given)))


def notify_all(layout: Layout, news: Iterable[News], given: str | Sequence[str] | None) -> list[str]:
    """Tell those given, or else those in `$KDUMP_NOTIFY`. Returns what went wrong; a wrong URL does on any night."""
    targets: list[Target] = []
    errors = []
    for address in _addresses(given):
        try:
            targets.append(_BlockTarget(address) if is_block_name(address) else AppriseTarget(address))
        except KdumpError as error:
            errors.append(str(error))
    return errors + (deliver(layout, list(news), targets) if targets else [])

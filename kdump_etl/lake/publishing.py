"""Making a run's new manifest the current one, if nobody else did so since it was read.

In a folder the writer holds the run's lock, and renames. A bucket has no lock and no rename, and some refuse a
conditional PUT. There a writer takes a numbered ticket, and readers take the record with the highest number:

1. Write `N-id.ticket`, with N above every number listed.
2. List again, and read the newest record. If that is not the one we began from, we were overtaken.
3. Write `N-id.json`.
4. List again. If no higher number has appeared, the commit stands: whoever takes one later reads ours in step 2.
   Otherwise go back to step 1, where our commit may turn out to be in the newest record's history.

This is single-register Paxos with the listing as the one acceptor. No name is written twice and nothing expires, so a
writer that is killed or stalls at any step neither blocks the others nor undoes their commits.
A record below a higher ticket can still be replaced, so a loader that relies on one publishes it again.
"""

import random
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from uuid import uuid4

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import MANIFESTS, Layout
from kdump_etl.lake.manifest import Head, Manifest, newest_records, plain_record, read_record
from kdump_etl.lake.store import StoreError

_TICKET = re.compile(r".*/((\d+)-\w+)\.(?:ticket|json)")
_HISTORY_LENGTH = 100
_MOST_TRIES = 200
_LISTING_LAG_S = 30


class OvertakenError(KdumpError):
    """Another machine changed the run. The change must be worked out again from what that one committed."""

    def __init__(self) -> None:
        super().__init__("other machines keep changing this run; try again")


def tries() -> Iterator[int]:
    """Ever longer random pauses, so that rivals draw apart."""
    for count in range(_MOST_TRIES):
        yield count
        time.sleep(random.uniform(0, min(0.05 * 2**count, 3)))
    raise OvertakenError


def publish(layout: Layout, key: str, base: Head, manifest: Manifest | None, *, sweep: str) -> Head:
    """Raises `OvertakenError` unless the run is still as in `base`."""
    if not layout.store.is_remote and base.record in ("", plain_record(key)):
        head = Head(plain_record(key), manifest)
        layout.store.write(head.record, head.encoded())
        return head
    ours = Head("", manifest, None, (*base.history, uuid4().hex[:16])[-_HISTORY_LENGTH:], sweep)
    folder = f"{MANIFESTS}/{key}"
    for count in tries():
        taken = _tickets(layout, folder)
        newest = newest_records(found[0] for found in taken).get(key, base.record)
        if not count and newest != base.record and (read_record(layout, newest) or base).version != base.version:
            raise OvertakenError  # Known without a ticket, which would send a rival back to step 1.
        number = max((int(found[2]) for found in taken), default=0) + 1
        ticket = f"{number:09}-{uuid4().hex[:16]}"
        if (listed := _write_if_highest(layout, folder, ticket, "ticket", b"")) is None:
            continue
        newest = newest_records(listed).get(key, "")
        current = read_record(layout, newest or plain_record(key))
        if newest and not current:
            continue
        current = current or Head()
        if ours.version not in current.history and current.version != base.version:
            raise OvertakenError
        proposed = current if ours.version in current.history else ours
        if (listed := _write_if_highest(layout, folder, ticket, "json", proposed.encoded())) is not None:
            record = f"{folder}/{ticket}.json"
            with suppress(StoreError):  # The commit stands, and readers pass over lower numbers.
                layout.store.each(layout.store.delete, {*listed, current.record} - {record, ""})
            return replace(ours, record=record)
    raise AssertionError("`tries` raises when it ends")


def _tickets(layout: Layout, folder: str) -> list[re.Match[str]]:
    return [found for found in map(_TICKET.fullmatch, layout.store.list_under(folder)) if found]


def _write_if_highest(layout: Layout, folder: str, ticket: str, suffix: str, content: bytes) -> list[str] | None:
    """Write, and return the run's tickets and records, or None if one is higher than ours."""
    name = f"{folder}/{ticket}.{suffix}"
    layout.store.write(name, content)
    deadline = time.monotonic() + _LISTING_LAG_S
    while time.monotonic() < deadline:
        listed = _tickets(layout, folder)
        if any(found[1] > ticket for found in listed):
            return None
        if name in (names := [found[0] for found in listed]):
            return names
        time.sleep(0.2)  # A listing that lacks our own write may lack a rival's.
    raise StoreError(f"{layout}: the server's listing does not show what was written {_LISTING_LAG_S} s ago")

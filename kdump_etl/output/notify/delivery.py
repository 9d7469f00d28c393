"""Sending each target what it has not heard. The lake remembers that, so a runner does not repeat another's news."""

from collections.abc import Sequence
from uuid import uuid4

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import DELIVERED, Layout, run_key
from kdump_etl.output.notify.message import Message, inert
from kdump_etl.output.notify.news import News
from kdump_etl.output.notify.targets import Target
from kdump_etl.wording import counted

_RUNS_IN_TITLE = 2


def deliver(layout: Layout, news: Sequence[News], targets: Sequence[Target]) -> list[str]:
    """Returns what went wrong. A target that refuses stops no other, and is tried again next time."""
    errors = []
    for target in targets:
        try:
            _deliver(layout, news, target)
        except KdumpError as error:
            errors.append(str(error))
    return errors


def _deliver(layout: Layout, news: Sequence[News], target: Target) -> None:
    store = layout.store
    folders = {item.since_run_id: f"{DELIVERED}/{target.key}/{run_key(item.since_run_id)}" for item in news}
    heard = {
        (run_id, mark)
        for run_id, folder in folders.items()
        for record in store.each(store.read, store.list_under(folder))
        for mark in (record or b"").decode(errors="replace").split()
    }
    fresh = [item for item in news if (item.since_run_id, item.mark) not in heard]
    if not fresh:
        return
    run_ids = list(dict.fromkeys(item.run_id for item in fresh))
    texts = [f"[{inert(item.run_id)}] {item.text}" if len(run_ids) > 1 else item.text for item in fresh]
    where = " and ".join(run_ids) if len(run_ids) <= _RUNS_IN_TITLE else counted(len(run_ids), "run")
    target.send(Message(inert(f"kdump: {counted(len(fresh), 'new incident')} in {where[:100]}"), texts))
    try:
        for run_id in {item.since_run_id for item in fresh}:
            marks = "".join(f"{item.mark}\n" for item in fresh if item.since_run_id == run_id)
            store.write(f"{folders[run_id]}/{uuid4().hex}", marks.encode())
    except (OSError, KdumpError) as error:
        raise KdumpError(
            f"the notification by {target.name} was sent, but kdump could not record that, so it will be sent again: "
            f"{error}"
        ) from None

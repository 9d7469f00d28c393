"""One of many options. Each option is a link, so a choice is made by going to another address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import marimo as mo

from kdump_etl.output.dashboard import blocks
from kdump_etl.output.dashboard.address import Address
from kdump_etl.output.dashboard.paging import Search

Value = TypeVar("Value")
MOST_OPTIONS = 400
_FEWEST_TO_SEARCH = 9


@dataclass(frozen=True)
class Option(Generic[Value]):
    value: Value
    label: str
    #: What names it in an address.
    params: Mapping[str, str | None]


@dataclass(frozen=True)
class Choice(Generic[Value]):
    #: None if there are no options, or if the address names one that is not among them.
    value: Value | None
    #: The drop-down, and a notice if the address names something that is not there.
    html: mo.Html


def drop_down(
    name: str,
    title: str,
    options: Sequence[Option[Value]],
    chosen: Option[Value] | None,
    shown: str,
    here: Address,
    resets: Sequence[str] = (),
    *,
    is_served: bool = True,
    anchored: bool = False,
) -> mo.Html:
    """`shown` is the text on it while it is closed. `resets` are the parameters that depend on this choice."""
    search = Search(f"{name}.option", here)
    found = [option for option in options if search.finds(option.label)]
    base = here.on_first_pages().changed(dict.fromkeys((*resets, search.param))) if is_served else Address(here.page)
    entries = [(option.label, base.changed(option.params), option is chosen) for option in found[:MOST_OPTIONS]]
    anchor = f"#choose-{name}" if anchored else ""
    search_box = search if is_served and (search.text or len(options) >= _FEWEST_TO_SEARCH) else None
    return blocks.piece(
        "drop_down", name, title, shown, entries, len(found), len(options), search_box, is_served, anchor
    )

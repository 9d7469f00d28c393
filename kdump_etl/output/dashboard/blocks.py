"""What a notebook's cells put on the page. Whatever plain text they are given stays text."""

from collections.abc import Iterable
from typing import Any, NoReturn

import marimo as mo
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup, escape

from kdump_etl.output.escaping import page_text
from kdump_etl.output.parts.templating import HTML, part

assert HTML.loader
TEMPLATES = HTML.overlay(loader=ChoiceLoader([PackageLoader("kdump_etl.output.dashboard"), HTML.loader]))


def markup(output: Any) -> Markup:
    """Anything that a cell can end in, as HTML."""
    if output is None or isinstance(output, str) or hasattr(output, "__html__"):
        return escape(page_text(output) if type(output) is str else output or "")
    if isinstance(output, list | tuple):
        return Markup("\n").join(map(markup, output))
    return Markup(mo.as_html(output).text)


def piece(name: str, *arguments: Any) -> mo.Html:
    """A macro of `blocks.html.j2`."""
    return mo.Html(str(getattr(TEMPLATES.get_template("blocks.html.j2").module, name)(*arguments)))


def shared(name: str, *arguments: Any, **options: Any) -> mo.Html:
    """A part that the report has too, such as `incidents.incident_list`."""
    return mo.Html(str(part(name, *arguments, **options)))


def stack(*items: Any) -> mo.Html:
    return mo.Html(str(markup(items)))


def row(*items: Any) -> mo.Html:
    """Side by side, as far as the page is wide."""
    return piece("row", markup(items))


def section(title: str, remark: str, *items: Any) -> mo.Html:
    """A heading, and a panel of the items."""
    return piece("section", title, remark, markup(items), True)


def bare_section(title: str, remark: str, *items: Any) -> mo.Html:
    """The same for items that are panels themselves."""
    return piece("section", title, remark, markup(items), False)


def trail(*steps: tuple[str, str | None]) -> mo.Html:
    """Links to the pages that lead to this one. A step with no text is left out."""
    return piece("trail", [step for step in steps if step[0]])


def heading(title: str, outcome: str | None = None) -> mo.Html:
    """What a page is about, and how that case or job ended."""
    return piece("heading", title, outcome)


def buttons(named: Iterable[tuple[str, Any]]) -> mo.Html:
    """Each text that has an address."""
    return piece("buttons", named)


def link(text: str, url: str | None) -> Markup:
    return part("basics.link", url, text)


def note(*items: Any) -> mo.Html:
    """In place of something that there is none of."""
    return piece("note", markup(items))


def notice(*items: Any) -> mo.Html:
    """Something that the reader must not miss."""
    return piece("notice", markup(items))


def code(text: str) -> mo.Html:
    return piece("code", text)


def stop(*items: Any) -> NoReturn:
    """End this cell with the items, and skip the cells that depend on it."""
    raise mo.MarimoStopError(stack(*items))

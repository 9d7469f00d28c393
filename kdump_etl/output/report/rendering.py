"""A report as HTML or Markdown. In both, a value is text unless the template says otherwise."""

import re
from collections.abc import Callable

from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from kdump_etl import __version__
from kdump_etl.output.escaping import markdown_text, page_text
from kdump_etl.output.parts.templating import HTML, stylesheet
from kdump_etl.output.report.document import Report

Renderer = Callable[[Report], str]
_LOADER = ChoiceLoader([PackageLoader("kdump_etl.output.report"), PackageLoader("kdump_etl.output.parts")])
_HTML = HTML.overlay(loader=_LOADER)
_MARKDOWN = HTML.overlay(
    loader=_LOADER,
    autoescape=False,
    finalize=lambda value: value if isinstance(value, Markup) else markdown_text(str(value)),
)


def to_html(report: Report) -> str:
    template = _HTML.get_template("report.html.j2")
    return template.render(report=report, links=report.links, stylesheet=stylesheet(), version=__version__)


def to_markdown(report: Report) -> str:
    return _MARKDOWN.get_template("report.md.j2").render(report=report, links=report.links, fenced=_fenced)


def _fenced(text: str, language: str) -> Markup:
    """A code block whose fence is longer than any in the text."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return Markup(f"{fence}{language}\n{page_text(text).rstrip()}\n{fence}")

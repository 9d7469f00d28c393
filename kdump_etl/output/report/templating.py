"""The two template environments. In both, a value is text unless the template says otherwise."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kdump_etl import __version__
from kdump_etl.answers.gate.verdict import Verdict
from kdump_etl.output.escaping import markdown_text
from kdump_etl.output.gate.incidents import incident_line, links_of, verdict_lines
from kdump_etl.output.report import charts
from kdump_etl.output.report.listing import Listing, listing, listing_of
from kdump_etl.output.report.recording import how_to_record
from kdump_etl.wording import counted


def _environment(**escaping: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("kdump_etl.output.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **escaping,
    )
    environment.globals.update(
        version=__version__,
        frame=charts,
        counted=counted,
        first_rows=listing,
        incident_line=incident_line,
        links_of=links_of,
        incident_table=_incident_table,
        fenced=_fenced,
        how_to_record=how_to_record,
    )
    return environment


def _incident_table(verdict: Verdict) -> Listing:
    lines = verdict_lines(verdict)
    return listing_of(("status", "kind", "where", "incident"), lines, len(lines))


def _fenced(text: str, language: str) -> Markup:
    """A code block whose fence is longer than any in the text."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return Markup(f"{fence}{language}\n{text.rstrip()}\n{fence}")


HTML = _environment(autoescape=True)
MARKDOWN = _environment(finalize=lambda value: value if isinstance(value, Markup) else markdown_text(str(value)))

"""The environment of the HTML templates, in which a value is text unless the template says otherwise."""

from contextlib import suppress
from importlib import resources
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from kdump_etl import __version__
from kdump_etl.output import charts
from kdump_etl.output.escaping import page_text
from kdump_etl.output.gate.incidents import links_of, where_of
from kdump_etl.output.parts.incidents import added_cause, kind_title, size_of, standing_of, status_of
from kdump_etl.output.parts.listing import cell_address, shown_text
from kdump_etl.output.parts.overview import tone_of
from kdump_etl.output.parts.recording import gaps_of
from kdump_etl.wording import counted


class _CompiledTemplates(FileSystemBytecodeCache):
    """In a private temporary folder, since compiling is a tenth of a report's time. A full disk stops nothing."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


HTML = Environment(
    loader=PackageLoader("kdump_etl.output.parts"),
    autoescape=True,
    finalize=lambda value: page_text(value) if type(value) is str else value,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
with suppress(OSError, RuntimeError):  # There may be no such folder.
    HTML.bytecode_cache = _CompiledTemplates(pattern=f"kdump-{__version__}-%s.cache")
HTML.filters.update(thousands="{:,}".format, links_of=links_of)
HTML.globals.update(
    added_cause=added_cause,
    cell_address=cell_address,
    counted=counted,
    kind_title=kind_title,
    gaps_of=gaps_of,
    shown_text=shown_text,
    size_of=size_of,
    standing_of=standing_of,
    status_of=status_of,
    tone_of=tone_of,
    where_of=where_of,
)


def part(name: str, *arguments: Any, **options: Any) -> Markup:
    """The macro `table` of `templates/basics.html.j2` is named `basics.table`."""
    file, macro = name.split(".")
    return Markup(getattr(HTML.get_template(f"{file}.html.j2").module, macro)(*arguments, **options))


def stylesheet() -> Markup:
    """For a page's `<style>`."""
    return Markup((resources.files(__package__) / "templates" / "parts.css").read_text(encoding="utf-8")) + charts.STYLE

"""The verdict on every live series with its evidence, as one file that stands alone."""

from pathlib import Path

from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.output.parts.overview import overview_of
from kdump_etl.output.report.document import Report
from kdump_etl.output.report.rendering import Renderer, to_html, to_markdown

__all__ = ["Report", "renderer_for", "report_on", "write_report"]


def report_on(
    session: Session, run_id: str | None = None, *, baseline: str | None = None, against: str | None = None
) -> Report:
    """On the runs that `kdump check` would judge."""
    return Report(overview_of(session, run_id, baseline=baseline, against=against))


def write_report(report: Report, path: Path) -> None:
    """A file that already says the same is left alone, so that a pass with nothing to load changes nothing."""
    content = renderer_for(path)(report).encode()
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def renderer_for(path: Path) -> Renderer:
    """HTML or Markdown, as the suffix says. The name `-` means Markdown."""
    if path.suffix.lower() in (".html", ".htm"):
        return to_html
    if path.suffix.lower() in (".md", ".markdown") or path == Path("-"):
        return to_markdown
    raise KdumpError(f"{path}: a report's name must end in .html or .md")

"""One run's verdict with its evidence, as a page that stands alone."""

from pathlib import Path

from jinja2 import Template

from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.output.report.content import Report
from kdump_etl.output.report.templating import HTML, MARKDOWN

__all__ = ["Report", "template_for", "write_report"]


def write_report(session: Session, run_id: str, path: Path) -> None:
    """A file that already says the same is left alone, so that a pass with nothing to load changes nothing."""
    content = template_for(path).render(report=Report(session, run_id)).encode()
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def template_for(path: Path) -> Template:
    """HTML or Markdown, as the suffix says. The name `-` means Markdown."""
    if path.suffix.lower() in (".html", ".htm"):
        return HTML.get_template("report.html.j2")
    if path.suffix.lower() in (".md", ".markdown") or path == Path("-"):
        return MARKDOWN.get_template("report.md.j2")
    raise KdumpError(f"{path}: a report's name must end in .html or .md")

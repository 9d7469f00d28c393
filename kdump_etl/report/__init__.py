"""One run's verdict with its evidence, as a page that stands alone."""

from pathlib import Path

from kdump_etl.errors import KdumpError
from kdump_etl.query.session import Session
from kdump_etl.report.content import open_report
from kdump_etl.report.templating import HTML, MARKDOWN

_TEMPLATES = {".html": (HTML, "report.html.j2"), ".md": (MARKDOWN, "report.md.j2")}
_ALIASES = {".htm": ".html", ".markdown": ".md"}


def render_report(session: Session, run_id: str, suffix: str) -> str:
    environment, name = _TEMPLATES[suffix]
    with open_report(session, run_id) as report:
        return environment.get_template(name).render(report=report)


def write_report(session: Session, run_id: str, path: Path) -> None:
    """Write HTML or Markdown, as the suffix says."""
    suffix = _ALIASES.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in _TEMPLATES:
        raise KdumpError(f"{path}: a report's name must end in .html or .md")
    text = render_report(session, run_id, suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")

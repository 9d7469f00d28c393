"""Diagnoses for a terminal and for Markdown."""

from collections.abc import Sequence

from kdump_etl.answers.diagnosis.model import Diagnosis, Record
from kdump_etl.answers.diagnosis.ranks import Launch
from kdump_etl.output.diagnosis.causes import overview
from kdump_etl.output.diagnosis.outline import Section, outline
from kdump_etl.output.diagnosis.ranks import with_launches
from kdump_etl.output.escaping import markdown_text
from kdump_etl.wording import terminal_text


def to_text(diagnoses: Sequence[Diagnosis], launches: Sequence[Launch] = (), causes: Sequence[Record] = ()) -> str:
    """Lines are never wrapped: names and paths must survive being copied."""
    return "\n\n".join(map(_text_section, _sections(diagnoses, launches, causes)))


def to_markdown(
    diagnoses: Sequence[Diagnosis],
    launches: Sequence[Launch] = (),
    causes: Sequence[Record] = (),
    *,
    heading_level: int = 2,
) -> str:
    return "\n\n".join(_markdown_section(section, heading_level) for section in _sections(diagnoses, launches, causes))


def _sections(diagnoses: Sequence[Diagnosis], launches: Sequence[Launch], causes: Sequence[Record]) -> list[Section]:
    return [*overview(causes), *with_launches(outline(diagnoses), launches)]


def _text_section(section: Section) -> str:
    lines = [terminal_text(section.headline), ""]
    for label, texts in section.facts.items():
        lines += [f"  {'' if number else label:<12}{terminal_text(text)}" for number, text in enumerate(texts)]
    return "\n".join(lines)


def _markdown_section(section: Section, heading_level: int) -> str:
    lines = [f"{'#' * heading_level} {markdown_text(section.headline)}", ""]
    for label, texts in section.facts.items():
        # Two spaces at the end of a line are a line break, and keep the lines in one list item.
        lines.append(f"- **{label}:** " + "  \n  ".join(markdown_text(text.strip()) for text in texts))
    return "\n".join(lines)

"""The kinds of regression, as the tags of their files in `sql/6_rules/kinds` describe them."""

from dataclasses import dataclass
from functools import cache

from kdump_etl.derive.definitions import members_of


@dataclass(frozen=True)
class Kind:
    title: str
    #: The macro that gives a report its chart and its rows of evidence.
    evidence_macro: str | None
    #: What the chart shows. It can name `subject`, `baseline` and `unit`.
    plotted: str
    is_count: bool
    #: A run with no row counts as zero, rather than as not recorded.
    absent_is_zero: bool


@cache
def kinds() -> dict[str, Kind]:
    """Causes before their effects: the order in which regressions are listed."""
    return {
        one.short_name: Kind(
            one.tag("title") or one.short_name,
            one.tag("evidence"),
            one.tag("bars") or one.tag("chart") or "",
            is_count="bars" in one.tags,
            absent_is_zero=one.tag("absent") == "zero",
        )
        for one in members_of("internal.worse")
    }

"""The verdict on a run: what got worse, what was compared, and what could not be judged."""

from kdump_etl.gate.judging import judge, judge_runs
from kdump_etl.gate.narration import story, story_markdown
from kdump_etl.gate.rendering import to_junit, to_markdown, to_text
from kdump_etl.gate.verdict import Regression, Verdict

__all__ = [
    "Regression",
    "Verdict",
    "judge",
    "judge_runs",
    "story",
    "story_markdown",
    "to_junit",
    "to_markdown",
    "to_text",
]

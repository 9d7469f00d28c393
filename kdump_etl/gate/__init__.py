"""The verdict on a run: what got worse, what was compared, and what could not be judged."""

from kdump_etl.gate.judging import judge, judge_runs
from kdump_etl.gate.narration import Story, tell
from kdump_etl.gate.rendering import to_junit, to_markdown, to_text
from kdump_etl.gate.verdict import Regression, Verdict

__all__ = ["Regression", "Story", "Verdict", "judge", "judge_runs", "tell", "to_junit", "to_markdown", "to_text"]

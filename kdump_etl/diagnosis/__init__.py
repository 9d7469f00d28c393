"""Device faults, explained. The conclusions are drawn in `sql/findings`; this package fetches and words them."""

from kdump_etl.diagnosis.model import Diagnosis, explain
from kdump_etl.diagnosis.rendering import to_markdown, to_text

__all__ = ["Diagnosis", "explain", "to_markdown", "to_text"]

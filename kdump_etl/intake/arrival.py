"""Whether a run has finished arriving."""

import re
import time

from kdump_etl.intake.walk import Listing
from kdump_etl.options import SETTLE_S

#: A temporary file this old was abandoned, and no longer holds its run back.
_ABANDONED_S = 3600
# The names that browsers, scp clients and rsync give to a file until it is whole.
_TEMPORARY = re.compile(r".+\.(?:part|partial|filepart|crdownload|download|tmp)|\..+\.\w+\.[A-Za-z0-9]{6}")


def is_being_written(name: str) -> bool:
    return bool(_TEMPORARY.fullmatch(name))


def wait_s(listing: Listing, settle_s: float) -> float:
    """How long to watch a run that has just changed. A longer `settle_s` is left to the next pass."""
    return max(0, min(settle_s, SETTLE_S, settle_s - (time.time() - listing.changed_at)))


def still_arriving(before: Listing, after: Listing, settle_s: float) -> str | None:
    """Why the run should be left for the next pass, given two looks at it."""
    age_s = time.time() - after.changed_at
    if before.stamps != after.stamps:
        return "its files are still changing"
    if settle_s > SETTLE_S and age_s < settle_s:
        return f"it changed {max(age_s, 0):.0f} s ago"
    unfinished = [item.source for item in after.inputs.values() if is_being_written(item.name)]
    return f"{unfinished[0]} is being written" if unfinished and age_s < _ABANDONED_S else None

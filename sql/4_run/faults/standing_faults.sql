-- The faults that count against their run: no echo, none that is stale, and none whose job has been run again.
create view internal.standing_faults as
from faults where is_first and not is_stale and is_superseded is not true;

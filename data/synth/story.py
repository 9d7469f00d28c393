"""What goes wrong in `data/nightlies`, and on which night. Night 1 is the first of the month."""

NIGHTS = range(1, 15)

FAULT_NIGHTS = (3, 4, 14)
FLAKY_RETRY_NIGHTS = (2, 5, 8, 13)
FLAKY_FAILS_NIGHT = 10
BAD_CARD_NIGHT, BAD_CHIP = 7, 5
TIME_LIMIT_NIGHT = 8
SLOWDOWN_FROM = 9
DRIFT_FROM = 11
LEAK_FROM = 12
NAN_FROM = 14
SILENT_RANK_NIGHT = 14

#: Not a fault, but what `fault_history` should name as changed when the fault comes back.
NEW_CANN_FROM = 14
ARCHIVED_NIGHTS = (2, 4, 5, 6, 8, 10)

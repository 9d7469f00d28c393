"""How to switch on each kind of recording, for a page that has nothing to show."""

from kdump_etl.answers.gate.verdict import Verdict

#: By the names that a verdict gives to what was not recorded.
HOW_TO_RECORD = {
    "tensor dumps": "Call DumpTensor in the kernel and set ASCEND_DUMP_PATH, or turn on operator dumps in acl.json.",
    "timings": "Keep JUnit XML or a results CSV with times, or call PrintTimeStamp and set ASCEND_DUMP_PATH.",
    "allocations (INFO logs)": "Run with ASCEND_GLOBAL_LOG_LEVEL=1, and keep ascend/log with the run.",
}


def how_to_record(source: str) -> str:
    return HOW_TO_RECORD.get(source, "")


def gaps_of(verdict: Verdict) -> list[str]:
    """What the gate could not judge, and how to record what it lacked."""
    lacking = [f"Not recorded: {source}. {how_to_record(source)}" for source in verdict.not_recorded]
    gaps = [*verdict.not_judged, *lacking, *([] if verdict.has_baseline else [verdict.compared])]
    return gaps or ["Everything that was recorded was judged."]

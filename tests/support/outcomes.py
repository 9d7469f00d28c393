"""Test results as short tuples."""

from support.rows import decode_bytes


def decoded(text, name="input"):
    return decode_bytes(text.encode() if isinstance(text, str) else text, name)


def outcomes(text):
    """Each test's outcomes, attempt by attempt."""
    found = {}
    for row in decoded(text)["cases"]:
        found.setdefault(row["test_id"], []).append(row["outcome"])
    return found


def codes(text):
    return [problem["code"] for problem in decoded(text)["problems"]]

import hashlib
import json
from datetime import UTC, datetime, timedelta

from support.dumps import decoded, pick, values


def test_every_payload_and_header_field(shared):
    folder = shared / "samples/exception-dumps"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        tables = decoded((folder / name).read_bytes(), name)
        tensors = tables["tensors"]
        dumped_at = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=expected["dump_time_us"])
        assert set(pick(tensors, "origin", "device_id", "stream_id", "task_id", "dumped_at", "dtype")) == {
            ("exception_dump", expected["device"], expected["stream"], expected["task"], dumped_at, None)
        }
        assert pick(tensors, "size_bytes", "role") == list(zip(expected["sizes"], expected["roles"], strict=True))
        payloads = [values(tables, index).tobytes() for index in range(expected["tensors"])]
        assert [hashlib.sha256(payload).hexdigest() for payload in payloads] == expected["sha256"]
        assert [problem for problem in tables["problems"] if problem["severity"] == "error"] == []

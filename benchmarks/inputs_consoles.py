"""Generated consoles of vLLM and pytest jobs, as a CI service saves them: with its times, colours and progress bars."""

import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path

from synth.logs import Fault, HostLog

FILE_BYTES = 20_000_000
_START = datetime(2026, 1, 5, 2)
_OPERATORS = ("add", "rms_norm", "rotary_embedding", "paged_attention", "fused_moe", "swiglu", "top_k", "quant_matmul")
_TYPES = ("float16", "bfloat16", "float32", "int8")
_WORDS = "the capital of France is a city that many people visit in summer so please explain why it grew".split()  # noqa: SIM905
_PACKAGES = "/usr/local/python3.11/lib/python3.11/site-packages"
_WARNINGS = (
    "Failed to import from vllm._C with ModuleNotFoundError(\"No module named 'vllm._C'\")",
    "Default sampling parameters have been overridden by the model's generation config.",
    "The batch size is above the largest captured graph. Falling back to eager mode.",
    "Pin memory is not supported on this device.",
)
_GREEN, _RED, _YELLOW, _PLAIN = "\x1b[32m", "\x1b[31m", "\x1b[33m", "\x1b[0m"


class _Job:
    """Writes the lines of one job, without the times that CI puts before them."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.now = rng, _START
        self._pid = rng.randrange(1000, 60_000)
        self._passed = self._skipped = 0
        self._failed: list[str] = []

    def set_up(self) -> Iterator[str]:
        yield from ("Current runner version: '2.328.0'", "Machine name: 'npu-ci-01'", "##[group]Run pip list")
        yield from ("Package    Version", "---------- -------", "torch      2.7.1", "vllm       0.11.0")
        yield from (f"HEAD is now at {self.rng.getrandbits(28):07x} Tune the scheduler", "##[group]Run pytest -v tests")
        yield f"\x1b[1m{' test session starts ':=^80}{_PLAIN}"

    def serving(self, count: int) -> Iterator[str]:
        rng = self.rng
        for kind in rng.choices(range(7), (30, 20, 20, 12, 15, 2, 1), k=count):
            request, client = f"cmpl-{rng.getrandbits(128):032x}-0", f"192.0.2.10:{rng.randrange(32768, 61000)}"
            if kind == 0:
                yield f'{self._process(0)}{_GREEN}INFO{_PLAIN}:     {client} - "POST /v1/completions HTTP/1.1" 200 OK'
            elif kind == 1:
                prompt = " ".join(rng.choices(_WORDS, k=rng.randrange(5, 40)))
                settings = "SamplingParams(n=1, temperature=0.0, top_p=1.0, seed=None, stop=[], max_tokens=128)"
                yield self._logged(0, "logger.py:40", f"Received request {request}: prompt: {prompt!r}, {settings}.")
            elif kind == 2:
                yield self._logged(0, "async_llm.py:316", f"Added request {request}.")
            elif kind == 3:
                rates = f"Avg prompt throughput: {rng.uniform(0, 9000):.1f} tokens/s, Running: {rng.randrange(64)} reqs"
                yield self._logged(1, "loggers.py:127", f"Engine 000: {rates}, KV cache usage: {rng.random():.1%}")
            elif kind == 4:
                rank, step = rng.randrange(4), f"step {rng.randrange(10**6)} took {rng.uniform(5, 90):.3f} ms"
                yield self._logged(2 + rank, "model_runner_v1.py:1893", f"[rank{rank}] {step}", "DEBUG")
            elif kind == 5:
                yield self._process(1) + self._progress_bar()
            else:
                warning = rng.choices(_WARNINGS, (1, 40, 1, 40))[0]
                yield self._logged(1, "config.py:1215", warning, "WARNING")

    def test(self, printed_lines: int = 0) -> Iterator[str]:
        """Under `-s`, what a test prints stands between its name and its result."""
        rng, operator = self.rng, self.rng.choice(_OPERATORS)
        number = self._passed + self._skipped + len(self._failed)
        parameters = f"{rng.choice(_TYPES)}-{64 << rng.randrange(8)}-{number}"
        test_id = f"tests/ops/test_{operator}.py::test_{operator}[{parameters}]"
        if (luck := rng.random()) < 0.001:
            self._failed.append(test_id)
            result = f"{_RED}FAILED{_PLAIN}"
        elif luck < 0.03:
            self._skipped += 1
            result = f"{_YELLOW}SKIPPED{_PLAIN} (needs two cards)"
        else:
            self._passed += 1
            result = f"{_GREEN}PASSED{_PLAIN}"
        if printed_lines:
            first, *others = self.serving(printed_lines)
            yield from (f"{test_id} {first}", *others, result)
        else:
            yield f"{test_id} {result}{_GREEN} [{min(number // 1500, 100):3}%]{_PLAIN}"

    def traceback(self) -> Iterator[str]:
        process = self.rng.randrange(6)
        lines = ["Traceback (most recent call last):"]
        for _ in range(self.rng.randrange(4, 16)):
            name = self.rng.choice(_OPERATORS)
            lines.append(f'  File "{_PACKAGES}/vllm/layers/{name}.py", line {self.rng.randrange(900)}, in forward')
            lines += [f"    return self.{name}(hidden_states, *args, **kwargs)", "           " + "^" * 40]
        lines.append(f"ValueError: The prompt has {self.rng.randrange(4097, 9000)} tokens, but the model takes 4096")
        yield from (self._logged(process, "serving_completion.py:251", line, "ERROR") for line in lines)

    def python_warning(self) -> Iterator[str]:
        place = f"[rank{self.rng.randrange(4)}]: {_PACKAGES}/torch_npu/utils/storage.py:{self.rng.randrange(300)}"
        yield from (f"{place}: UserWarning: TypedStorage is deprecated.", "  warnings.warn(message, UserWarning)")

    def end(self) -> Iterator[str]:
        """One kernel faults, and pytest reports."""
        log = HostLog(self._pid + 2, self.now).fault(Fault("GatherV3_0", cores=range(4)))
        yield from (self._process(2) + line for line in log.text().splitlines())
        message = "AssertionError: Tensor-likes are not close!"
        yield f"{' FAILURES ':=^80}"
        for test_id in self._failed:
            yield f"{_RED}\x1b[1m___ {test_id.partition('::')[2]} ___{_PLAIN}"
            yield from ("", ">       torch.testing.assert_close(found, wanted)", f"{_RED}E       {message}{_PLAIN}", "")
        yield f"{' short test summary info ':=^80}"
        yield from (f"{_RED}FAILED{_PLAIN} {test_id} - {message}" for test_id in self._failed)
        yield f"=== {len(self._failed)} failed, {self._passed} passed, {self._skipped} skipped in 5123.45s ==="
        yield "##[error]Process completed with exit code 1." if self._failed else "Cleaning up orphan processes"

    def _process(self, number: int) -> str:
        name = ("APIServer", "EngineCore")[number] if number < 2 else f"Worker_TP{number - 2}"
        return f"\x1b[1;36m({name} pid={self._pid + number})\x1b[0;0m "

    def _logged(self, process: int, place: str, text: str, level: str = "INFO") -> str:
        return f"{self._process(process)}{level} {self.now.isoformat(' ')[5:19]} [{place}] {text}"

    def _progress_bar(self) -> str:
        total = self.rng.randrange(4, 30)
        return "".join(
            f"\rProcessed prompts: {done / total:4.0%}|{'█' * (10 * done // total):10}| {done}/{total} "
            f"[00:{done:02}<00:{total - done:02}, {self.rng.uniform(1, 9):.2f}it/s]"
            for done in range(total + 1)
        )


def _troubled(job: _Job) -> Iterator[str]:
    yield from job.serving(job.rng.randrange(100, 900))
    for _ in range(job.rng.randrange(20)):
        yield from job.python_warning()
    yield from job.traceback()


#: What a job prints again and again.
MIXES: dict[str, Callable[[_Job], Iterator[str]]] = {
    "server": lambda job: job.test(5000),
    "pytest -s": lambda job: job.test(job.rng.randrange(1, 100)),
    "tracebacks": _troubled,
    "pytest -v": lambda job: job.test(),
}


def console(mix: str, size_bytes: int, seed: int) -> bytes:
    job = _Job(random.Random(seed))
    text = bytearray()

    def add(lines: Iterator[str]) -> None:
        for line in lines:
            job.now += timedelta(microseconds=job.rng.randrange(1, 50_000))
            text.extend(f"{job.now.isoformat('T', 'microseconds')}0Z {line}\n".encode())

    add(job.set_up())
    while len(text) < size_bytes:
        add(MIXES[mix](job))
    add(job.end())
    return bytes(text)


def write_consoles(folder: Path, mix: str, size_bytes: int, seed: int) -> None:
    """About `size_bytes`, a job per file. Formatting every line would take long, so jobs differ only in their date."""
    count = ceil(size_bytes / FILE_BYTES)
    text = console(mix, size_bytes // count, seed)
    for number in range(count):
        path = folder / f"{mix.replace(' ', '')}-{number}" / "console.log"
        path.parent.mkdir(parents=True)
        path.write_bytes(text.replace(b"2026-01-05T", f"{_START + timedelta(days=number):%Y-%m-%dT}".encode()))

"""What `kdump diagnose` was pointed at, and how much of it could be read."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kdump_etl.answers.diagnosis.failures import unexamined_file_count
from kdump_etl.answers.diagnosis.model import run_of_fault
from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.lake.address import lake_address
from kdump_etl.options import LoadOptions
from kdump_etl.wording import counted, place

_SHOWN_PROBLEMS = 5


@dataclass(frozen=True)
class Subject:
    """A run to diagnose."""

    session: Session
    run_id: str
    in_lake: bool

    def nothing_found(self) -> str:
        query = "select count(kind), count(*) from files where run_id = $run"
        [(known, total)] = self.session.sql(query, {"run": self.run_id}).fetchall()
        return (
            f"No device fault found in {self.run_id} ({known} of {total} files recognised). No other failure was "
            "found either. To find one, kdump needs the console or the host log, ~/ascend/log/debug/plog. The "
            "default log level is enough."
        )

    def doubt(self) -> str:
        """Why failures may be missing, if they may."""
        if not (count := unexamined_file_count(self.session.of_runs([self.run_id]), self.run_id)):
            return ""
        return (
            f"Failures may be missing. An older kdump loaded {counted(count, 'file')} of {self.run_id}, and it looked "
            "only for AI Core faults and for running out of memory. Load the run again if its files still exist."
        )

    def damage(self) -> list[str]:
        """A line for each of the first few inputs that could not be read whole."""
        problems = self.session.rows(
            "select coalesce(source, run_id) as source, line_no, message, count(*) over () as total from problems"
            " where run_id = $run and severity <> 'info' order by severity, source, line_no limit $shown",
            {"run": self.run_id, "shown": _SHOWN_PROBLEMS},
        )
        lines = [f"{place(problem)}: {problem['message']}" for problem in problems]
        hidden = problems[0]["total"] - len(problems) if problems else 0
        return [*lines, f"and {hidden} more problems"] if hidden else lines


@contextmanager
def open_subject(names: Sequence[str], lake: str, fault_id: str | None) -> Iterator[Subject]:
    """A run of the lake, by default the fault's or the latest; or paths and `-`, as one run in a scratch lake."""
    absent = [name for name in names if name != "-" and not Path(name).exists()]
    address = lake_address(lake)
    may_exist = not isinstance(address, Path) or address.is_dir()
    if not names or (len(names) == 1 and names[0] != "-" and (absent or "/" not in names[0]) and may_exist):
        try:
            session = open_session(lake)
            run_id = session.run_id(names[0] if names else fault_id and run_of_fault(session, fault_id))
        except KdumpError as error:
            if not names:
                raise
            if absent:
                raise KdumpError(f"there is no path {absent[0]}, and {error}") from None
        else:
            if names and not absent:
                print(
                    f"Reading the run {run_id} from the lake. To read the path with that name, write ./{run_id}.",
                    file=sys.stderr,
                )
            yield Subject(session, run_id, in_lake=True)
            return
    if absent:
        raise KdumpError(f"there is no path {absent[0]}" + (f", and no lake at {lake}" if len(names) == 1 else ""))
    with _loaded(names, address / "rules.toml" if isinstance(address, Path) else None) as subject:
        yield subject


@contextmanager
def _loaded(names: Sequence[str], rules: Path | None) -> Iterator[Subject]:
    from kdump_etl.derive.scratch import scratch_session
    from kdump_etl.intake.runs import root_name

    with TemporaryDirectory(prefix="kdump-") as folder:
        pasted = Path(folder, "stdin")
        if "-" in names:
            if sys.stdin.isatty():
                print("Paste the text, then press Ctrl-D.", file=sys.stderr)
            with pasted.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        paths = [pasted if name == "-" else Path(name) for name in names]
        run_id = root_name(paths[0])
        with scratch_session({run_id: paths}, LoadOptions(values="none"), rules) as session:
            yield Subject(session, run_id, in_lake=False)

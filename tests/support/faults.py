"""Many small runs in one lake, since planning the fault views takes far longer than running them.

A test marked `@scene` writes its files, yields, and then asks about them. All scenes of a module are loaded together.
"""

from collections import defaultdict
from datetime import datetime, timedelta

from kdump_etl import ingest
from kdump_etl.derive.opening import open_session
from synth.logs import HostLog

_SCENES = defaultdict(list)


class Night:
    """One run. Each has its own series and time, so that no scene is another's history."""

    def __init__(self, drop, run_id, at, suite):
        self.root, self.run_id, self.at, self.suite = drop / run_id, run_id, at, suite
        self.session = None
        self.following = []
        self.write("run.toml", f'suite = "{suite}"\nstarted_at = "{at.isoformat()}"\n')

    def next_night(self):
        self.following.append(Night(self.root.parent, f"{self.run_id}-next", self.at + timedelta(days=1), self.suite))
        return self.following[-1]

    def log(self, pid=100, **later):
        return HostLog(pid, self.at + timedelta(**later))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def select(self, columns, view):
        """Sorted rows of this run; bare values where there is one column."""
        query = f"select {columns} from {view} where run_id = $run order by all"
        return [row if len(row) > 1 else row[0] for row in self.session.sql(query, {"run": self.run_id}).fetchall()]


def scene(steps):
    def test(staged):
        next(staged[steps.__name__], None)

    _SCENES[steps.__module__].append(steps)
    return test


def stage(module, folder):
    """Run each scene up to its yield, and load what they wrote."""
    nights, paused = [], {}
    for number, steps in enumerate(_SCENES[module]):
        night = Night(folder / "drop", steps.__name__, datetime(2026, 1, 5, 2, number), steps.__name__)
        paused[steps.__name__] = steps(night)
        next(paused[steps.__name__])
        nights += [night, *night.following]
    ingest([night.root for night in nights], folder / "lake")
    session = open_session(folder / "lake")
    for night in nights:
        night.session = session
    return paused


def firmware_dump(fault, at, pid):
    """What 910B firmware logs of a fault."""
    header = f"[ERROR] TSCH(-1,null):{at:%Y-%m-%d-%H:%M:%S}.000.001 1 (dieid:0,cpuid:0) [irq.c:10]"
    lines = [
        f"{header} proc_stars_acc_exception_inner: rtsq_id=2, stream_id={fault.stream_id}, task_id={fault.task_id},"
        f" sqe_type=0, error_type=8, pid={pid}, vf_id=0"
    ]
    for block, core in enumerate(fault.cores):
        registers = {
            f"AIC_ERROR{word}": sum(1 << bit % 32 for bit in fault.bits if bit // 32 == word) for word in range(6)
        }
        registers |= {"PC_START": fault.pc_start, "CURRENT_PC": fault.pc_start + fault.pc_offset}
        lines += [
            f"{header} dump_core: registers follow",
            f"<exception_print>fsm_id=0, aiv_id={core}, tslotid=1, blkid={block}, subblkid=0",
            *(f"<exception_print>{name}={value:#x}" for name, value in registers.items()),
        ]
    return "".join(f"{line}\n" for line in lines)

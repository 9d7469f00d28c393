"""A lake that lasts for one command, so that work without a lake takes the same path as work with one."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.intake.runs import runs_of
from kdump_etl.lake.layout import Layout
from kdump_etl.load.many import load_runs
from kdump_etl.load.progress import Progress
from kdump_etl.options import LoadOptions


@contextmanager
def scratch_session(
    runs: Mapping[str, Sequence[Path]], options: LoadOptions | None = None, rules: Path | None = None
) -> Iterator[Session]:
    """Queries over these runs, each given by its id and paths. `rules` is a team's `rules.toml`."""
    roots = [run for run_id, paths in runs.items() for run in runs_of(paths, run_id=run_id)]
    with TemporaryDirectory(prefix="kdump-") as folder:
        layout = Layout.create(Path(folder))
        if rules and rules.is_file():
            shutil.copy(rules, folder)
        for result in load_runs(roots, layout, options or LoadOptions(), Progress()):
            if result.error:
                raise KdumpError(f"{result.run_id}: {result.error}")
        session = open_session(Path(folder))
        with session.connection:
            yield session

"""Opening a lake for questions."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from kdump_etl.derive.bundles import BundledPieceStore
from kdump_etl.derive.conclusions import Conclusions
from kdump_etl.derive.config import Config
from kdump_etl.derive.pieces import PieceStore
from kdump_etl.derive.session import Session
from kdump_etl.derive.snapshot import Snapshot
from kdump_etl.derive.source import Content
from kdump_etl.lake.layout import DERIVED, Layout
from kdump_etl.lake.team_files import config_folder
from kdump_etl.tables.model import Table, no_rows
from kdump_etl.tables.runs import PROBLEMS


def open_session(lake: str | Path) -> Session:
    """Queries over the lake as it is now."""
    return Session(conclusions_of(Layout.existing(lake)))


def conclusions_of(layout: Layout) -> Conclusions:
    config = Config(config_folder(layout.root))
    config["settings"]  # A wrong file is refused at once, whatever the question.
    pieces = BundledPieceStore(layout) if layout.store.is_remote else PieceStore(layout.root / DERIVED)
    return Conclusions(Snapshot(layout), config, pieces)


@cache
def empty_session() -> Session:
    """Every table and view, with no rows."""
    return Session(Conclusions(_NoRuns(), Config(Path(__file__).parent), PieceStore(None)))


class _NoRuns:
    run_ids = ()
    state = None

    def content(self, table: Table, run_id: str) -> Content:
        raise KeyError(run_id)

    def select(self, table: Table, run_ids: Collection[str] | None) -> str:
        return no_rows(table)

    def select_damage(self, run_ids: Collection[str] | None) -> str:
        return no_rows(PROBLEMS)

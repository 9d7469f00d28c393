"""Running a notebook for one address, and the frame around what it shows."""

import base64
import hashlib
import logging
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from itertools import pairwise
from pathlib import Path
from typing import Any

from kdump_etl.errors import KdumpError
from kdump_etl.output.dashboard import DETAIL_PAGES, HOME, MENU, NOTEBOOKS, PAGES, PAGES_WITHOUT_RUN, blocks
from kdump_etl.output.dashboard.address import Address, url_of
from kdump_etl.output.dashboard.choices import Option, drop_down
from kdump_etl.output.dashboard.runners import PARSING
from kdump_etl.output.dashboard.tables import Download
from kdump_etl.output.dashboard.view import ANY_CASE, RUN_COUNTS, View
from kdump_etl.output.parts.templating import stylesheet

_SCRIPT = Path(__file__).with_name("templates").joinpath("frame.js").read_text(encoding="utf-8")
_SCRIPT_DIGEST = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
#: A page runs our one script, and loads nothing.
CONTENT_POLICY = (
    f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{_SCRIPT_DIGEST}';"
    " connect-src 'self'; frame-ancestors 'none'"
)
_log = logging.getLogger("kdump")


def opening(title: str | None = None, saved_from: str | None = None) -> str:
    """How a page begins. With no title, it says that the rest is still to come."""
    template = blocks.TEMPLATES.get_template("opening.html.j2")
    return template.render(title=title, saved_from=saved_from, script=_SCRIPT, styles=stylesheet())


@dataclass(frozen=True)
class Page:
    status: int
    title: str
    #: The HTML after its opening.
    content: str


@dataclass(frozen=True)
class Site:
    #: The user's notebooks. One takes the place of the page of its name, or is a page more.
    folder: Path | None = None

    @property
    def notebooks(self) -> dict[str, Path]:
        own = sorted(self.folder.glob("[!_.]*.py")) if self.folder else []
        return {name: NOTEBOOKS / f"{name}.py" for name in PAGES} | {path.stem: path for path in own}

    def page(self, address: Address, *, is_foreign: bool = False, is_saved: bool = False) -> Page:
        """Raises `Download` if the address asks for a file."""
        view = View(address, is_foreign=is_foreign)
        try:
            status, outputs = self._outputs(view)
            controls = _controls(view)
        except Download:
            raise
        except Exception as error:
            status, outputs, controls = HTTPStatus.INTERNAL_SERVER_ERROR, _failure(error, address.page), []
        title = view.title or PAGES.get(address.page, address.page)
        content = blocks.TEMPLATES.get_template("frame.html.j2").render(
            menu=self._menu(address),
            controls=blocks.markup(controls),
            body=blocks.markup(outputs),
            save_url=None if is_saved else address.changed({"save": "html"}),
        )
        return Page(status, " · ".join(filter(None, (title, address.params.get("run"), "kdump"))), content)

    def _outputs(self, view: View) -> tuple[int, Sequence[Any]]:
        if not (notebook := self.notebooks.get(view.address.page)):
            return HTTPStatus.NOT_FOUND, [blocks.notice(f"The dashboard has no page “{view.address.page}”.")]
        if obstacle := view.obstacle:
            return HTTPStatus.NOT_FOUND if view.get("run") else HTTPStatus.OK, [obstacle]
        return HTTPStatus.OK, _run(notebook, view)

    def _menu(self, address: Address) -> list[tuple[str, str, bool]]:
        """Each entry keeps the run, and the case that the reader chose."""
        kept: dict[str, object] = {name: address.params.get(name) for name in ("run", "runs", "job", "case")}
        kept[ANY_CASE] = None if kept["job"] is None and kept["case"] is None else 1
        titles = MENU | {name: name for name in self.notebooks if name not in PAGES}
        here = DETAIL_PAGES.get(address.page, address.page)
        return [(title, url_of(name, **kept), name == here) for name, title in titles.items()]


def _run(notebook: Path, view: View) -> Sequence[Any]:
    """The outputs of its cells. It is loaded afresh: requests then share no state, and a saved change shows at once."""
    names: dict[str, Any] = {"__name__": notebook.stem, "__file__": str(notebook)}
    with PARSING:
        exec(compile(notebook.read_bytes(), notebook, "exec"), names)
    if "app" not in names:
        raise KdumpError(f"{notebook} is no marimo notebook")
    outputs, _ = names["app"].run(defs={"bar": None, "view": view})
    return [blocks.markup(output) for output in outputs]


def _controls(view: View) -> list[Any]:
    """They are made after the notebook has run, so that they keep all that it chose."""
    if view.address.page in PAGES_WITHOUT_RUN or not view.lineup.runs:
        return []
    runs, here = view.lineup.runs, view.here
    is_one_series = len({run["series"] for run in runs.values()}) == 1
    latest = {None: "Latest" if is_one_series else "Latest of each series"} if view.address.page == HOME else {}
    named = {run_id: run_id if is_one_series else f"{run_id}  {run['series']}" for run_id, run in runs.items()}
    options = {
        run_id: Option(run_id, label, {"run": run_id}) for run_id, label in (*latest.items(), *reversed(named.items()))
    }
    run_id = here.params.get("run")
    own_series = runs[view.run_id]["series"] if view.run_id in runs else None
    steps = list(pairwise(run_id for run_id, run in runs.items() if run["series"] == own_series))
    before = next((view.url(run=earlier) for earlier, later in steps if later == view.run_id), None)
    after = next((view.url(run=later) for earlier, later in steps if earlier == view.run_id), None)
    counts = {count: Option(count, f"{count} runs", {"runs": str(count)}) for count in RUN_COUNTS}
    return [
        drop_down("run", "Run", list(options.values()), options.get(run_id), run_id or options[None].label, here),
        blocks.piece("steps", before, after),
        drop_down("runs", "History", list(counts.values()), counts[view.run_count], f"{view.run_count} runs", here),
    ]


def _failure(error: Exception, page: str) -> list[Any]:
    if isinstance(error, KdumpError):
        return [blocks.notice(f"This page cannot be shown: {error}")]
    _log.error("kdump: the notebook %s.py failed", page, exc_info=error)
    return [
        blocks.notice(f"The notebook {page}.py failed: {type(error).__name__}: {error}"),
        blocks.piece(
            "folded", "Where it failed", blocks.markup(blocks.code("".join(traceback.format_exception(error))))
        ),
    ]

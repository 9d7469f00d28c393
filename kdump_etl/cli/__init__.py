"""The `kdump` command. Each subcommand is a module here that imports the heavy libraries only when it runs."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from kdump_etl import __version__
from kdump_etl.errors import KdumpError
from kdump_etl.options import GC_THRESHOLD


class _Commands(click.Group):
    """A group whose commands are the `command` of the module of the same name."""

    def __init__(self, *args: Any, names: tuple[str, ...], prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._names, self._prefix = names, prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        return import_module(f"kdump_etl.cli.{self._prefix}{cmd_name}").command


@click.group(
    "kdump",
    cls=_Commands,
    names=(
        *("nightly", "ingest", "fetch"),
        *("check", "report", "dashboard", "diagnose", "diff"),
        *("sql", "views", "runs", "schema", "show", "export"),
        *("verify", "compact", "prune", "copy"),
    ),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="kdump %(version)s")
def kdump() -> None:
    """Keep the dumps and logs of Ascend NPU runs, and ask what broke, since when, and why.

    Exit status: 0 done; 1 `check`, `verify` or `--strict` found something; 2 some of the job could not be done.
    """


@kdump.group(cls=_Commands, names=("npy", "vendor", "dump", "fault", "trace"), prefix="export_")
def export() -> None:
    """Write files for other tools."""


@kdump.group(cls=_Commands, names=("github",), prefix="fetch_")
def fetch() -> None:
    """Download the runs of a CI service into a drop folder."""


def main() -> None:
    """Run a command, and turn whatever stops it into one line and an exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, on the cores of our workers.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # Or the interpreter would search all that was imported for garbage, as it ends.
    try:
        status = kdump.main(prog_name="kdump", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        status = 2
    except click.Abort:
        status = _fail("interrupted", 130)
    except click.ClickException as error:
        status = _fail(error.format_message())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The reader left; flush at exit must not fail.
        status = 0
    except (KdumpError, OSError) as error:
        status = _fail(str(error))
    except Exception as error:
        import duckdb

        if not isinstance(error, duckdb.Error):
            raise
        from kdump_etl.derive.database import out_of_memory_advice

        is_memory = isinstance(error, duckdb.OutOfMemoryException)
        status = _fail(out_of_memory_advice() if is_memory else str(error).partition("\n\nLINE ")[0])
    sys.exit(status)


def _fail(message: str, status: int = 2) -> int:
    click.echo(f"kdump: {' '.join(message.split())}", err=True)
    return status

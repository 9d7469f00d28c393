"""The `kdump` command. Each subcommand is a module here that imports the heavy libraries only when it runs."""

import atexit
import gc
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from kdump_etl import __version__
from kdump_etl.errors import KdumpError
from kdump_etl.options import GC_THRESHOLD


class _Commands(click.Group):
    """A group whose commands are the `command` of the module of the same name. Its help lists them by task."""

    def __init__(self, *args: Any, tasks: Mapping[str, tuple[str, ...]], prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tasks, self._prefix = tasks, prefix
        self._names = [name for names in tasks.values() for name in names]

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        return import_module(f"kdump_etl.cli.{self._prefix}{cmd_name}").command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._names and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"there is no command {args[0]!r}; the commands are {', '.join(self._names)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._names))
        for task, names in self._tasks.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), one.get_short_help_str(120)) for name, one in commands.items()])


@click.group(
    "kdump",
    cls=_Commands,
    tasks={
        "Load runs": ("nightly", "ingest", "fetch", "runs"),
        "Get the verdict": ("check", "report", "dashboard"),
        "Find the cause": ("diagnose", "diff", "show"),
        "Use the data in SQL and other tools": ("sql", "schema", "views", "export"),
        "Maintain the lake": ("verify", "compact", "prune", "copy"),
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="kdump %(version)s")
def kdump() -> None:
    """Find out what broke in your nightly runs on Ascend NPUs, since when, and why.

    kdump loads the logs, test results and dumps of each run into a lake. The lake is a folder or a bucket of Parquet
    files. kdump then compares each run with the runs before it.

    \b
    Examples:
      kdump diagnose job.log    # explain one log; no lake is needed
      kdump nightly drop/       # load each run in drop/, and print the verdict
      kdump check --help        # the help of one command

    \b
    Exit status:
      0  The work is done.
      1  `check`, `verify`, `--strict` or `--exit-code` found something wrong.
      2  Some of the work could not be done. The message says why.
    """


@kdump.group(cls=_Commands, tasks={"Commands": ("npy", "vendor", "dump", "fault", "trace")}, prefix="export_")
def export() -> None:
    """Write files for other tools.

    \b
    Example:
      kdump export npy 2026-03-02 arrays/
    """


@kdump.group(cls=_Commands, tasks={"Commands": ("github",)}, prefix="fetch_")
def fetch() -> None:
    """Download runs from a CI service, for `kdump nightly`.

    \b
    Example:
      kdump fetch github my-org/ops drop --workflow nightly.yml
    """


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
    except (click.NoSuchOption, click.MissingParameter) as error:
        path = error.ctx.command_path if error.ctx else "kdump"
        status = _fail(f"{error.format_message()} `{path} --help` shows examples.")
    except click.ClickException as error:
        status = _fail(error.format_message())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The reader left; flush at exit must not fail.
        status = 0
    except (KdumpError, OSError) as error:
        status = _fail(str(error))
    except Exception as error:
        status = _fail_in_library(error)
    sys.exit(status)


def _fail_in_library(error: Exception) -> int:
    """Tell an error of a query, or a Ctrl-C. Anything else is a bug, and is raised again."""
    import traceback

    import duckdb

    if isinstance(error, duckdb.Error):
        from kdump_etl.derive.database import out_of_memory_advice

        is_memory = isinstance(error, duckdb.OutOfMemoryException)
        return _fail(out_of_memory_advice() if is_memory else str(error).partition("\n\nLINE ")[0])
    # A library that meets Ctrl-C in a callback raises an error of its own. pydantic keeps only the name, in its text.
    if KeyboardInterrupt.__name__ in "".join(traceback.format_exception(error, limit=0)):
        return _fail("interrupted", 130)
    raise error


def _fail(message: str, status: int = 2) -> int:
    click.echo(f"kdump: {' '.join(message.split())}", err=True)
    return status

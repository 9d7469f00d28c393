"""`kdump fetch github`."""

import re
from contextlib import closing
from pathlib import Path

import click

from kdump_etl.cli.options import NamedPath
from kdump_etl.errors import KdumpError


def _repository(text: str) -> str:
    """Also as it is copied from a browser."""
    found = re.fullmatch(r"(?:https?://[^/@]+/|github\.com/)?([\w-]+/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?", text, re.ASCII)
    if not found:
        raise ValueError("write the repository as OWNER/REPO")
    return found[1]


@click.command("github")
@click.argument("repository", metavar="OWNER/REPO", type=_repository)
@click.argument("drop", type=NamedPath(file_okay=False, path_type=Path))
@click.option("--workflow", required=True, metavar="FILE", help="The workflow's file, such as nightly.yml, or its id.")
@click.option(
    "--last",
    type=click.IntRange(1, 1000),
    default=14,
    show_default=True,
    metavar="N",
    help="How many runs to download.",
)
@click.option("--branch", help="Only the runs of this branch.")
@click.option("--event", help="Only the runs that this event started, such as schedule.")
def command(repository: str, drop: Path, workflow: str, last: int, **filters: str | None) -> None:
    """Download the last runs of a GitHub Actions workflow.

    \b
    Example:
      kdump fetch github my-org/ops drop --workflow nightly.yml --last 14

    It puts the job logs and artifacts of each finished run into the folder DROP. Load them with `kdump nightly DROP`.
    Run the command again to continue a download that stopped, or to add new runs and reruns.

    Put your token in GITHUB_TOKEN. For your own GitHub server, also set GITHUB_API_URL.
    """
    from rich.filesize import decimal

    from kdump_etl.intake.github.api import GitHub, GoneError
    from kdump_etl.intake.github.fetching import fetch_runs, last_runs
    from kdump_etl.wording import counted, terminal_text

    def say(text: str) -> None:
        click.echo(terminal_text(text), err=True)

    workflow, results = Path(workflow).name, []
    with closing(GitHub(repository, say)) as github:
        try:
            runs = last_runs(github, workflow, last, {name: value for name, value in filters.items() if value})
        except GoneError:
            raise KdumpError(
                f"GitHub finds no workflow {workflow} in {repository}; a private repository needs GITHUB_TOKEN"
            ) from None
        for result in fetch_runs(github, runs, workflow, drop):
            results.append(result)
            if result.file_count and not result.error:
                say(f"{result.name}: {counted(result.file_count, 'file')}, {decimal(result.size_bytes)}")
            for sentence in result.gone:
                say(f"{result.name}: {sentence}")
    errors = [f"{result.name}: {result.error}" for result in results if result.error]
    click.echo(
        f"{counted(len(results) - len(errors), 'run')} in {drop}; "
        f"{counted(sum(result.file_count for result in results), 'file')} downloaded"
    )
    if errors:
        raise KdumpError(terminal_text("; ".join(errors)) + "; run the command again to continue")

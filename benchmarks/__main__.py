"""kdump beside its peers and its first release. `docs/speed.md` says how to run it."""

import tempfile
from pathlib import Path

import click

from benchmarks import answers, loading_consoles, loading_dumps, loading_logs, loading_runs, pages
from benchmarks.bench import ROOT, Bench, install, install_commit

COMPARISONS = {
    comparison.__name__.replace("_", "-"): comparison
    for module in (loading_logs, loading_consoles, loading_dumps, loading_runs, answers, pages)
    for comparison in module.COMPARISONS
}
_KEPT = click.Path(file_okay=False, resolve_path=True, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(COMPARISONS)))
@click.option("--shared", type=_FOLDER, help="The folder of real samples, and of the generator of hard nights.")
@click.option("--kernel-parser", type=_FOLDER, help="The folder that holds the package show_kernel_debug_data.")
@click.option("--msaccucmp", type=_FOLDER, help="The folder of msaccucmp.py, with dump_data.proto compiled in it.")
@click.option("--year-lake", type=_KEPT, help="Keep the lake of year-pages in this folder, or use the one there.")
@click.option("--release", default="3697aed", show_default=True, help="The commit to run beside this checkout.")
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the size of every input.")
@click.option("--repeats", default=3, show_default=True, help="Runs of each command that takes under 30 s.")
def main(
    names: tuple[str, ...],
    shared: Path | None,
    kernel_parser: Path | None,
    msaccucmp: Path | None,
    year_lake: Path | None,
    release: str,
    scale: float,
    repeats: int,
) -> None:
    """Print a Markdown table of times, peak heap and ratios. Inputs go to the temporary folder: allow 20 GB."""
    with tempfile.TemporaryDirectory(prefix="kdump-bench-") as top:
        ours, released = install(ROOT, Path(top, "ours")), install_commit(release, Path(top, "release"))
        click.echo("| Work | kdump | Beside | Result |\n|---|---|---|---|")
        for name in names or COMPARISONS:
            with tempfile.TemporaryDirectory(dir=top) as folder:
                bench = Bench(ours, released, Path(folder), scale, repeats, shared, kernel_parser, msaccucmp, year_lake)
                for row in COMPARISONS[name](bench):
                    click.echo(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()

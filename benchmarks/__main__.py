"""kdump beside its peers, on generated inputs.

python -m benchmarks --kernel-parser ASC_TOOLS/utils/show_kernel_debug_data --msaccucmp MSPROBE/src/compare
"""

import tempfile
from pathlib import Path

import click

from benchmarks.comparisons import COMPARISONS, Bench

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(COMPARISONS)))
@click.option("--kernel-parser", type=_FOLDER, help="The folder that holds the package show_kernel_debug_data.")
@click.option("--msaccucmp", type=_FOLDER, help="The folder of msaccucmp.py, with dump_data.proto compiled in it.")
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the size of every input.")
@click.option("--repeats", default=3, show_default=True, help="Runs of each command that takes under 30 s.")
def main(
    names: tuple[str, ...], kernel_parser: Path | None, msaccucmp: Path | None, scale: float, repeats: int
) -> None:
    """Print a Markdown table of times, peak heap and ratios. Inputs go to the temporary folder: allow 20 GB."""
    click.echo("| Work | kdump | Beside | Result |\n|---|---|---|---|")
    for name in names or COMPARISONS:
        with tempfile.TemporaryDirectory(prefix="kdump-bench-") as folder:
            for row in COMPARISONS[name](Bench(Path(folder), scale, repeats, kernel_parser, msaccucmp)):
                click.echo(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()

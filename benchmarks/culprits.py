"""How often `culprits` puts a planted bug first, in generated networks with rounding noise in every operator.

python -m benchmarks.culprits --seeds 2000 2030
"""

import tempfile
from collections import Counter
from pathlib import Path

import click

from kdump_etl import Lake, ingest
from synth.planted import BUGS, Network

#: What a run holds: msprobe's mode, or None for data dumps, and `--values`.
EVIDENCE = {
    "values": (None, "all"),
    "no-values": (None, "none"),
    "msprobe-statistics": ("statistics", "all"),
}


def outcomes(networks: dict[str, Network], evidence: str, folder: Path) -> dict[str, str]:
    """For each network, whether the planted operator is `first`, another is `blamed` or `suspected`, or `nobody`."""
    mode, values = EVIDENCE[evidence]
    for case_name, network in networks.items():
        for run in "ab":
            network.write(folder / run / case_name, is_tested=run == "b", mode=mode)
    ingest([folder / "a", folder / "b"], folder / "lake", values=values, jobs=1)
    query = "select case_name, op_name, cause from culprits('a', 'b') where place = 1"
    blamed = {case_name: rest for case_name, *rest in Lake(folder / "lake").sql(query).fetchall()}

    def outcome(case_name: str, network: Network) -> str:
        if case_name not in blamed:
            return "nobody"
        op_name, cause = blamed[case_name]
        if network.bug and op_name == network.op_name(network.wrong_no, as_call=mode is not None):
            return "first"
        return "blamed" if cause == "made" else "suspected"

    return {case_name: outcome(case_name, network) for case_name, network in networks.items()}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(EVIDENCE)))
@click.option("--seeds", nargs=2, default=(2000, 2030), show_default=True, help="From, and up to. One network a bug.")
@click.option("--misses", is_flag=True, help="List the networks whose bug is not first.")
def main(names: tuple[str, ...], seeds: tuple[int, int], misses: bool) -> None:
    """Print a Markdown table. A cell is: planted operator first / another as `made` / another as `unknown` / nobody."""
    bugs = (*BUGS, None)
    networks = {
        f"{bug}-of-{seed}x": Network.drawn(seed * len(bugs) + number, bug)
        for seed in range(*seeds)
        for number, bug in enumerate(bugs)
    }
    click.echo(f"| Evidence | {' | '.join(BUGS)} | All bugs | No bug |\n|{'---|' * (len(bugs) + 2)}")
    for evidence in names or EVIDENCE:
        with tempfile.TemporaryDirectory(prefix="kdump-bench-") as folder:
            found = outcomes(networks, evidence, Path(folder))
        groups = [*([bug] for bug in BUGS), BUGS, [None]]
        counts = [Counter(found[name] for name in found if networks[name].bug in group) for group in groups]
        cells = [
            " / ".join(str(count[name]) for name in ("first", "blamed", "suspected", "nobody")) for count in counts
        ]
        click.echo(f"| {evidence} | {' | '.join(cells)} |")
        for name, network in networks.items() if misses else ():
            if found[name] != ("first" if network.bug else "nobody"):
                click.echo(f"{found[name]}: {network.op_name(network.wrong_no)} of {network}", err=True)


if __name__ == "__main__":
    main()

"""`kdump check` on a fresh runner, with a year of runs in a bucket that is slow to answer. Needs SeaweedFS.

python -m benchmarks.bucket --nights 365
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import click

from benchmarks.measure import kdump, measure
from kdump_etl import ingest
from synth.history import write_history


@click.command(help=__doc__)
@click.option("--nights", default=365)
@click.option("--cases", default=24)
@click.option("--delay-ms", default=20, help="Added to every request.")
def main(nights: int, cases: int, delay_ms: int) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    buckets = import_module("support.buckets")
    if not buckets.weed():
        raise click.ClickException("SeaweedFS (`weed`) is not on the PATH")
    with tempfile.TemporaryDirectory() as place, buckets.seaweed(Path(place)) as port:
        folder, lake = Path(place), f"s3://{buckets.BUCKET}/year"
        write_history(folder / "drop", nights=round(nights * 1.15), cases=cases)  # It leaves some nights out.
        *earlier, last = sorted((folder / "drop").iterdir())[: nights + 1]
        ingest(earlier, folder / "lake")
        plain = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        os.environ.clear()
        os.environ.update(plain | buckets.variables(port, folder / "cache"))
        subprocess.run(kdump("copy", folder / "lake", lake), check=True, capture_output=True)
        with buckets.Proxy(port, delay_ms / 1000) as proxy:
            os.environ.update(buckets.variables(proxy.port, folder / "cache"))

            def show(name: str, *arguments: str | Path, is_fresh: bool = True) -> None:
                if is_fresh:
                    shutil.rmtree(folder / "cache", ignore_errors=True)
                proxy.requests.clear()
                before = sum(os.times()[2:4])
                cost = measure(kdump(*arguments, "--lake", lake))
                cpu_s = sum(os.times()[2:4]) - before
                values = sum(
                    "/tensor_values/run" in request.target for request in proxy.requests if request.method == "GET"
                )
                click.echo(f"| {name} | {cost} | {cpu_s:.1f} s | {len(proxy.requests):,} | {values} |")

            click.echo(f"| {len(earlier)} runs, {delay_ms} ms each | Cost | CPU | Requests | Files of values read |")
            click.echo("|---|---|---|---|---|")
            show("The first `check` ever, which concludes the whole year", "check")
            show("`check` with an empty cache", "check")
            show("`ingest` of one more night, with an empty cache", "ingest", last)
            show("`check` of that night", "check", is_fresh=False)


if __name__ == "__main__":
    main()

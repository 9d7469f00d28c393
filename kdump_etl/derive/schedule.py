"""Which pieces a question takes, and an order in which several threads can make them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from kdump_etl.derive.catalog import PER_RUN, WHOLE, Catalog
from kdump_etl.derive.database import allowed_cores
from kdump_etl.derive.timeline import ALL_RUNS, Step, Timeline
from kdump_etl.derive.workshop import Workshop

_MOST_THREADS = 4


def needed_steps(
    wanted: Mapping[str, Sequence[Step]], found: Mapping[str, Collection[Step]], catalog: Catalog, timeline: Timeline
) -> dict[str, list[Step]]:
    """For the wanted views and all below them, the steps whose pieces must be known and are not yet."""
    asked = {name: set(steps) for name, steps in wanted.items()}
    needed = {}
    for name in reversed(catalog.in_order(wanted)):
        if not (steps := [step for step in asked.get(name, ()) if step not in found[name]]):
            continue
        needed[name] = steps = sorted(steps)
        if catalog.scopes[name] != PER_RUN:
            spans = timeline.spans(steps, catalog.steps_ahead(name))
            steps = [step for line, span in spans.items() for step in timeline.lines[line][: span.stop]]
        for other in catalog.inputs(name):
            if other in catalog.scopes:
                asked.setdefault(other, set()).update([ALL_RUNS] if catalog.scopes[other] == WHOLE else steps)
    return needed


def make_all(names: Collection[str], make: Callable[[str], object], catalog: Catalog, workshop: Workshop) -> None:
    """Each view after its inputs."""
    order = TopologicalSorter({name: [other for other in catalog.inputs(name) if other in names] for name in names})
    order.prepare()
    running: dict[Future[object], str] = {}
    threads = min(allowed_cores(), _MOST_THREADS)
    ready: list[str] = []
    with ThreadPoolExecutor(threads) as pool, workshop.stopping_on_error():
        while order.is_active():
            ready += order.get_ready()
            while ready and len(running) < threads:
                running[pool.submit(make, ready[-1])] = ready[-1]
                ready.pop()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                order.done(running.pop(future))

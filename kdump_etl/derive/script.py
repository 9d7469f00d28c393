"""The statements that give any DuckDB client the same tables and views. They use nothing in `_derived/`.

A client would plan a view again for each other view that reads it, and for `regressions` that never ends. So each
view's SELECT is the text of a macro, and a view that users ask lists all the views below it as CTEs, each once.
"""

from collections.abc import Iterator

from kdump_etl.derive.catalog import STORED_RUNS, TIMELINE, Catalog, as_ctes, view_statement
from kdump_etl.derive.conclusions import Conclusions
from kdump_etl.derive.literals import quote


def script(conclusions: Conclusions) -> Iterator[str]:
    catalog = conclusions.catalog
    statements = conclusions.statements(catalog.reads, conclusions.select_source)
    # Nearly every view reads `runs`, which has a file per row: open those once.
    statements[STORED_RUNS] = f"create or replace table {STORED_RUNS} as {conclusions.select_source(STORED_RUNS)}"
    views = {name for name, one in catalog.definitions.items() if one.kind == "view"}
    # The others read only tables, and are as cheap to plan as a CTE.
    layered = {name for name in views if name in catalog.scopes or not views.isdisjoint(catalog.reads[name])}
    asked = {name for name in views if catalog.definitions[name].is_public}
    asked.update(*(catalog.needs(name) for name in catalog.definitions.keys() - views))

    yield "create schema if not exists internal"
    for name, statement in statements.items():
        definition = catalog.definitions.get(name)
        if name in layered:
            yield f"create or replace macro {_macro(name)} as {quote(as_ctes(catalog.definitions[name].body, layered))}"
        if name in layered & asked:
            yield view_statement(name, f"{_with(catalog, name, layered)} from query({_macro(name)})")
        elif definition and (timeline := definition.tag("timeline")):
            ctes = _with(catalog, name, layered, {TIMELINE: timeline})
            body = as_ctes(definition.body, layered)
            yield f"create or replace macro {name}{definition.parameters} as table {ctes} from (\n{body}\n)"
        else:
            yield statement


def _macro(view: str) -> str:
    return f"internal.select_{view.replace('.', '_')}()"


def _with(catalog: Catalog, name: str, layered: set[str], replaced: dict[str, str] | None = None) -> str:
    below = [
        other for other in catalog.in_order(catalog.reads[name], lambda one: one not in layered) if other in layered
    ]
    ctes = (
        f"{as_ctes(other, layered)} as {'materialized ' * (other in catalog.scopes)}"
        f"(from {(replaced or {}).get(other) or f'query({_macro(other)})'})"
        for other in below
    )
    return f"with {', '.join(ctes)}" if below else ""

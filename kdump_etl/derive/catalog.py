"""How the views and macros hang together: what each reads, and the statement that creates it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property

from kdump_etl.derive.definitions import STORED, Definition
from kdump_etl.tables import TABLES

#: The runs to compare, in order. Whatever reads it, however indirectly, also works against a pinned baseline.
TIMELINE = "internal.timeline"
#: `runs` with each run's place in its series. History may read the places without depending on later runs.
ORDERED_RUNS = "internal.ordered_runs"
#: What is wrong with the lake's own files at this moment.
LAKE_DAMAGE = "internal.lake_damage"
PER_RUN, PER_STEP, WHOLE = "per run", "per step", "whole"
STORED_RUNS = f"{STORED}runs"
STORED_TABLES = {STORED + name: table for name, table in TABLES.items()}
_INTERNAL = re.compile(r"\binternal\.\w+", re.IGNORECASE)
_LAST = re.compile(r"\blast\(([^()]+) per ([^()]+)\)")


class Catalog:
    def __init__(self, definitions: Mapping[str, Definition], reads: Mapping[str, Collection[str]]) -> None:
        """`reads` has an entry for every name, also for those that come from the lake and not from a definition."""
        self.definitions, self.reads = definitions, reads
        #: How each stored view is kept.
        self.scopes = {name: scope for name, one in definitions.items() if (scope := one.tag("stored"))}
        self._inputs: dict[str, list[str]] = {}

    def in_order(self, names: Iterable[str], is_leaf: Callable[[str], bool] = lambda _: False) -> list[str]:
        """These names and all that they read, each after what it reads. What a leaf reads is left out."""
        ordered: dict[str, None] = {}

        def visit(name: str, path: tuple[str, ...]) -> None:
            if name in path:
                raise ValueError(f"views read each other: {' > '.join((*path, name))}")
            if name not in ordered:
                for needed in () if is_leaf(name) else self.needs(name):
                    visit(needed, (*path, name))
                ordered[name] = None

        for name in sorted(names):
            visit(name, ())
        return list(ordered)

    def needs(self, name: str) -> Collection[str]:
        """What must exist for its statement to work."""
        if not self._own_timeline(name):
            return self.reads[name]
        inlined = self._inlined(name)
        return sorted({needed for one in (name, *inlined) for needed in self.reads[one]} - {*inlined, TIMELINE})

    def parts(self, name: str) -> list[str]:
        """All that computing a stored view takes, down to the other stored views and the tables."""
        return self.in_order([name], lambda other: other != name and other in self.scopes)

    def inputs(self, name: str) -> list[str]:
        """The stored views and tables that a stored view is computed from."""
        if name not in self._inputs:
            parts = [part for part in self.parts(name) if part not in (name, ORDERED_RUNS)]
            self._inputs[name] = [part for part in parts if part in self.scopes or part in STORED_TABLES]
        return self._inputs[name]

    def remembered(self, name: str) -> dict[str, str]:
        """By input, the condition under which an earlier row of it can still matter to the view's later rows."""
        tags = (tag.partition(": ") for tag in self.definitions[name].tags.get("remembers", ()))
        window = r"(row_number() over (partition by line, \2 order by step desc) <= \1)"
        conditions = {other: _LAST.sub(window, condition) for other, _, condition in tags}
        if for_others := conditions.pop("others", None):
            return {
                other: for_others for other in self.inputs(name) if self.scopes.get(other, WHOLE) != WHOLE
            } | conditions
        return conditions

    def needs_rows_of(self, name: str) -> list[str]:
        """The view has no rows for a run for which none of these inputs has any."""
        return self.definitions[name].tags.get("needs", [])

    def steps_ahead(self, name: str) -> int:
        return int(self.definitions[name].tag("looks") == "one run ahead")

    @cached_property
    def on_timeline(self) -> set[str]:
        """The names that read the timeline. Their rows have `line`, `step` and `run_id`, until a public view."""
        found = {TIMELINE}
        for name in self.in_order(self.reads, self._own_timeline):
            if not found.isdisjoint(self.reads[name]) and not self._own_timeline(name):
                found.add(name)
        return found

    def statement(self, name: str) -> str:
        definition = self.definitions[name]
        body = self._with_own_timeline(definition) if self._own_timeline(name) else definition.body
        if definition.kind == "view":
            return view_statement(name, body)
        table = "table " * (definition.kind == "table macro")
        return f"create or replace macro {name}{definition.parameters} as {table}{body}"

    def named_in(self, query: str) -> set[str]:
        """What a user's query may read. It errs on the side of too much: a name can also stand in a string."""
        words = set(re.findall(r"\w+", query.lower()))
        if "internal" in words:
            words |= {f"internal.{word}" for word in words}
        return words & self.reads.keys()

    def _own_timeline(self, name: str) -> bool:
        return name in self.definitions and "timeline" in self.definitions[name].tags

    def _inlined(self, name: str) -> list[str]:
        def is_leaf(other: str) -> bool:
            return other == TIMELINE or other not in self.on_timeline

        return [other for other in self.in_order(self.reads[name], is_leaf) if not is_leaf(other)]

    def _with_own_timeline(self, macro: Definition) -> str:
        """A view takes no arguments, so the views on the timeline become CTEs of the macro that has another."""
        bodies = {name: self.definitions[name].body for name in self._inlined(macro.name)}
        bodies = {TIMELINE: f"from {macro.tag('timeline')}", **bodies}
        ctes = ",\n".join(f"{name} as materialized (\n{body}\n)" for name, body in bodies.items())
        return as_ctes(f"with {ctes}\nfrom (\n{macro.body}\n)", bodies)


def view_statement(name: str, select: str) -> str:
    """Bound when it is read. Binding at creation would bind all that lies below it, again for each view above."""
    return f"create or replace view {name} with (defer_binding) as {select}"


def as_ctes(text: str, views: Collection[str]) -> str:
    """A CTE can stand in for a view, but its name has no schema."""
    return _INTERNAL.sub(lambda name: name[0].replace(".", "_") if name[0].lower() in views else name[0], text)

"""The names that SQL reads, as DuckDB's own parser sees them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb

from kdump_etl.derive.definitions import Definition

_PARSE = "select json_serialize_sql(unnest($1), skip_null := true, skip_empty := true, skip_default := true)"


def names_read(definitions: Sequence[Definition]) -> dict[str, set[str]]:
    """For each, the tables and functions that it names, in lower case. Its own CTEs are left out."""
    selects = [f"select {one.body}" if one.kind == "macro" else one.body for one in definitions]
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        trees = [json.loads(text) for (text,) in connection.execute(_PARSE, [selects]).fetchall()]
    for definition, tree in zip(definitions, trees, strict=True):
        if tree["error"]:
            raise ValueError(f"{definition.name}: {tree['error_message']}")
    return {one.name: set(_names(tree, frozenset())) for one, tree in zip(definitions, trees, strict=True)}


def _names(node: Any, ctes: frozenset[str]) -> Iterator[str]:
    if isinstance(node, dict):
        for cte in node.get("cte_map", {}).get("map", ()):
            yield from _names(cte["value"], ctes)
            ctes |= {cte["key"].lower()}
        if "cte_name" in node:  # A recursive one reads itself.
            ctes |= {node["cte_name"].lower()}
        schema = "internal." if str(node.get("schema_name") or node.get("schema")).lower() == "internal" else ""
        if "function_name" in node:
            yield schema + node["function_name"].lower()
        elif "table_name" in node and (schema or node["table_name"].lower() not in ctes):
            yield schema + node["table_name"].lower()
        children = [child for key, child in node.items() if key != "cte_map"]
    else:
        children = node
    for child in children:
        if isinstance(child, dict | list):
            yield from _names(child, ctes)

"""The marimo notebooks behind `kdump dashboard`, and what serves them."""

from pathlib import Path

NOTEBOOKS = Path(__file__).with_name("notebooks")
HOME = "overview"
#: Each notebook's name and title, in the order of the menu.
MENU = {
    HOME: "Overview",
    "jobs": "Jobs",
    "case": "Cases",
    "faults": "Faults",
    "lines": "Logs",
    "tensors": "Tensors",
    "performance": "Performance",
    "timing": "Timing",
    "memory": "Memory",
    "query": "SQL",
}
#: The pages that only links lead to, each with the entry of the menu that it belongs to.
DETAIL_PAGES = {"incident": HOME, "job": "jobs", "machine": "jobs"}
PAGES = MENU | {name: name.capitalize() for name in DETAIL_PAGES}
PAGES_WITHOUT_RUN = ("query",)

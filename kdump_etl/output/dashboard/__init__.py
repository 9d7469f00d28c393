"""The marimo notebooks behind `kdump dashboard`, and what serves them."""

from pathlib import Path

NOTEBOOKS = Path(__file__).with_name("notebooks")
#: Each notebook's name and title, in the order of the menu. The first is the home page.
PAGES = {
    "overview": "Overview",
    "faults": "Faults",
    "tensors": "Tensors",
    "timing": "Timing",
    "memory": "Memory",
    "query": "SQL",
}


def page_path(name: str) -> str:
    return "/" if name == next(iter(PAGES)) else f"/{name}/"

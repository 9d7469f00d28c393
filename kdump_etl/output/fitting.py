"""Text that fits the terminal's width."""

import re
import shutil
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells

from kdump_etl.wording import terminal_text

_NARROWEST = 40
#: A shape or coordinates count as one word.
_WORD = re.compile(r"(?:\[[\d, ]*\]|[^ ])+")


def terminal_width() -> int:
    """80 where the output is no terminal."""
    return max(shutil.get_terminal_size().columns, _NARROWEST)


def print_wrapped(text: str, indent: int = 0) -> None:
    """Further lines hang by two more columns. Only a word longer than a whole line is broken."""
    print_pieces(_WORD.findall(terminal_text(text)), indent)


def print_pieces(pieces: Sequence[str], indent: int = 0, gap: str = " ") -> None:
    """As many whole pieces to a line as fit."""
    width, hanging = terminal_width(), " " * (indent + 2)
    line, separator = " " * indent, ""
    for piece in pieces:
        if cell_len(line + separator + piece) <= width:
            line += separator + piece
        elif cell_len(hanging + piece) <= width and separator:
            print(line.rstrip())
            line = hanging + piece
        else:
            for number, word in enumerate(piece.split(" ")):
                joint = " " if number else separator
                for part in chop_cells(word, width - len(hanging)) or [""]:
                    if cell_len(line + joint + part) > width:
                        print(line.rstrip())
                        line, joint = hanging, ""
                    line += joint + part
        separator = gap
    print(line.rstrip())

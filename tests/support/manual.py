"""Reading the examples of the manual."""

import re


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def not_printed(shown, printed):
    """The pieces of `shown` that `printed` lacks at their place. `...` stands for any text, and spacing is free."""
    rest, absent = " ".join(printed.split()), []
    for piece in " ".join(shown.split()).split("..."):
        _, found, after = rest.partition(piece.strip()) if piece.strip() else ("", True, rest)
        if found:
            rest = after
        else:
            absent.append(piece)
    return absent

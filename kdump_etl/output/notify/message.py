"""A notification's text, cut to what a service takes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kdump_etl.wording import terminal_text

_MOST_ITEMS = 30
_MOST_LINE_CHARS = 300
#: Slack's `<!channel>` and `<#room>`, WeCom's `<@id>`, Feishu's `<at id>`, and the `@all` of many.
_MENTION = re.compile(r"<(?=\s*(?:[!@#]|/?at\b))|@", re.IGNORECASE)


def inert(text: str) -> str:
    """Text from a run, as one short line that mentions nobody."""
    line = terminal_text(" ".join(text.split()))
    line = line if len(line) <= _MOST_LINE_CHARS else line[: _MOST_LINE_CHARS - 1] + "…"
    return _MENTION.sub(lambda found: "＠" if found[0] == "@" else "‹", line)


@dataclass(frozen=True)
class Message:
    title: str
    #: Worst first. Each may have several lines.
    items: Sequence[str]

    def body(self, fits: Callable[[str], bool] = lambda _: True) -> str:
        """As many whole items as fit, and how many are left out. If not even one does, its beginning."""
        for count in range(min(len(self.items), _MOST_ITEMS), 0, -1):
            if fits(text := "\n\n".join(self.items[:count]) + self._rest(count)):
                return text
        first = self.items[0]
        while first and not fits(f"{first}…{self._rest(1)}"):
            first = first[: len(first) * 9 // 10]
        return f"{first}…{self._rest(1)}"

    def _rest(self, count: int) -> str:
        return f"\n\n… and {len(self.items) - count:,} more: kdump check" if count < len(self.items) else ""

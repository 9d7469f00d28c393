"""Taking home paths, host names and network addresses out of text that will be made public."""

import ipaddress
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# Markdown puts a backslash before `_`, so a name may hold one.
_NAME = r"(?:\\?[\w.$-])*\w"
_HOME = re.compile(rf"(?:(?:/[\w.-]+)*?/(?:home\d*|Users)/|\b[A-Za-z]:\\+Users\\+)({_NAME})|(?<![\w.])/root(?![\w.-])")
_NAMED_HOST = re.compile(
    rf"(?:host[ _\\]*name|(?:node|pod|runner|machine|server)[ _\\]*name|master[_\\]*addr|\bhost(?=\s*[=:]\s*\S))"
    rf"[\"']?\s*(?:[=:]|\\?\[)\s*[\"']?([A-Za-z]{_NAME})",
    re.IGNORECASE,
)
_PROMPT = re.compile(rf"\w@([A-Za-z]{_NAME})(?=:[~/]| [^\s\]]+\\?\][#$])")
#: Open MPI begins each line about a crash with `[host:pid]`.
_MPI_CRASH = re.compile(rf"\[([A-Za-z]{_NAME}):\d+\\?\] (?=\\?\*|Signal|Failing at|\\?\[ ?\d+\\?\] )")
_URL_HOST = re.compile(r"(?<=://)(?:[^\s/@]+@)?([A-Za-z][\w.-]*)?")
_MAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}")
_PRIVATE_DOMAIN = re.compile(r"(?<![\w./-])(?:[\w-]+\.)+(?:local|internal|lan|corp|intranet)(?![\w-]|\.\w)")
_IPV4 = re.compile(r"(?<![^\W_])(?<![\w]\.)(?<![Vv]ersion[ =:])(?<![Vv]ersion: )\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d)")
_IPV6 = re.compile(r"(?<![\w:])(?=[0-9a-f]{4}:)(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?!\w)", re.IGNORECASE)
_MAC = re.compile(r"(?<![\w:])(?:[0-9a-f]{2}:){5}[0-9a-f]{2}(?![\w:])", re.IGNORECASE)
#: They name nobody, and help the reader.
_PUBLIC = re.compile(r"localhost|root|(?:www\.)?(?:hiascend\.com|pytorch\.org|mindspore\.cn)", re.IGNORECASE)
_TEXT_SUFFIXES = (".md", ".json", ".log", ".csv")


class Redactor:
    """One host or address gets one number in every file, so that a reader can still tell them apart."""

    def __init__(self, hosts: Iterable[str]) -> None:
        self._hosts, self._users = set(hosts), set[str]()
        self._numbers: dict[str, dict[str, int]] = {"host": {}, "address": {}}

    def redact_folder(self, folder: Path) -> None:
        files = sorted(path for path in folder.iterdir() if path.suffix in _TEXT_SUFFIXES)
        texts = [path.read_bytes().decode() for path in files]
        for text in texts:
            self.learn(text)
        for path, text in zip(files, texts, strict=True):
            if path.suffix == ".json":
                clean = json.dumps(self._value(json.loads(text)), indent=1, ensure_ascii=False) + "\n"
            else:
                clean = self.redacted(text)
            path.write_bytes(clean.encode())

    def learn(self, text: str) -> None:
        """A name that one line shows to be a host's or a user's goes from all the others too."""
        for pattern in (_NAMED_HOST, _PROMPT, _MPI_CRASH):
            self._hosts |= {name.replace("\\", "") for name in pattern.findall(text)}
        self._users |= {name.replace("\\", "") for name in _HOME.findall(text) if len(name) > 2}

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.redacted(key): self._value(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._value, value))
        return self.redacted(value) if isinstance(value, str) else value

    def redacted(self, text: str) -> str:
        text = _HOME.sub("~", text)
        text = _URL_HOST.sub(lambda url: self._host(url[1]) if url[1] else "", text)
        text = _MAIL.sub("mail-address", text)
        text = _PRIVATE_DOMAIN.sub(lambda name: self._host(name[0]), text)
        text = _MAC.sub(lambda address: self._numbered("address", address[0]), text)
        text = _IPV6.sub(self._address, _IPV4.sub(self._address, text))
        hosts = self._hosts | {host.partition(".")[0] for host in self._hosts}
        text = _any_of(hosts, r"(?:\.[\w-]+)*\.(?:com|net|org|cn|io)\b").sub(lambda name: self._host(name[0]), text)
        return _any_of(self._users, "").sub("user", text)

    def _host(self, name: str) -> str:
        return name if _PUBLIC.fullmatch(name) else self._numbered("host", name.replace("\\", "").partition(".")[0])

    def _address(self, found: re.Match[str]) -> str:
        try:
            address = ipaddress.ip_address(found[0])
        except ValueError:
            return found[0]
        return found[0] if address.is_loopback or address.is_unspecified else self._numbered("address", str(address))

    def _numbered(self, kind: str, name: str) -> str:
        numbers = self._numbers[kind]
        return f"{kind}#{numbers.setdefault(name.lower(), len(numbers) + 1)}"


def _any_of(names: Iterable[str], ending: str) -> re.Pattern[str]:
    """As whole words, in any letter case, also where Markdown has escaped them."""
    kept = sorted((name for name in names if re.search(r"[^\W\d]", name) and not _PUBLIC.fullmatch(name)), key=len)
    spellings = "|".join(r"\\?".join(map(re.escape, name)) for name in reversed(kept)) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?:{spellings})(?![^\W_]|#\d)(?:{ending})?", re.IGNORECASE)

"""What a load keeps, and the limits on its input."""

from dataclasses import dataclass

#: From most lines kept to fewest. Events are kept at every level.
LOG_LEVELS = ("debug", "info", "warning", "error")


@dataclass(frozen=True)
class DecodeOptions:
    """The choices that decoders see."""

    log_level: str = "warning"
    keep_values: bool = True
    max_line_bytes: int = 16 << 20

"""What decisions and exports are tied to."""

from collections.abc import Mapping
from typing import Any, NamedTuple

KEY_SEPARATOR = "|"


class Binding(NamedTuple):
    """An invoice's bytes and pages. A better extractor may number a file's parts differently; these stay."""

    document_id: str
    sha256: str | None
    first_page: int | None
    last_page: int | None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Binding":
        return cls(*(row[name] for name in cls._fields))

    @property
    def key(self) -> str:
        return KEY_SEPARATOR.join("" if value is None else str(value) for value in self)

"""A file inside another, and how much may be unpacked."""

import codecs
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from invoice_assets.model.limits import Limits
from invoice_assets.reading.failures import PastLimitError
from invoice_assets.reading.file_types import FileType, file_type

MAX_NESTING = 10
NAMELESS = "without a name"


class Envelope(NamedTuple):
    sender: str
    subject: str


@dataclass(frozen=True)
class Part:
    name: str | None
    """None for the document itself, and for a message's text."""
    data: bytes = b""
    declared: FileType | None = None
    """Its type, where its bytes do not tell."""
    envelopes: tuple[Envelope, ...] = ()
    """The messages that it came in, outermost first."""
    is_in_body: bool = False
    is_message_text: bool = False
    aside: str | None = None
    """What it is, where it cannot be a bill."""
    error: str | None = None
    position: int = 0

    @cached_property
    def kind(self) -> FileType | None:
        return self.declared or file_type(self.data)


def message_text(text: str, is_html: bool, envelopes: tuple[Envelope, ...]) -> list[Part]:
    data = text.encode(errors="replace")
    return [Part(None, data, "html" if is_html else "text", envelopes, is_message_text=True)] if text.strip() else []


def decoded(data: bytes, charset: str | None = None) -> str:
    """By its declared character set, unless that is unknown or the default that senders leave in place."""
    try:
        if charset and codecs.lookup(charset).name not in ("ascii", "iso8859-1"):
            return data.decode(charset, errors="replace")
    except (LookupError, ValueError):
        pass
    from charset_normalizer import from_bytes

    return str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best() or "")


def too_deep() -> PastLimitError:
    return PastLimitError(f"It holds files within files more than {MAX_NESTING} deep, which is the limit on nesting")


@dataclass
class Allowance:
    """What has been unpacked from one document, at every depth."""

    limits: Limits
    count: int = 0
    size: int = 0

    def check(self, count: int, size: int) -> None:
        if self.count + count > self.limits.pages:
            raise PastLimitError(f"It holds more files than the limit of {self.limits.pages:,} (limits.pages)")
        if self.size + size > self.limits.file_bytes:
            limit = f"{self.limits.file_megabytes:g} MB (limits.file_megabytes)"
            raise PastLimitError(f"The files inside it unpack to more than the limit of {limit}")

    def spend(self, count: int, size: int) -> None:
        self.check(count, size)
        self.count += count
        self.size += size

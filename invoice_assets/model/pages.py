"""What reading a document gives: positioned lines on upright pages.

There is one coordinate system. The origin is the top left of the upright, straightened page, and the unit is about a
point on both axes, so that a page is some 600 wide whatever its resolution.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# Each invoice after the first in one XML file has, for its pages, a number that much further below the file's own.
LOT_STEP = 100_000
NO_ATTACHMENT = "The e-mail has no attachment that could be an invoice, and its text is none"


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    """A run of visible text on one baseline, with no gap as wide as that between two columns."""

    text: str
    box: Box
    words: tuple[Word, ...]
    source: Literal["text", "ocr"] = "text"
    confidence: float = 1.0
    alternatives: tuple[str, ...] = ()
    """Other readings of the whole line that the pixels support, likeliest first."""


class Code(NamedTuple):
    """A QR code. Nobody sees its text, so it is never a line."""

    text: str
    box: Box


@dataclass(frozen=True, slots=True)
class PageView:
    """All that is needed to draw a page again as it was read, so that boxes fit it."""

    number: int
    """From 1, running on through all the attachments of an e-mail."""
    width: float
    height: float
    transform: tuple[float, ...] = ()
    """How the reader turned and straightened the page; empty if it did not."""


@dataclass(frozen=True, slots=True)
class Page:
    view: PageView
    lines: tuple[Line, ...]
    codes: tuple[Code, ...] = ()


@dataclass(frozen=True, slots=True)
class Content:
    """One file: the document itself, a file inside it, or the text of an e-mail."""

    pages: tuple[Page, ...] = ()
    xml: bytes | None = None
    """The file, if it is XML, or the e-invoice embedded in it, if it is a PDF."""
    error: str | None = None
    """Why it could not be read, as a sentence for a clerk."""
    name: str | None = None
    """An attachment's."""
    aside: str | None = None
    """What it is, where it cannot be a bill and so was not read: "a logo"."""
    position: int = 0
    """Among the document's files, from 1; 0 for its only own one. It stands for the pages of one that has none."""
    is_message_text: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    contents: tuple[Content, ...]
    """Never empty: a document that gives nothing has one content, with an error."""
    is_machine_fault: bool = False
    """A worker was killed or ran out of time. The error is shown but never cached."""

    @property
    def pages(self) -> list[Page]:
        return [page for content in self.contents for page in content.pages]

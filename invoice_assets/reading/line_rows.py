"""A reading as rows of `ocr_lines`, and back."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from invoice_assets.model.pages import Box, Code, Content, Line, Page, PageView, Reading, Word

LineRow = dict[str, Any]

# An e-invoice may carry a scan of itself in Base64, which is most of its size and no part of its data.
EMBEDDED_FILE = re.compile(rb">[A-Za-z0-9+/=\r\n]{10000,}+\s*+<")


def line_rows(reading: Reading) -> list[LineRow]:
    rows = []
    for number, content in enumerate(reading.contents, 1):
        own = [row for page in content.pages for row in _page_rows(page)] or [{}]
        own[0] |= {"xml": content.xml and EMBEDDED_FILE.sub(b"><", content.xml), "error": content.error}
        own[0] |= {"attachment_name": content.name, "aside": content.aside}
        own[0] |= {"position": content.position, "is_message_text": content.is_message_text}
        rows += [row | {"attachment": number} for row in own]
    return rows


def reading_from_rows(rows: Sequence[LineRow]) -> Reading:
    return Reading(tuple(_content(list(own)) for _, own in groupby(rows, itemgetter("attachment"))))


def _page_rows(page: Page) -> Iterator[LineRow]:
    view = page.view
    rows: list[LineRow] = [
        {
            **{"line": number, "text": line.text, "box": tuple(line.box), "source": line.source},
            **{"confidence": line.confidence, "alternatives": line.alternatives},
            "words": [word.text for word in line.words],
            "word_edges": [edge for word in line.words for edge in (word.left, word.right)],
        }
        for number, line in enumerate(page.lines, 1)
    ]
    # A code has no `text`, so that whatever searches the printed words never meets it.
    rows += [
        {"line": number, "qr_code": code.text, "box": tuple(code.box), "source": "qr_code"}
        for number, code in enumerate(page.codes, len(rows) + 1)
    ]
    rows = rows or [{}]
    rows[0]["page_transform"] = view.transform
    return (row | {"page": view.number, "page_width": view.width, "page_height": view.height} for row in rows)


def _content(rows: list[LineRow]) -> Content:
    pages = tuple(_page(list(own)) for number, own in groupby(rows, itemgetter("page")) if number is not None)
    first = rows[0]
    xml, error, name, aside = (first[column] for column in ("xml", "error", "attachment_name", "aside"))
    return Content(pages, xml, error, name, aside, first["position"] or 0, bool(first["is_message_text"]))


def _page(rows: list[LineRow]) -> Page:
    first = rows[0]
    view = PageView(first["page"], first["page_width"], first["page_height"], tuple(first["page_transform"]))
    codes = tuple(Code(row["qr_code"], Box(*row["box"])) for row in rows if row["source"] == "qr_code")
    return Page(view, tuple(_line(row) for row in rows if row["text"] is not None), codes)


def _line(row: LineRow) -> Line:
    words = tuple(map(Word, row["words"], row["word_edges"][::2], row["word_edges"][1::2]))
    return Line(row["text"], Box(*row["box"]), words, row["source"], row["confidence"], tuple(row["alternatives"]))

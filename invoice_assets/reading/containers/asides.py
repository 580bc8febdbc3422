"""Attachments that cannot be bills, and so are not read."""

import re
from dataclasses import replace

from invoice_assets.reading.containers.parts import Part
from invoice_assets.reading.failures import UnreadableError

# Signature logos and banners are smaller than any legible page or till receipt.
MIN_PAGE_SIDE_PX = 300
MIN_PAGE_PIXELS = 250_000
MIN_BANNER_ASPECT = 2.3
NEVER_BILLS = {
    "a digital signature": (".p7s", ".sig", "signature.asc"),
    "a contact card": (".vcf",),
    "a calendar entry": (".ics",),
    "a drawing or a style sheet": (
        ".svg",
        ".emf",
        ".emz",
        ".wmf",
        ".wmz",
        ".wdp",
        ".css",
        ".xsl",
        ".xslt",
        ".joboptions",
    ),
}
LONGEST_NOTE_BYTES = 4_000
# An amount, several numbers, something to follow or open, or bytes that are no text.
MORE_THAN_A_NOTE = re.compile(rb"\d[.,]\d\d\b|\$|(?:\d+\D+){3}\d|https?:|[\0-\x08]")
INERT_TAG = re.compile(rb"<(?!a\s|script|form|iframe|img)[^<>]*>", re.IGNORECASE)


def judged(part: Part) -> Part:
    """By its content, and by its name only where that tells nothing."""
    name = (part.name or "").lower()
    if part.aside or part.error or not name:
        return part
    if part.kind == "image":
        return part if is_page_sized(part) else replace(part, aside="a logo or a small picture")
    if part.kind is None and name.endswith((".txt", ".htm", ".html")) and b"\0\0" not in part.data:
        part = replace(part, declared="text" if name.endswith(".txt") else "html")
    if part.kind in ("text", "html"):
        is_note = len(part.data) <= LONGEST_NOTE_BYTES and not MORE_THAN_A_NOTE.search(INERT_TAG.sub(b" ", part.data))
        return replace(part, aside="a covering note") if is_note else part
    if part.kind in (None, "xml"):
        return replace(part, aside=next((kind for kind, ends in NEVER_BILLS.items() if name.endswith(ends)), None))
    return part


def is_page_sized(part: Part) -> bool:
    from invoice_assets.reading.images import open_image

    try:
        width, height = open_image(part.data).size
    except UnreadableError:
        return True
    is_banner = part.is_in_body and width > MIN_BANNER_ASPECT * height
    return not is_banner and min(width, height) >= MIN_PAGE_SIDE_PX and width * height >= MIN_PAGE_PIXELS

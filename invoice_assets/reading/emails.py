"""The attachments of an e-mail that may be invoices."""

import email
from collections.abc import Iterator
from email.message import Message
from email.policy import default
from typing import NamedTuple

from invoice_assets.reading.failures import UnreadableError
from invoice_assets.reading.file_types import file_type

MAX_NESTING = 10
# Signature logos and banners are smaller than any legible page or till receipt.
MIN_PAGE_SIDE_PX = 300
MIN_PAGE_PIXELS = 250_000
MIN_BANNER_ASPECT = 2.3
DOCUMENT_SUFFIXES = (".pdf", ".tif", ".tiff", ".doc", ".docx", ".xls", ".xlsx", ".zip", ".msg")


class Attachment(NamedTuple):
    name: str
    data: bytes


def attachments(data: bytes, depth: int = 0) -> Iterator[Attachment]:
    """Judged by content, whatever their declared type. Forwarded e-mails are opened too."""
    if depth > MAX_NESTING:
        raise UnreadableError(f"The e-mail holds e-mails more than {MAX_NESTING} deep")
    for part in email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf \r\n")).walk():
        payload = part.get_payload(decode=True)
        if not isinstance(payload, bytes) or _is_body(part, payload):
            continue
        name, kind = _file_name(part), file_type(payload)
        if kind == "email":
            yield from attachments(payload, depth + 1)
        elif kind == "image":
            if _is_page_sized(payload, is_in_body="Content-ID" in part):
                yield Attachment(name, payload)
        # A damaged PDF or a spreadsheet may be the invoice, so it gets its error and is not passed over.
        elif kind or name.lower().endswith(DOCUMENT_SUFFIXES):
            yield Attachment(name, payload)


def _is_body(part: Message, payload: bytes) -> bool:
    is_prose = part.get_content_type() in ("text/plain", "text/html")
    return is_prose and not part.get_filename() and not payload.startswith(b"%PDF-")


def _file_name(part: Message) -> str:
    return str(default.header_factory("name", part.get_filename() or "without a name"))


def _is_page_sized(data: bytes, is_in_body: bool) -> bool:
    from invoice_assets.reading.images import open_image

    try:
        width, height = open_image(data).size
    except UnreadableError:
        return True
    is_banner = is_in_body and width > MIN_BANNER_ASPECT * height
    return not is_banner and min(width, height) >= MIN_PAGE_SIDE_PX and width * height >= MIN_PAGE_PIXELS

"""The files and the text of a MIME message."""

import email
from collections.abc import Iterator
from email.message import Message
from email.policy import default
from itertools import chain, count

from invoice_assets.reading.containers.parts import (
    MAX_NESTING,
    NAMELESS,
    Allowance,
    Envelope,
    Part,
    decoded,
    message_text,
    too_deep,
)
from invoice_assets.reading.failures import PastLimitError
from invoice_assets.reading.file_types import plain_type

MAX_PARTS = 2_000
LONGEST_HEADER = 1_000


def opened(file: Part, allowance: Allowance) -> list[Part]:
    """Whatever their declared type. The parts of a forwarded e-mail stand in its place."""
    numbers = count(1)

    def new_part(**options: object) -> Message:
        if next(numbers) > MAX_PARTS:
            raise PastLimitError(f"The e-mail has more parts than the limit of {MAX_PARTS:,}")
        return Message()

    def parsed(data: bytes) -> Message:
        return email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf \r\n"), new_part)

    def parts(part: Message, envelopes: tuple[Envelope, ...], depth: int) -> Iterator[Part]:
        if depth > MAX_NESTING:
            raise too_deep()
        envelopes += _envelope(part)
        payload = part.get_payload(decode=True)
        if not isinstance(payload, bytes):
            messages = (child for child in part.get_payload() or () if isinstance(child, Message))
            children = [list(parts(child, envelopes, depth)) for child in messages]
            is_choice = part.get_content_type() == "multipart/alternative"
            yield from _without_lesser_texts(children) if is_choice else chain.from_iterable(children)
        elif _is_body(part, payload):
            is_html = part.get_content_type() == "text/html"
            yield from message_text(decoded(payload, part.get_content_charset()), is_html, envelopes)
        elif plain_type(payload) == "email":
            yield from parts(parsed(payload), envelopes, depth + 1)
        else:
            name = _header(part.get_filename() or NAMELESS)
            yield Part(name, payload, envelopes=envelopes, is_in_body="Content-ID" in part)

    try:
        return list(parts(parsed(file.data), (), 0))
    except RecursionError as error:
        raise too_deep() from error


def _envelope(part: Message) -> tuple[Envelope, ...]:
    raw = {name.lower(): value for name, value in part.raw_items()}
    envelope = Envelope(_header(raw.get("from", "")), _header(raw.get("subject", "")))
    return (envelope,) if any(envelope) else ()


def _without_lesser_texts(alternatives: list[list[Part]]) -> list[Part]:
    """The last is the richest, and is the one that a mail program shows."""
    shown = next((parts for parts in reversed(alternatives) if any(part.is_message_text for part in parts)), None)
    return [part for parts in alternatives for part in parts if parts is shown or not part.is_message_text]


def _is_body(part: Message, payload: bytes) -> bool:
    is_prose = part.get_content_type() in ("text/plain", "text/html")
    return is_prose and not part.get_filename() and not payload.startswith(b"%PDF-")


def _header(value: str) -> str:
    """One that cannot be decoded must not cost the message its attachments."""
    unfolded = " ".join(value[:LONGEST_HEADER].split())
    try:
        return " ".join(str(default.header_factory("name", unfolded)).split())
    except UnicodeError:
        return unfolded.encode(errors="replace").decode()

"""Outlook's own wrappings: a saved .msg (MS-OXMSG), and a winmail.dat (MS-OXTNEF)."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace

from olefile import OleFileIO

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
from invoice_assets.reading.containers.rtf import rtf_text
from invoice_assets.reading.failures import UnreadableError, damage_reported
from invoice_assets.reading.file_types import TNEF_SIGNATURE, FileType

# MAPI's properties. A message's are streams named for the property and its type.
SUBJECT, SENDER_NAME, SENDER_SMTP, SENDER_ADDRESS = "0037", "0C1A", "5D01", "0C1F"
PLAIN_BODY, RTF_BODY, HTML_BODY = "1000", "1009", "1013"
FILE_DATA, SHORT_NAME, LONG_NAME, CONTENT_ID, MIME_TYPE = "3701", "3704", "3707", "3712", "370E"
NARROW, WIDE, BINARY, MESSAGE = "001E", "001F", "0102", "000D"
CODE_PAGE_TAG = struct.pack("<I", 0x3FDE0003)

# After the signature and a key come attributes, each a level, an ID, a length, a value and a checksum.
TNEF_ATTRIBUTE = struct.Struct("<BII")
TNEF_NEXT_FILE, TNEF_FILE_NAME, TNEF_FILE_DATA, TNEF_FILE_PROPERTIES = 0x69002, 0x18010, 0x6800F, 0x69005
TNEF_BODY, TNEF_PROPERTIES = 0x2800C, 0x69003
INTERFACE_ID_BYTES = 16


def opened(file: Part, allowance: Allowance) -> Iterator[Part]:
    if file.kind == "winmail":
        yield from _winmail_parts(file.data, allowance)
        return
    with damage_reported("Outlook message"), OleFileIO(io.BytesIO(file.data)) as storage:
        yield from _Folder(storage, storage.root, []).parts((), allowance)


class _Folder:
    """The properties of a message, or of one of its attachments."""

    def __init__(self, storage: OleFileIO, entry: object, path: list[str]) -> None:
        self._storage, self._path = storage, path
        self._entries = {child.name: child for child in getattr(entry, "kids", ())}

    def parts(self, envelopes: tuple[Envelope, ...], allowance: Allowance) -> Iterator[Part]:
        if len(envelopes) > MAX_NESTING:
            raise too_deep()
        address = self._text(SENDER_SMTP) or self._text(SENDER_ADDRESS)
        sender = " ".join(filter(None, (self._text(SENDER_NAME), f"<{address}>" if "@" in address else "")))
        envelopes = (*envelopes, Envelope(sender, self._text(SUBJECT)))
        for name in sorted(name for name in self._entries if name.startswith("__attach")):
            yield from self._child(name)._attached(envelopes, allowance)
        html = self._text(HTML_BODY) or decoded(self._property(HTML_BODY, BINARY), self._charset())
        yield from _body(html, self._property(RTF_BODY, BINARY), self._text(PLAIN_BODY), envelopes, allowance)

    def _attached(self, envelopes: tuple[Envelope, ...], allowance: Allowance) -> Iterator[Part]:
        if (inner := f"__substg1.0_{FILE_DATA}{MESSAGE}") in self._entries:
            yield from self._child(inner).parts(envelopes, allowance)
            return
        name = self._text(LONG_NAME) or self._text(SHORT_NAME) or NAMELESS
        # Outlook keeps a signed message's MIME whole, as its one attachment.
        declared: FileType | None = "email" if self._text(MIME_TYPE).lower() == "multipart/signed" else None
        data = self._property(FILE_DATA, BINARY)
        yield Part(name, data, declared, envelopes, is_in_body=bool(self._text(CONTENT_ID)))

    def _child(self, name: str) -> "_Folder":
        return _Folder(self._storage, self._entries[name], [*self._path, name])

    def _stream(self, name: str) -> bytes:
        if name not in self._entries:
            return b""
        data = self._storage.openstream([*self._path, name]).read()
        if len(data) < self._entries[name].size:
            raise EOFError
        return data

    def _property(self, tag: str, kind: str) -> bytes:
        return self._stream(f"__substg1.0_{tag}{kind}")

    def _text(self, tag: str) -> str:
        return _text(self._property(tag, WIDE), self._property(tag, NARROW))

    def _charset(self) -> str | None:
        _, found, rest = self._stream("__properties_version1.0").partition(CODE_PAGE_TAG)
        number = int.from_bytes(rest[4:8], "little")
        return (f"iso8859-{number - 28590}" if 28590 < number < 28606 else f"cp{number}") if found else None


def _body(html: str, rtf: bytes, plain: str, envelopes: tuple[Envelope, ...], allowance: Allowance) -> list[Part]:
    """The richest form that it is kept in."""
    text, is_html = (html, True) if html.strip() else rtf_text(rtf, allowance) if rtf else (plain, False)
    return message_text(text, is_html, envelopes)


def _winmail_parts(data: bytes, allowance: Allowance) -> list[Part]:
    parts: list[Part] = []
    html = rtf = plain = b""
    position = len(TNEF_SIGNATURE) + 2
    while position + TNEF_ATTRIBUTE.size < len(data):
        _, attribute, length = TNEF_ATTRIBUTE.unpack_from(data, position)
        start = position + TNEF_ATTRIBUTE.size
        value, position = data[start : start + length], start + length + 2
        if len(value) < length:
            raise UnreadableError("The winmail.dat is damaged or incomplete")
        if attribute == TNEF_NEXT_FILE:
            parts.append(Part(NAMELESS))
            allowance.check(len(parts), 0)
        elif attribute == TNEF_BODY:
            plain = value.rstrip(b"\0")
        elif attribute == TNEF_PROPERTIES:
            html, rtf = _listed(value, HTML_BODY, BINARY), _listed(value, RTF_BODY, BINARY)
        elif attribute == TNEF_FILE_NAME and parts:
            parts[-1] = replace(parts[-1], name=decoded(value.rstrip(b"\0")) or NAMELESS)
        elif attribute == TNEF_FILE_DATA and parts:
            parts[-1] = replace(parts[-1], data=value)
        elif attribute == TNEF_FILE_PROPERTIES and parts:
            name = _text(_listed(value, LONG_NAME, WIDE), _listed(value, LONG_NAME, NARROW))
            inner = _listed(value, FILE_DATA, MESSAGE)[INTERFACE_ID_BYTES:] or _listed(value, FILE_DATA, BINARY)
            parts[-1] = Part(name or parts[-1].name, inner or parts[-1].data)
    return [*parts, *_body(decoded(html), rtf, decoded(plain), (), allowance)]


def _listed(properties: bytes, tag: str, kind: str) -> bytes:
    """In a list of properties, each has its tag, the number of its values, and each value's length and bytes."""
    rest = properties.partition(struct.pack("<II", int(tag + kind, 16), 1))[2]
    return rest[4 : 4 + int.from_bytes(rest[:4], "little")]


def _text(wide: bytes, narrow: bytes) -> str:
    return (wide.decode("utf-16-le", errors="replace") or decoded(narrow.rstrip(b"\0"))).strip("\0 ")

"""Telling a file's type from its bytes. Names and declared types are often wrong."""

import base64
import codecs
import re
from typing import Literal

FileType = Literal["pdf", "image", "xml", "html", "word", "text", "email", "msg", "winmail", "zip", "signed"]

HEAD_BYTES = 65_536
TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF....WEBP|GIF8[79]a|BM....\0\0\0\0|....ftyp(hei|hev|mif1|msf1)",
    re.DOTALL,
)
# A sequence that starts with one of the content types of PKCS #7.
_CMS = re.compile(rb"\x30.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07", re.DOTALL)
BASE64_CMS = re.compile(rb"\s*(?:-----BEGIN [A-Z\d ]+-----\s*)?(M[A-Za-z\d+/]{23}[^-]*)")
_HEADER_LINE = re.compile(rb"From |[A-Za-z][\w-]*:")
_MAIL_HEADER = re.compile(rb"^(from|received|mime-version|message-id|subject|content-type):", re.I | re.M)
_MARKUP = re.compile(r"\s*<[?!\w]")
_NEVER_XML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|div|meta|svg|table|p)[\s>]", re.I)
_WEB_PAGE = re.compile(
    r"(?:\s|<\?.*?>|<!--.*?-->)*+<(!doctype html|html|head|body|div|meta|table|p|style|title|h\d|center|span|pre)[\s>]",
    re.I | re.DOTALL,
)
_OTHER_FORMATS = {
    _ZIP: "a spreadsheet, a presentation or an OpenDocument file",
    _COMPOUND: "an old Office document, or one with a password",
    b"{\\rtf": "an RTF document",
}


def file_type(data: bytes) -> FileType | None:
    """Never `text`, which only a sender can declare."""
    head = data[:HEAD_BYTES]
    if head.startswith(_ZIP):
        from invoice_assets.reading.containers.archives import archive_type

        return archive_type(data)
    if head.startswith(_COMPOUND):
        return "msg" if "__substg1.0_".encode("utf-16-le") in data else None
    if head.startswith(TNEF_SIGNATURE):
        return "winmail"
    encoded = BASE64_CMS.match(head)
    if _CMS.match(base64.b64decode(encoded[1][:24]) if encoded else head):
        return "signed"
    return "html" if _WEB_PAGE.match(_text(head)) else plain_type(head)


def plain_type(data: bytes) -> FileType | None:
    """Whether it passes for a PDF, an image, XML or an e-mail. Stored positions follow this, so it is fixed."""
    head = data[:HEAD_BYTES]
    if _IMAGE.match(head):
        return "image"
    if _is_email(head.removeprefix(codecs.BOM_UTF8).lstrip()):
        return "email"
    if other_format(head):
        return None
    if b"%PDF-" in head:
        return "pdf"
    text = _text(head[:1000])
    return "xml" if _MARKUP.match(text) and not _NEVER_XML.match(text) else None


def other_format(data: bytes) -> str | None:
    """The name of a common format, for a file that has no type."""
    return next((name for start, name in _OTHER_FORMATS.items() if data.startswith(start)), None)


def _text(head: bytes) -> str:
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return head.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def _is_email(head: bytes) -> bool:
    headers = re.split(rb"\r?\n\r?\n", head, maxsplit=1)[0]
    return bool(_HEADER_LINE.match(headers)) and len(_MAIL_HEADER.findall(headers)) >= 2

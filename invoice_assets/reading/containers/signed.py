"""The file inside a .p7m: CAdES, or an S/MIME message that is signed whole. The signature is not checked."""

import base64
import io
import re

from asn1crypto import cms

from invoice_assets.reading.containers.parts import NAMELESS, Allowance, Part
from invoice_assets.reading.failures import UnreadableError, damage_reported
from invoice_assets.reading.file_types import BASE64_CMS

OCTET_STRING, END_OF_CONTENTS = 4, 0
# What S/MIME signs has no sender or subject, which stay outside it.
MIME_ENTITY = re.compile(rb"(content-[a-z-]+|mime-version):", re.IGNORECASE)


def opened(file: Part, allowance: Allowance) -> list[Part]:
    with damage_reported("signed file"):
        encoded = BASE64_CMS.match(file.data)
        outer = cms.ContentInfo.load(base64.b64decode(encoded[1] + b"==") if encoded else file.data)
        if outer["content_type"].native != "signed_data":
            raise UnreadableError("The file is encrypted. Open it with its key, and save the invoice into the inbox")
        content = outer["content"]["encap_content_info"]["content"]
        data = _joined(content.contents) if content.contents and content.method else content.contents
    name = re.sub(r"(?i).*/|\.p7m$", "", file.name or NAMELESS)
    if not data:
        return [Part(name, aside="a digital signature")]
    return [Part(name, data, "email" if MIME_ENTITY.match(data) else None)]


def _joined(pieces: bytes) -> bytes:
    """A program that signs a stream writes it in pieces, which asn1crypto joins in quadratic time."""
    joined, stream = bytearray(), io.BytesIO(pieces)
    while header := stream.read(2):
        tag, length = header
        if tag not in (OCTET_STRING, END_OF_CONTENTS):
            raise ValueError(tag)
        joined += stream.read(length if length < 0x80 else int.from_bytes(stream.read(length - 0x80)))
    return bytes(joined)

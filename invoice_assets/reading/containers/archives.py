"""ZIP archives, and the formats that are ZIP archives inside. Nothing is ever written to disk."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from invoice_assets.reading.containers.parts import Allowance, Part
from invoice_assets.reading.failures import UnreadableError, damage_reported
from invoice_assets.reading.file_types import FileType

# Listing an archive takes time and memory for each entry, so one with more than this is refused unopened.
MAX_LISTED = 20_000
ENTRY_MARK = b"PK\x01\x02"
ENCRYPTED = 1
WORD_TEXT = re.compile(r"word/document\d*\.xml")
WORD_FILES = re.compile(r"word/(media|embeddings)/.|.*\.(mht|html?)$")
LITTER = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


def archive_type(data: bytes) -> FileType | None:
    """None for an Office document that is not Word's."""
    try:
        with damage_reported("archive"):
            names = ZipFile(io.BytesIO(data)).namelist() if data.count(ENTRY_MARK) <= MAX_LISTED else []
    except UnreadableError:
        return "zip"
    if "[Content_Types].xml" in names:
        return "word" if any(map(WORD_TEXT.fullmatch, names)) else None
    return None if "mimetype" in names and "content.xml" in names else "zip"


def opened(file: Part, allowance: Allowance) -> Iterator[Part]:
    if (listed := file.data.count(ENTRY_MARK)) > MAX_LISTED:
        allowance.check(listed, 0)
    with damage_reported("ZIP archive"):
        archive = ZipFile(io.BytesIO(file.data))
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    if file.kind == "word":
        others = [entry for entry in entries if not WORD_FILES.match(entry.filename)]
        allowance.spend(0, sum(entry.file_size for entry in others))
        entries = [entry for entry in entries if WORD_FILES.match(entry.filename)]
    entries = [entry for entry in entries if not LITTER.search(entry.filename)]
    allowance.check(len(entries), sum(entry.file_size for entry in entries))
    yield from _with_supplements_aside([_part(archive, entry) for entry in entries])


def unpacked(archive: ZipFile, entry: ZipInfo) -> bytes:
    """Never more than the size that it declares, which zipfile can promise only of these two methods."""
    if entry.flag_bits & ENCRYPTED:
        raise UnreadableError("The ZIP archive is locked: it needs a password")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UnreadableError("It is compressed by another method than Deflate. Unpack it into the inbox")
    with damage_reported("packed file"), archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def _part(archive: ZipFile, entry: ZipInfo) -> Part:
    try:
        return Part(entry.filename, unpacked(archive, entry))
    except UnreadableError as error:
        return Part(entry.filename, error=str(error))


def _with_supplements_aside(parts: list[Part]) -> Iterator[Part]:
    """An .isdocx has its invoice at the top, and the invoice names the files that support it."""
    invoices = [part for part in parts if re.fullmatch(r"[^/\\]+\.isdoc", part.name or "", re.IGNORECASE)]
    named = re.findall(rb"Filename>([^<]+)<", invoices[0].data) if len(invoices) == 1 else []
    supplements = {PurePosixPath(name.decode(errors="replace").replace("\\", "/")) for name in named}
    for part in parts:
        is_supplement = PurePosixPath(part.name or "") in supplements and part is not invoices[0]
        yield replace(part, aside="a supporting document of the e-invoice", error=None) if is_supplement else part

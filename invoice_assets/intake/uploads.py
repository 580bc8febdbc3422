"""Saving a file into the inbox, beside what is there."""

import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from invoice_assets.intake.listing import is_litter
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import Settings
from invoice_assets.storage.files import write_atomically
from invoice_assets.storage.urls import is_local, locate

# File systems take 255 bytes, and a number may have to be added.
LONGEST_STEM_BYTES, LONGEST_SUFFIX_BYTES = 200, 20
# What Windows refuses in a name, and the names of its devices.
UNSAFE = re.compile(r'[<>:"|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))', re.IGNORECASE)


def save_into_inbox(company: Company, settings: Settings, given_name: str, content: bytes) -> str:
    """Returns its name there. If that name already has these bytes, nothing is saved."""
    wanted = safe_name(given_name)
    if is_litter(str(wanted)):
        raise UserError("Its name is that of a hidden, temporary or unfinished file, which the inbox ignores.")
    url = (settings.storage.inbox_url or company.inbox.as_uri()).rstrip("/")
    filesystem, folder = locate(url)
    for number in count(1):
        name = str(wanted if number == 1 else wanted.with_stem(f"{wanted.stem} ({number})"))
        path = f"{folder}/{name}"
        try:
            if filesystem.exists(path):
                if filesystem.size(path) == len(content) and filesystem.cat_file(path) == content:
                    break
                continue
            if is_local(url):
                _create(Path(path), content)
            else:
                filesystem.pipe_file(path, content, mode="create")
            break
        except FileExistsError:  # someone else was quicker
            continue
        except Exception as error:  # a bucket's client has errors of its own
            raise UserError(f"The inbox cannot be written: {getattr(error, 'strerror', None) or error}.") from error
    return name


def safe_name(given_name: str) -> PurePosixPath:
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", given_name))[-1]
    printable = "".join(letter if letter.isprintable() else "_" for letter in last)
    name = PurePosixPath(UNSAFE.sub("_", printable.strip().rstrip(". ")) or "unnamed")
    return PurePosixPath(_cut(name.stem, LONGEST_STEM_BYTES) + _cut(name.suffix, LONGEST_SUFFIX_BYTES))


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _create(path: Path, content: bytes) -> None:
    """An empty file claims the name, as a rename alone would overwrite. A run takes it for half-written."""
    with suppress(FileExistsError):  # whatever is there, only the file's own name may count as taken
        path.parent.mkdir()
    path.touch(exist_ok=False)
    try:
        write_atomically(path, content)
    except OSError:
        path.unlink()
        raise

"""What a message is called, and when two are the same. Pure rules: nothing here touches the disk or the network."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.parser import HeaderParser
from email.policy import default
from functools import cached_property

from invoice_assets.storage.files import digest_of

# The sender writes these. Servers add others, which differ between two deliveries of one message.
SENDERS_FIELDS = ("Message-ID", "From", "Date", "Subject")
LONGEST_HEADER = 200_000
LONGEST_FIELD = 1000
LONGEST_WORDS = 40


@dataclass(frozen=True)
class Fetched:
    content: bytes
    """Only the header, unless it is whole."""
    size: int
    """As the server gives it. Exchange gives an estimate."""
    received_at: datetime
    is_whole: bool

    @property
    def outline(self) -> str:
        """All that a message can be known by without its body."""
        return digest_of(self._fields, self.size)

    @property
    def identity(self) -> str | None:
        """A Message-ID is not enough: some billing systems give every message the same one."""
        body = self._halves[1] or self.content  # where no blank line ends the header, any of it may be body
        return digest_of(self._fields, hashlib.sha256(body).hexdigest()) if self.is_whole else None

    @property
    def name(self) -> str:
        domain = self._fields["From"].rpartition("@")[2].partition(">")[0]
        subject = ""
        with suppress(UnicodeError):  # an encoded word may stand for half a character
            subject = str(default.header_factory("Subject", self._fields["Subject"]))
        pieces = (self.received_at.date().isoformat(), _words(domain), _words(subject), digest_of(self._fields)[:6])
        return f"mailbox/{'-'.join(filter(None, pieces))}.eml"

    @cached_property
    def _halves(self) -> tuple[bytes, bytes]:
        header, _, body = self.content.replace(b"\r\n", b"\n").partition(b"\n\n")
        return header, body

    @cached_property
    def _fields(self) -> dict[str, str]:
        header = HeaderParser().parsestr(self._halves[0][:LONGEST_HEADER].decode(errors="replace"))
        return {name: " ".join(header.get(name, "")[:LONGEST_FIELD].split()) for name in SENDERS_FIELDS}


def _words(text: str) -> str:
    return "-".join(re.findall(r"\w+(?:\.\w+)*", text.lower()))[:LONGEST_WORDS].rstrip("-.")

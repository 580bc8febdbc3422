"""An IMAP folder, opened read-only over verified TLS."""

import re
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from invoice_assets.intake.mailbox.credentials import Credential, credential_for, forget_token
from invoice_assets.intake.mailbox.failures import MailboxError, RefusedLoginError, without_secrets
from invoice_assets.intake.mailbox.messages import Fetched
from invoice_assets.model.settings import MailboxSettings

TIMEOUT = SocketTimeout(connect=10, read=30)


@dataclass(frozen=True)
class Folder:
    client: IMAPClient
    key: str
    """A UID means one message only for as long as this stays the same."""
    uids: set[int]

    def fetch(self, uid: int, limit_bytes: int) -> Fetched | None:
        """None where the server lists a message and will not give it, as Exchange may."""
        with _explained(f"The connection to {self.client.host} broke"):
            listed = self._items(uid, "RFC822.SIZE", "INTERNALDATE")
            if (size := listed.get(b"RFC822.SIZE")) is None:
                return None
            section = "" if size <= limit_bytes else "HEADER"
            content = self._items(uid, f"BODY.PEEK[{section}]").get(f"BODY[{section}]".encode())
        received_at = listed.get(b"INTERNALDATE") or datetime.now().astimezone()
        return Fetched(content or b"", size, received_at, is_whole=not section) if content or not size else None

    def _items(self, uid: int, *names: str) -> dict:
        try:
            return self.client.fetch(uid, names).get(uid, {})
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            return {}


@contextmanager
def opened_folder(mailbox: MailboxSettings, root: Path) -> Iterator[Folder]:
    """`root` is what a relative `ca_file` starts from."""
    credential = credential_for(mailbox)
    with _explained(f"The ca_file {mailbox.ca_file} cannot be read"):
        tls = ssl.create_default_context(cafile=mailbox.ca_file and root / mailbox.ca_file)
    port = mailbox.port or (143 if mailbox.starttls else 993)
    unreachable = f"{mailbox.host}, port {port}, cannot be reached"
    with _explained(unreachable):
        client = IMAPClient(mailbox.host, port, ssl=not mailbox.starttls, ssl_context=tls, timeout=TIMEOUT)
    with client:
        client.normalise_times = False
        with _explained(unreachable):
            if mailbox.starttls:
                client.starttls(tls)
            _log_in(client, mailbox, credential)
        with _explained(f"The folder {mailbox.folder} on {mailbox.host} cannot be opened"):
            validity = client.select_folder(mailbox.folder, readonly=True)[b"UIDVALIDITY"]
            uids = set(client.search(["SINCE", mailbox.since]))
        yield Folder(client, repr((mailbox.host, mailbox.user, mailbox.folder, validity)), uids)


def _log_in(client: IMAPClient, mailbox: MailboxSettings, credential: Credential) -> None:
    user, secret = mailbox.user, credential.secret
    sasl = f"user={user}\1auth=Bearer {secret}\1\1" if credential.is_token else f"\0{user}\0{secret}"
    try:
        if credential.is_token or client.has_capability("AUTH=PLAIN"):
            # A refusal may come as a second challenge, to which Gmail wants an empty answer.
            client.sasl_login("XOAUTH2" if credential.is_token else "PLAIN", lambda refusal: "" if refusal else sasl)
        else:
            client.login(user, secret)
    except (LoginError, UnicodeError) as error:
        forget_token(mailbox)
        is_refusal = isinstance(error, LoginError)
        cause = _cause(error, secret, b64encode(sasl.encode()).decode()) if is_refusal else "it cannot be encoded"
        kind = "token" if credential.is_token else "password"
        raise RefusedLoginError(f"{mailbox.host} refused the {kind} of {user}: {cause}.") from None


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, IMAPClientError, ValueError, KeyError) as error:
        raise MailboxError(f"{what}: {_cause(error)}.") from None


def _cause(error: Exception, *secrets: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message.rstrip('.')}). A private one needs ca_file"
    if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
        return "it does not start with TLS. Set starttls = true, or use port 993"
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    text = getattr(error, "strerror", None) or str(error)
    # imaplib gives the repr of bytes. Dovecot adds how long it took, which would make each failure a new one.
    return without_secrets(re.sub(r"^b(['\"])(.*)\1$| \([\d.+ ]+ secs\)", r"\2", text), *secrets)

"""The messages that were taken from the mailbox, and whether the last look at it went well."""

from typing import Any, NamedTuple

from invoice_assets.model.company import Company
from invoice_assets.records.database import transaction
from invoice_assets.records.originals import store_original
from invoice_assets.storage.files import write_atomically

SCHEMA = """
CREATE TABLE IF NOT EXISTS messages (
    file TEXT PRIMARY KEY, identity TEXT UNIQUE, outline TEXT NOT NULL, received_at TEXT NOT NULL,
    listed_bytes INTEGER NOT NULL, error TEXT, sha256 TEXT NOT NULL, size INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS messages_by_outline ON messages (outline, identity);
CREATE TABLE IF NOT EXISTS message_places (
    folder TEXT NOT NULL, uid INTEGER NOT NULL, unfetched_bytes INTEGER, PRIMARY KEY (folder, uid)
);
"""
# In output/, as it is no record: the next look tells it again.
PROBLEM_FILE = "MAILBOX_PROBLEM"


class Place(NamedTuple):
    folder: str
    uid: int


class Message(NamedTuple):
    file: str
    identity: str | None
    """None where it is over the size limit, so that only its header is had."""
    outline: str
    received_at: str
    listed_bytes: int
    error: str | None


def settled_uids(company: Company, folder: str, limit_bytes: int) -> set[int]:
    """Those that were taken, or are still too large to take."""
    query = "SELECT uid FROM message_places WHERE folder = ? AND (unfetched_bytes IS NULL OR unfetched_bytes > ?)"
    with transaction(company, SCHEMA) as records:
        return {uid for (uid,) in records.execute(query, (folder, limit_bytes))}


def add_message(company: Company, place: Place, message: Message, content: bytes) -> None:
    """A known message only gains a place. A whole one takes over the name that its header had."""
    with transaction(company, SCHEMA, write=True) as records:

        def file_where(condition: str, *values: Any) -> str | None:
            row = records.execute(f"SELECT file FROM messages WHERE {condition}", values).fetchone()
            return row and row["file"]

        unfetched_bytes = None if message.identity else message.listed_bytes
        records.execute("INSERT OR REPLACE INTO message_places VALUES (?, ?, ?)", (*place, unfetched_bytes))
        if file_where("identity = ?" if message.identity else "outline = ?", message.identity or message.outline):
            return
        file = file_where("outline = ? AND identity IS NULL", message.outline)
        if not file:
            longer = f"{message.file.removesuffix('.eml')}-{(message.identity or message.outline)[:12]}.eml"
            file = longer if file_where("file = ?", message.file) else message.file
        row = (*message._replace(file=file), store_original(company, content), len(content))
        records.execute("INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def load_messages(company: Company) -> list[dict[str, Any]]:
    with transaction(company, SCHEMA) as records:
        return list(map(dict, records.execute("SELECT * FROM messages ORDER BY file")))


def messages_digest(company: Company) -> str:
    with transaction(company, SCHEMA) as records:
        return str(tuple(records.execute("SELECT count(*), count(identity), max(identity) FROM messages").fetchone()))


def last_problem(company: Company) -> str:
    path = company.output / PROBLEM_FILE
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def note_problem(company: Company, problem: str) -> None:
    if problem != last_problem(company):
        write_atomically(company.output / PROBLEM_FILE, problem.encode())

"""The log of what people decided. Entries are only ever added: an undo is an entry too."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.records import batches
from invoice_assets.records.actions import ACTIONS, Action, Forget, Undo
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import transaction
from invoice_assets.storage.files import digest_of

Chosen = TypeVar("Chosen", bound=Action)

SCHEMA = """
CREATE TABLE IF NOT EXISTS decisions (
    number INTEGER PRIMARY KEY,
    made_at TEXT NOT NULL,
    made_by TEXT NOT NULL,
    reason TEXT NOT NULL,
    action TEXT NOT NULL,
    document_id TEXT NOT NULL,
    sha256 TEXT,
    first_page INTEGER,
    last_page INTEGER,
    details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS decisions_by_document ON decisions (document_id);
CREATE TRIGGER IF NOT EXISTS decisions_are_not_changed BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'Decisions are only added'); END;
CREATE TRIGGER IF NOT EXISTS decisions_are_not_deleted BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'Decisions are only added'); END;
"""


@dataclass(frozen=True)
class Decision:
    number: int
    made_at: datetime
    made_by: str
    reason: str
    action: Action
    binding: Binding


class DecidedSinceError(UserError):
    def __init__(self, decision: Decision) -> None:
        self.decision = decision
        super().__init__(
            f"Nothing was recorded, because {decision.binding.document_id} has had a decision in the meantime "
            f"(no. {decision.number}, by {decision.made_by})."
        )


@dataclass(frozen=True)
class Seen:
    """How far the log went when a person looked at some invoices, which are named by their binding keys."""

    last_number: int
    keys: frozenset[str] = frozenset()

    def including(self, keys: Iterable[str]) -> "Seen":
        return Seen(self.last_number, self.keys.union(keys))

    def check(self, company: Company) -> None:
        with transaction(company, SCHEMA) as connection:
            _check_seen(connection, self)


def append_decision(
    company: Company, binding: Binding, action: Action, *, made_by: str, reason: str, seen: Seen | None = None
) -> Decision:
    with transaction(company, SCHEMA + batches.SCHEMA, write=True) as connection:
        return add_decision(connection, binding, action, made_by=made_by, reason=reason, seen=seen)


def add_decision(
    connection: sqlite3.Connection, binding: Binding, action: Action, *, made_by: str, reason: str, seen: Seen | None
) -> Decision:
    """Inside the caller's write transaction."""
    if not made_by.strip() or not reason.strip():
        raise UserError("A decision needs a name and a reason: both are kept with it.")
    if (batch := batches.batch_holding(connection, binding)) and not _is_about_lessons(connection, action):
        raise UserError(f"{binding.document_id} was exported in batch {batch}. Recall it to change it.")
    if seen:
        _check_seen(connection, seen)
    now = datetime.now(UTC).isoformat()
    added = connection.execute(
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (now, made_by.strip(), reason.strip(), action.name, *binding, action.model_dump_json(exclude_unset=True)),
    )
    return _decision(connection.execute("SELECT * FROM decisions WHERE number = ?", (added.lastrowid,)).fetchone())


def read_decisions(company: Company, *, after: int = 0) -> list[Decision]:
    return _select(company, "number > ?", after)


def decisions_on(company: Company, document_id: str) -> list[Decision]:
    return _select(company, "document_id = ?", document_id)


def decisions_about(company: Company, kind: type[Action]) -> list[Decision]:
    """Those of one kind, with all that may undo or forget them."""
    return _select(company, f"action IN (?, '{Undo.name}', '{Forget.name}')", kind.name)


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    undone = {undo.number for undo in actions_of(decisions, Undo)}
    return [each for each in decisions if not isinstance(each.action, Undo) and each.number not in undone]


def teaching(decisions: Sequence[Decision]) -> list[Decision]:
    """Those that also bear on other invoices than their own."""
    standing = in_force(decisions)
    forgotten = {forget.number for forget in actions_of(standing, Forget)}
    return [each for each in standing if each.number not in forgotten]


def actions_of(decisions: Iterable[Decision], kind: type[Chosen]) -> list[Chosen]:
    return [decision.action for decision in decisions if isinstance(decision.action, kind)]


def log_digest(connection: sqlite3.Connection) -> str:
    """The last entry's number and digest. The digest tells a restored log from the one that it replaced."""
    last = connection.execute("SELECT * FROM decisions ORDER BY number DESC LIMIT 1").fetchone()
    return f"{last['number']}:{digest_of(*last)}" if last else "0:"


def last_number(digest: str) -> int:
    return int(digest.partition(":")[0])


def _is_about_lessons(connection: sqlite3.Connection, action: Action) -> bool:
    if isinstance(action, Undo):
        undone = connection.execute("SELECT action FROM decisions WHERE number = ?", (action.number,)).fetchone()
        return undone["action"] == Forget.name
    return isinstance(action, Forget)


def _check_seen(connection: sqlite3.Connection, seen: Seen) -> None:
    rows = connection.execute("SELECT * FROM decisions WHERE number > ? ORDER BY number DESC", (seen.last_number,))
    for row in rows.fetchall():
        if Binding.of(row).key in seen.keys:
            raise DecidedSinceError(_decision(row))


def _select(company: Company, condition: str, value: str | int) -> list[Decision]:
    with transaction(company, SCHEMA) as connection:
        rows = connection.execute(f"SELECT * FROM decisions WHERE {condition} ORDER BY number", (value,))
        return [_decision(row) for row in rows]


def _decision(row: Mapping[str, Any]) -> Decision:
    made_at, action = datetime.fromisoformat(row["made_at"]), ACTIONS[row["action"]].model_validate_json(row["details"])
    return Decision(row["number"], made_at, row["made_by"], row["reason"], action, Binding.of(row))

"""Export batches, with each invoice frozen as it was exported."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.record_tables import EXPORTS
from invoice_assets.model.schema import with_columns
from invoice_assets.records.binding import Binding
from invoice_assets.records.database import as_blob, transaction
from invoice_assets.storage.files import digest_of

# The key of exported_pages leaves out document_id: the same pages under another name are the same invoice.
SCHEMA = """
CREATE TABLE IF NOT EXISTS batches (
    number INTEGER PRIMARY KEY,
    made_at TEXT NOT NULL,
    made_by TEXT NOT NULL,
    invoice_count INTEGER NOT NULL,
    is_written INTEGER NOT NULL DEFAULT 0,
    voided_at TEXT,
    voided_by TEXT,
    void_reason TEXT,
    invoices BLOB NOT NULL  -- Parquet; last, so that listing the batches does not read it
);
CREATE TABLE IF NOT EXISTS exported_pages (
    sha256 TEXT NOT NULL,
    first_page INTEGER NOT NULL,
    last_page INTEGER NOT NULL,
    document_id TEXT NOT NULL,
    batch INTEGER NOT NULL REFERENCES batches,
    PRIMARY KEY (sha256, first_page, last_page)
);
CREATE INDEX IF NOT EXISTS exported_pages_by_batch ON exported_pages (batch);
CREATE TABLE IF NOT EXISTS batch_layouts (batch INTEGER PRIMARY KEY REFERENCES batches, layout TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS recalls (
    batch INTEGER NOT NULL REFERENCES batches,
    document_id TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    first_page INTEGER NOT NULL,
    last_page INTEGER NOT NULL,
    decision INTEGER PRIMARY KEY,
    last_batch INTEGER NOT NULL,  -- at the time
    is_undone INTEGER NOT NULL DEFAULT 0
);
"""
BATCHES = """
SELECT number, made_at, made_by, is_written, voided_at, voided_by, void_reason, layout,
    invoice_count - coalesce(recalled, 0) AS invoice_count,
    coalesce(recalled, 0) AS recalled_count, coalesce(changes, 0) AS revision
FROM batches LEFT JOIN batch_layouts ON batch_layouts.batch = number LEFT JOIN (
    SELECT batch AS changed, sum(NOT is_undone) AS recalled, sum(1 + is_undone) AS changes FROM recalls GROUP BY batch
) ON changed = number ORDER BY number
"""
BINDING = ", ".join(Binding._fields)
IS_BOUND = " AND ".join(f"{name} = ?" for name in Binding._fields)


@dataclass(frozen=True)
class Batch:
    number: int
    made_at: datetime
    made_by: str
    invoice_count: int
    """Without those that were recalled."""
    recalled_count: int
    revision: int
    """How often a recall, or the undoing of one, has changed it."""
    layout: str | None
    """JSON: its format and the settings that shape its files. None in a batch from before there were formats."""
    is_written: bool
    """False where the export was stopped before its files were whole."""
    voided_at: datetime | None
    voided_by: str | None
    void_reason: str | None


def add_batch(connection: sqlite3.Connection, invoices: pa.Table, made_by: str, layout: str) -> int | None:
    """Takes those of `invoices` that are in no batch, inside the caller's write transaction. None if there are none."""
    number = connection.execute("SELECT coalesce(max(number), 0) + 1 FROM batches").fetchone()[0]
    is_new = [_claim(connection, Binding.of(row), number) for row in invoices.select(Binding._fields).to_pylist()]
    if not any(is_new):
        return None
    new = invoices.filter(pa.array(is_new))
    new = with_columns(new, batch=pa.repeat(number, len(new)))
    connection.execute(
        "INSERT INTO batches (number, made_at, made_by, invoice_count, invoices) VALUES (?, ?, ?, ?, ?)",
        (number, datetime.now(UTC).isoformat(), made_by, len(new), as_blob(new)),
    )
    connection.execute("INSERT INTO batch_layouts VALUES (?, ?)", (number, layout))
    return number


def take_out(connection: sqlite3.Connection, binding: Binding, batch: int | None) -> tuple[int, Binding]:
    """Frees an invoice, and gives its batch and what it was frozen as, for `note_recall`.

    `batch` is the one that the report shows. There it may be frozen with other pages than it is read with today.
    """
    bound = _stored(binding)
    rows = connection.execute("SELECT * FROM exported_pages WHERE sha256 = ? AND document_id = ?", bound[1::-1])
    frozen = {Binding.of(row): row["batch"] for row in rows}
    found = [bound] if bound in frozen else [each for each in frozen if frozen[each] == batch and _meet(each, bound)]
    if not found:
        raise UserError(f"{binding.document_id} is in no batch.")
    if len(found) > 1:
        raise UserError(f"{binding.document_id} was exported as several invoices. Void batch {batch} instead.")
    connection.execute(f"DELETE FROM exported_pages WHERE {IS_BOUND}", found[0])
    return frozen[found[0]], found[0]


def note_recall(connection: sqlite3.Connection, batch: int, frozen: Binding, decision: int) -> None:
    connection.execute(
        "INSERT INTO recalls SELECT ?, ?, ?, ?, ?, ?, max(number), 0 FROM batches", (batch, *frozen, decision)
    )


def put_back(connection: sqlite3.Connection, decision: int) -> None:
    """A later batch may hold its twin or have used its order's balance, so then it is too late."""
    recall = connection.execute("SELECT * FROM recalls WHERE decision = ?", (decision,)).fetchone()
    obstacle = connection.execute(
        "SELECT number FROM batches WHERE number > ? OR number = ? AND voided_at IS NOT NULL",
        (recall["last_batch"], recall["batch"]),
    ).fetchone()
    if obstacle:
        what = "voided" if obstacle["number"] == recall["batch"] else "made"
        raise UserError(f"The recall, decision {decision}, is final, as batch {obstacle['number']} was {what} since.")
    connection.execute("UPDATE recalls SET is_undone = 1 WHERE decision = ?", (decision,))
    _claim(connection, Binding.of(recall), recall["batch"])


def mark_written(company: Company, number: int) -> None:
    with transaction(company, SCHEMA, write=True) as connection:
        connection.execute("UPDATE batches SET is_written = 1 WHERE number = ?", (number,))


def mark_void(company: Company, number: int, *, made_by: str, reason: str) -> None:
    """Its invoices are free to go into a later batch. The batch stays on record with what it held."""
    with transaction(company, SCHEMA, write=True) as connection:
        connection.execute(
            "UPDATE batches SET voided_at = ?, voided_by = ?, void_reason = ? WHERE number = ?",
            (datetime.now(UTC).isoformat(), made_by, reason, number),
        )
        connection.execute("DELETE FROM exported_pages WHERE batch = ?", (number,))


def list_batches(company: Company) -> list[Batch]:
    with transaction(company, SCHEMA) as connection:
        return [_batch(row) for row in connection.execute(BATCHES)]


def live_batch(company: Company, number: int) -> Batch:
    batch = next((batch for batch in list_batches(company) if batch.number == number), None)
    if batch is None:
        raise UserError(f"There is no batch {number}. `invoice-assets export {company.root} --list` shows them.")
    if batch.voided_at:
        raise UserError(f"Batch {number} was voided by {batch.voided_by}: {batch.void_reason}")
    return batch


def batch_invoices(company: Company, number: int) -> pa.Table:
    with transaction(company, SCHEMA) as connection:
        return _thawed(connection, f"number = {number:d}")


def exports_table(company: Company, columns: Sequence[str] = EXPORTS.names) -> pa.Table:
    with transaction(company, SCHEMA) as connection:
        return _thawed(connection, "voided_at IS NULL", columns)


def batch_holding(connection: sqlite3.Connection, binding: Binding) -> int | None:
    row = connection.execute(f"SELECT batch FROM exported_pages WHERE {IS_BOUND}", _stored(binding)).fetchone()
    return row["batch"] if row else None


def exported_after(company: Company, number: int) -> list[Binding]:
    with transaction(company, SCHEMA) as connection:
        rows = connection.execute(f"SELECT {BINDING} FROM exported_pages WHERE batch > ?", (number,))
        return [Binding._make(row) for row in rows]


def batches_digest(company: Company) -> str:
    return digest_of([(batch.number, batch.made_at, batch.voided_at) for batch in list_batches(company)])


def voids_digest(company: Company) -> str:
    """Of all that has left a batch."""
    changed = (batch for batch in list_batches(company) if batch.voided_at or batch.revision)
    return digest_of([(batch.number, batch.voided_at, batch.revision) for batch in changed])


def _claim(connection: sqlite3.Connection, binding: Binding, number: int) -> bool:
    added = connection.execute(
        "INSERT INTO exported_pages (document_id, sha256, first_page, last_page, batch) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        (*_stored(binding), number),
    )
    return added.rowcount == 1


def _stored(binding: Binding) -> Binding:
    """SQLite takes any two nulls to differ, which would let an invoice without bytes or pages in twice."""
    document_id, sha256, first_page, last_page = binding
    return Binding(document_id, sha256 or document_id, first_page or 0, last_page or 0)


def _meet(one: Binding, other: Binding) -> bool:
    """Page 0 stands for a whole file."""
    firsts, lasts = (one.first_page or 0, other.first_page or 0), (one.last_page or 0, other.last_page or 0)
    return 0 in firsts or max(firsts) <= min(lasts)


def _thawed(connection: sqlite3.Connection, condition: str, columns: Sequence[str] = EXPORTS.names) -> pa.Table:
    """Without the recalled invoices."""
    recalled = defaultdict(set)
    for row in connection.execute("SELECT * FROM recalls WHERE NOT is_undone"):
        recalled[row["batch"]].add(Binding.of(row))
    tables = [EXPORTS.schema.empty_table()]
    for row in connection.execute(f"SELECT number, invoices FROM batches WHERE {condition} ORDER BY number"):
        file = pq.ParquetFile(pa.BufferReader(row["invoices"]), page_checksum_verification=True)
        invoices = EXPORTS.conformed(file.read(list({*Binding._fields, *columns})))
        if gone := recalled[row["number"]]:
            bindings = map(Binding.of, invoices.select(Binding._fields).to_pylist())
            invoices = invoices.filter(pa.array([_stored(binding) not in gone for binding in bindings]))
        tables.append(invoices)
    return pa.concat_tables(tables).select(columns)


def _batch(row: Mapping[str, Any]) -> Batch:
    times = {name: row[name] and datetime.fromisoformat(row[name]) for name in ("made_at", "voided_at")}
    values: dict[str, Any] = dict(row) | times | {"is_written": bool(row["is_written"])}
    return Batch(**values)

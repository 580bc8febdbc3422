"""The SQLite file in `records/`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from invoice_assets.model.company import Company
from invoice_assets.model.errors import MachineError, UserError

FORMAT_VERSION = 1
# Long enough for another process to finish taking in a large batch.
BUSY_SECONDS = 120


@contextmanager
def transaction(company: Company, schema: str, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All or nothing. A writer has the database to itself from the start, so what it reads stays true.

    `schema` is the caller's own tables, as `CREATE ... IF NOT EXISTS` statements.
    """
    path = company.records / "records.sqlite"
    with _explained(path), closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
        if not path.stat().st_size and any(company.records.glob("originals/*")):
            raise UserError(f"{path} is missing or empty, so what was exported is unknown. Restore it from a backup.")
        connection.row_factory = sqlite3.Row
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise UserError(f"{path} was written by a later version of Invoice Assets. Upgrade to open it.")
        if version == 0:
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        connection.executescript(schema)
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with connection:
            yield connection


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise MachineError(f"{path}: {error}") from error
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise
        raise UserError(f"{path} cannot be read: {error}. Restore records/ from a backup.") from error

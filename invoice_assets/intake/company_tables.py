"""One of the company's tables. One that has gone missing must not switch its check off."""

from pathlib import Path

import pyarrow as pa

from invoice_assets.intake.tables.loading import load_table
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import TABLE_FILES
from invoice_assets.model.schema import with_columns
from invoice_assets.model.settings import Settings, TableSettings
from invoice_assets.records.remembered import known_tables, remember_table


def load_company_table(company: Company, settings: Settings, name: str, path: Path | None) -> pa.Table | None:
    """None where the company does not have it."""
    if unknown := settings.tables.keys() - TABLE_FILES.keys():
        raise UserError(
            f"{company.settings_file}: there is no table {min(unknown)}; the tables are {', '.join(TABLE_FILES)}"
        )
    known, options = known_tables(company), settings.tables.get(name, TableSettings())
    rows = load_table(name, path, options) if path else None
    if options.retired and not rows:
        return None
    if rows is None:
        if name in known:
            raise _lost(name, f"The table {name} is gone from {company.root}")
        return None
    if known.get(name) and not rows:
        raise _lost(name, f"{path} has no rows, but it had before")
    remember_table(company, name, has_rows=bool(rows))
    if name == "suppliers" and isinstance(usual := settings.company.po_required, bool):
        return with_columns(rows, po_required=rows["po_required"].fill_null(usual))
    return rows


def _lost(name: str, what: str) -> UserError:
    return UserError(
        f"{what}. The last report stays as it is. Put the table back or, if the company no longer has it, "
        f"set `retired = true` under [tables.{name}] in settings.toml."
    )

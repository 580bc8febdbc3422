"""The company's tables for one run. One that has gone missing must not switch its check off."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from invoice_assets.intake.tables.loading import LoadedTable, load_table
from invoice_assets.model import input_tables
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import Settings, TableSettings
from invoice_assets.records.remembered import known_tables, remember_table

TABLES_BY_FILE_NAME = {
    "suppliers": input_tables.SUPPLIERS,
    "purchase_orders": input_tables.PURCHASE_ORDERS,
    "goods_receipts": input_tables.GOODS_RECEIPTS,
    "posted_invoices": input_tables.POSTED_INVOICES,
    "invoices": input_tables.STRUCTURED_INVOICES,
    "intake": input_tables.INTAKE,
}


@dataclass(frozen=True)
class CompanyTables:
    present: dict[str, pa.Table]
    problems: pa.Table

    def rows(self, name: str) -> pa.Table:
        return self.present.get(name, TABLES_BY_FILE_NAME[name].from_rows([]))


def load_company_tables(
    company: Company,
    settings: Settings,
    files: dict[str, Path],
    load: Callable[[str, Path, TableSettings], LoadedTable] = load_table,
) -> CompanyTables:
    if unknown := settings.tables.keys() - TABLES_BY_FILE_NAME.keys():
        raise UserError(
            f"{company.settings_file}: there is no table {min(unknown)}; "
            f"the tables are {', '.join(TABLES_BY_FILE_NAME)}"
        )
    known = known_tables(company)
    present, problems = {}, [input_tables.TABLE_PROBLEMS.from_rows([])]
    for name in TABLES_BY_FILE_NAME:
        options = settings.tables.get(name, TableSettings())
        loaded = load(name, files[name], options) if name in files else None
        has_rows = loaded is not None and loaded.rows.num_rows > 0
        if options.retired and not has_rows:
            continue
        if loaded is None:
            if name in known:
                raise _lost(name, f"The table {name} is gone from {company.root}")
            continue
        if known.get(name) and not has_rows:
            raise _lost(name, f"{files[name]} has no rows, but it had before")
        remember_table(company, name, has_rows=has_rows)
        present[name] = loaded.rows
        problems.append(loaded.problems)
    return CompanyTables(present, pa.concat_tables(problems))


def _lost(name: str, what: str) -> UserError:
    return UserError(
        f"{what}. The last report stays as it is. Put the table back or, if the company no longer has it, "
        f"set `retired = true` under [tables.{name}] in settings.toml."
    )

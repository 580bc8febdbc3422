"""Reads one table's file into its stored form, with every bad row reported and kept."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from invoice_assets.intake.tables.body import read_body
from invoice_assets.intake.tables.cells import BadCell, read_currency
from invoice_assets.intake.tables.columns import INPUT_TABLES, POSTED_INVOICES, InputTable
from invoice_assets.intake.tables.header import find_header
from invoice_assets.intake.tables.rows import CAUSES, MERGED_ROWS, ROW_NUMBER, Row
from invoice_assets.intake.tables.rules import apply_rules, refuse_reversed_signs
from invoice_assets.intake.tables.sheets import open_sheets
from invoice_assets.intake.tables.values import read_values
from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import TABLE_PROBLEMS
from invoice_assets.model.settings import TableSettings

CAUSES_IN_A_PROBLEM = 3


@dataclass(frozen=True)
class LoadedTable:
    rows: pa.Table
    """A bad row has what could be read, and `problem`. Its key is null if that could not be read."""
    problems: pa.Table


def load_table(name: str, path: Path, settings: TableSettings) -> LoadedTable:
    table = INPUT_TABLES[name]
    rows = _read_rows(table, path, _checked(table, settings))
    problems = []
    for row in rows:
        if CAUSES in row or MERGED_ROWS in row:
            found = _problems_of(path.name, row)
            row["problem"] = "; ".join(
                "{file} row {row}: {cause}".format(**problem) for problem in found[:CAUSES_IN_A_PROBLEM]
            )
            problems += found
    stored = pa.array(rows, pa.struct(table.stored_as.schema))
    return LoadedTable(
        pa.Table.from_arrays(stored.flatten(), schema=table.stored_as.schema),
        TABLE_PROBLEMS.from_rows(sorted(problems, key=lambda problem: problem["row"])),
    )


def _read_rows(table: InputTable, path: Path, settings: TableSettings) -> list[Row]:
    header = find_header(path.name, table, open_sheets(path), settings)
    if header is None:
        return []
    rows = read_values(path.name, table, list(header.positions), read_body(path.name, table, header), settings)
    rows = apply_rules(table, rows, header.layout, settings.currency)
    if table is POSTED_INVOICES:
        refuse_reversed_signs(path.name, rows)
    return rows


def _checked(table: InputTable, settings: TableSettings) -> TableSettings:
    place = f"settings.toml, [tables.{table.name}]"
    for name in settings.columns:
        if name not in table.by_name:
            raise UserError(f"{place}: the table has no column {name}. Its columns are {', '.join(table.by_name)}.")
    try:
        return settings.model_copy(update={"currency": settings.currency and read_currency(settings.currency)})
    except BadCell as fault:
        raise UserError(f"{place}: currency {settings.currency!r} {fault}.") from fault


def _problems_of(file: str, row: Row) -> list[Row]:
    return [
        {"file": file, "row": source[ROW_NUMBER], "cause": "; ".join(source[CAUSES])}
        for source in (row, *row.get(MERGED_ROWS, ()))
        if CAUSES in source
    ]

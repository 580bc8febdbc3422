"""Rewrites the lists in docs/ that the code declares, between `<!-- generated: NAME -->` and `<!-- end -->`."""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from invoice_assets.intake.tables.columns import INPUT_TABLES, InputColumn, InputTable
from invoice_assets.intake.tables.presets import ACCOUNT_BESIDE_BANK_CODE, COMMON, PRESETS, Preset
from invoice_assets.model.holds import STATUSES
from invoice_assets.model.published_tables import QUERYABLE_TABLES

DOCS = Path(__file__).resolve().parents[1] / "docs"
BLOCK = re.compile(r"(<!-- generated: (?P<name>[\w-]+) -->).*?(<!-- end -->)", re.DOTALL)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def input_columns() -> str:
    sections = []
    for table in INPUT_TABLES.values():
        rows = [[f"`{column.name}`", _need(table, column), column.description] for column in table.by_name.values()]
        sections += [f"### `{table.name}`", table.description, markdown_table(["Column", "Need", "Meaning"], rows)]
    return "\n\n".join(sections)


def _need(table: InputTable, column: InputColumn) -> str:
    if column.is_required:
        return "required"
    return "ERP exports" if column in table.export_columns else "optional"


def erp_headings() -> str:
    common = [[f"`{name}`", ", ".join(COMMON.headings_of(name))] for name in COMMON.headings]
    common.append(["`bank_account`, beside a `bank_code`", ", ".join(ACCOUNT_BESIDE_BANK_CODE)])
    sections = ["### In any file", markdown_table(["Column", "Headings"], common)]
    for name, presets in PRESETS.items():
        rows = [[preset.erp, _headings(preset)] for preset in presets]
        sections += [f"### In exports of `{name}`", markdown_table(["ERP", "Headings"], rows)]
    return "\n\n".join(sections)


def _headings(preset: Preset) -> str:
    return "; ".join(f"`{name}`: {', '.join(preset.headings_of(name))}" for name in preset.headings)


def statuses() -> str:
    rows = [[f"`{status.code}`", status.meaning, status.remedy] for status in STATUSES.values()]
    return markdown_table(["Status, in order", "Meaning", "What to do"], rows)


def published_tables() -> str:
    sections = []
    for table in QUERYABLE_TABLES:
        key = f" Key: {', '.join(f'`{name}`' for name in table.key)}." if table.key else ""
        rows = [[f"`{column.name}`", _type_name(column.type), column.description] for column in table.columns]
        sections += [f"## `{table.name}`", table.description + key, markdown_table(["Column", "Type", "Meaning"], rows)]
    return "\n\n".join(sections)


def _type_name(data_type: pa.DataType) -> str:
    if pa.types.is_list(data_type):
        return f"list of {_type_name(data_type.value_type)}"
    if pa.types.is_struct(data_type):
        return f"({', '.join(field.name for field in data_type)})"
    if pa.types.is_decimal(data_type):
        return "decimal"
    if pa.types.is_timestamp(data_type):
        return "timestamp"
    if pa.types.is_integer(data_type):
        return "integer"
    return {pa.string(): "text", pa.bool_(): "boolean", pa.date32(): "date"}.get(data_type, str(data_type))


GENERATORS = {
    "input-columns": input_columns,
    "erp-headings": erp_headings,
    "statuses": statuses,
    "published-tables": published_tables,
}


def regenerated(page: str) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}\n{GENERATORS[block['name']]()}\n{block[3]}", page)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for path in sorted(DOCS.glob("*.md")):
        page = path.read_text(encoding="utf-8")
        if (current := regenerated(page)) != page:
            path.write_text(current, encoding="utf-8")
            print(f"Rewrote {path}")


if __name__ == "__main__":
    main()

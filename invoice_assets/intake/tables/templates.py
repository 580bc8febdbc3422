"""A commented example of each table, for a new company's folder."""

from invoice_assets.intake.tables.columns import INPUT_TABLES, InputTable


def template_files() -> dict[str, str]:
    return {f"{table.name}.csv": _template(table) for table in INPUT_TABLES.values()}


def _template(table: InputTable) -> str:
    comments = [
        table.description,
        f"Copy this file into the company folder as {table.name}.csv and replace the example rows.",
        "Lines that start with # may stay. Columns that are not required may go.",
        *(
            f"{column.name}{' (required)' if column.is_required else ''}: {column.description}"
            for column in table.columns
        ),
    ]
    header = ",".join(column.name for column in table.columns)
    return "\n".join([*(f"# {comment}" for comment in comments), header, *table.examples]) + "\n"

"""Answers as JSON and as text for a terminal."""

import json
import math
import textwrap
from datetime import date
from decimal import Decimal
from typing import Any

from invoice_assets.model.wording import printable, text_table
from invoice_assets.questions.answer import Answer

# One long cell must not pad every other row to its width, so it is wrapped.
WIDEST_CELL = 60
MOST_COLUMNS = 6


def json_value(value: Any) -> Any:
    """Decimals become strings, which keep every digit, and dates become ISO 8601."""
    match value:
        case dict():
            return {key: json_value(item) for key, item in value.items()}
        case list() | tuple():
            return [json_value(item) for item in value]
        case Decimal():
            return f"{value:f}"
        case date():
            return value.isoformat()
        case float() if not math.isfinite(value):
            return str(value)
        case None | str() | int() | float():
            return value
    return str(value)


def json_line(value: Any) -> str:
    return json.dumps(json_value(value))


def cut_notice(answer: Answer) -> str:
    return f"Only the first {len(answer.rows):,} rows are given: row_limit in [questions] of settings.toml."


def answer_table(answer: Answer) -> str:
    rows = [[row[name] for name in answer.columns] for row in answer.rows]
    numeric = {position for row in rows for position, value in enumerate(row) if type(value) in (int, float, Decimal)}
    table = text_table(list(map(_cell, answer.columns)), (list(map(_cell, row)) for row in rows), numeric, "simple")
    return table if rows else f"{table}\n(no rows)"


def is_record(answer: Answer) -> bool:
    """One row of many columns is too wide for a table."""
    return len(answer.rows) == 1 and len(answer.columns) > MOST_COLUMNS


def _record(answer: Answer) -> str:
    return text_table(
        (), ((name, _cell(value)) for name, value in answer.rows[0].items() if value not in (None, "")), ()
    )


def _cell(value: Any) -> str:
    text = printable("" if value is None else str(json_value(value)))
    return textwrap.fill(text, WIDEST_CELL, break_on_hyphens=False) if len(text) > WIDEST_CELL else text


def answer_fields(answer: Answer) -> dict[str, Any]:
    names = ("reading", "sql", "rows", "refused", "suggestions", "is_cut", "model")
    return {name: json_value(getattr(answer, name)) for name in names}


def answer_text(answer: Answer) -> str:
    if answer.refused:
        suggestions = (f"  {printable(question)}" for question in answer.suggestions)
        return "\n".join((f"Not answered. {printable(answer.refused)}", "", "You could ask:", *suggestions))
    sql = "\n".join(f"  {printable(line)}" for line in (answer.sql or "").split("\n"))
    notices = [cut_notice(answer)] if answer.is_cut else []
    reading = textwrap.fill(f"Read as: {printable(answer.reading or '')}", 100, break_on_hyphens=False)
    return "\n\n".join(
        (_record(answer) if is_record(answer) else answer_table(answer), *notices, reading, f"SQL:\n{sql}")
    )

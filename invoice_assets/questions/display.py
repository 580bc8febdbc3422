"""Answers as JSON and as text for a terminal."""

import json
import math
import re
import textwrap
from datetime import date
from decimal import Decimal
from typing import Any

from invoice_assets.questions.answer import Answer

# Control characters move the cursor, and direction marks reorder what is shown.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
# One long cell must not pad every other row to its width.
MAX_PADDED_WIDTH = 60


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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


def text_table(answer: Answer) -> str:
    columns = [_text_column(name, [row[name] for row in answer.rows]) for name in answer.columns]
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    return "\n".join(lines if answer.rows else [*lines, "(no rows)"])


def _text_column(name: str, values: list[Any]) -> list[str]:
    heading, *cells = (printable("" if value is None else str(json_value(value))) for value in (name, *values))
    width = min(max(map(len, (heading, *cells))), MAX_PADDED_WIDTH)
    is_numeric = any(type(value) in (int, float, Decimal) for value in values)
    align = str.rjust if is_numeric else str.ljust
    return [align(cell, width) for cell in (heading, "-" * width, *cells)]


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
    return "\n\n".join((text_table(answer), *notices, reading, f"SQL:\n{sql}"))

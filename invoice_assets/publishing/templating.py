"""What the report and the review page share: templates, and how values are shown."""

from collections.abc import Sequence
from decimal import Decimal
from html import escape
from typing import Any, NamedTuple

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from invoice_assets.model.holds import STATUSES
from invoice_assets.model.money import format_money
from invoice_assets.model.wording import counted, plain_number, shown
from invoice_assets.publishing.sheets import Bars, Worksheet


class Bar(NamedTuple):
    label: Any
    value: Any
    width_pct: float


def template_environment(*loaders: BaseLoader) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("invoice_assets.publishing")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shown": shown, "money": format_money, "plain": _plain, "counted": counted}
    environment.globals |= {"bars_of": bars_of, "table_rows": table_rows, "statuses": STATUSES}
    return environment


def bars_of(sheet: Worksheet, chart: Bars) -> list[Bar]:
    rows = sheet.rows[chart.start : chart.start + chart.count]
    sizes = [abs(float(row[chart.value_column] or 0)) for row in rows]
    longest = max(sizes, default=0) or 1
    return [
        Bar(row[chart.label_column], row[chart.value_column], round(100 * size / longest, 1))
        for row, size in zip(rows, sizes, strict=True)
    ]


def table_rows(sheet: Worksheet) -> Markup:
    """Built here, as a template takes several times as long. A phone shows each cell beside its `data-label`."""
    kinds = [_kind([row[column] for row in sheet.rows]) for column in range(len(sheet.headings))]
    headings = [(kind, escape(heading)) for kind, heading in zip(kinds, sheet.headings, strict=True)]
    head = "".join(f'<th class="{kind}">{heading}</th>' for kind, heading in headings)
    starts = [f'<td class="{kind}" data-label="{heading}">' for kind, heading in headings]
    cells = (
        "".join(f"{start}{escape(shown(cell))}</td>" for start, cell in zip(starts, row, strict=True))
        for row in sheet.rows
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in cells)
    return Markup(f"<thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody>")


def _kind(cells: Sequence[Any]) -> str:
    """Numbers line up on the right, and short values are not wrapped."""
    if {int, float, Decimal} & set(map(type, cells)):
        return "number"
    return "short" if all(len(str(cell)) <= 26 for cell in cells) else "text"


def _plain(number: Decimal | None, at_least_digits: int = 0) -> str:
    return "" if number is None else shown(plain_number(number, at_least_digits))

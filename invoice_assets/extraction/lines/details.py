"""Each item's code, description, quantity, price and rate of tax."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.layout.sheet import Cell, Number, count_letters
from invoice_assets.extraction.lines.grouping import item_of_cells
from invoice_assets.extraction.lines.pricing import price_item
from invoice_assets.extraction.ranking.odds import DERIVED
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.model.invoice import Evidence, InvoiceLine
from invoice_assets.model.totals import ZERO
from invoice_assets.values.units import is_unit

BRACKETED_CODE = re.compile(r"\[([^\]]{2,30})\]\s*")
TIMES = re.compile(r"^[xX×] ")
NOT_DESCRIBING = ("position", "item_code", "quantity", "unit_price", "line_amount", "line_rate", "line_tax")


@dataclass(frozen=True)
class ReadLine:
    line: InvoiceLine
    evidence: Evidence
    amount: Number
    rows: frozenset[int]
    is_checked: bool
    """Quantity times price gives the amount."""
    tax_rate: Decimal | None
    has_percent_sign: bool


def read_lines(ranking: Ranking, amounts: Sequence[Number]) -> list[ReadLine]:
    items, parts = item_of_cells(ranking, amounts), defaultdict(list)
    for candidate in ranking.candidates:
        parts[items.get(candidate.cell)].append(candidate)
    return [_read(ranking, amount, parts[index]) for index, amount in enumerate(amounts)]


def _read(ranking: Ranking, amount: Number, parts: Sequence[Candidate]) -> ReadLine:
    def having(role: str) -> list[Candidate]:
        return sorted((c for c in parts if ranking.odds(c, role) > 0), key=lambda c: -ranking.odds(c, role))

    code = next((candidate.text for candidate in having("item_code")), None)
    description = " ".join(filter(None, (_words(ranking, cell, parts) for cell in _describing(ranking, parts))))
    if bracketed := BRACKETED_CODE.match(description):
        code, description = bracketed[1], description[bracketed.end() :]
    pricing = price_item(ranking, amount, [c for c in parts if c.number and c.number is not amount])
    rates = [candidate.number for candidate in having("line_rate") if candidate.number]
    rates = rates or [c.number for c in parts if c.number and c.number.is_percent and ranking.odds(c, "line_rate") > -1]
    rate = sum((number.value for number in rates), ZERO) if rates else None  # several, as for CGST and SGST
    line = InvoiceLine(
        code,
        description or code,
        pricing.quantity,
        pricing.unit_price,
        amount.value,
        pricing.net_amount,
        unit=_unit(ranking, having("quantity")),
    )
    rows = frozenset(candidate.cell.row for candidate in parts)
    is_percent = any(number.is_percent for number in rates)
    return ReadLine(line, amount.evidence(pricing.reason), amount, rows, pricing.is_checked, rate, is_percent)


def _unit(ranking: Ranking, quantities: Sequence[Candidate]) -> str | None:
    """It follows the quantity, in its cell or the next."""
    for quantity in quantities[:1]:
        beside = ranking.sheet.right_of(quantity.cell)
        text = quantity.cell.text[quantity.end :].strip() or (beside.text if beside else "")
        return text if is_unit(text) else None
    return None


def _describing(ranking: Ranking, parts: Sequence[Candidate]) -> list[Cell]:
    """The item's name with the lines that it wraps onto, but without remarks."""
    odds = {c.cell: ranking.odds(c, "description") for c in parts if c.is_cell and c.cell.letters > 1}
    kept = [cell for cell in odds if odds[cell] > DERIVED or odds[cell] == max(odds.values())]
    for above, cell in pairwise(cell for cell in odds if odds[cell] > 0 or cell in kept):
        is_wrapped = cell.row > above.row and (cell.text[0].islower() or above.text[-1] in ",-&/+")
        kept += [above, cell] * (is_wrapped and (above in kept or cell in kept))
    return [cell for cell in odds if cell in kept]


def _words(ranking: Ranking, cell: Cell, parts: Sequence[Candidate]) -> str:
    """Without the figures of other columns that run into it at either end."""
    others = [c for c in parts if c.cell is cell and max(ranking.odds(c, role) for role in NOT_DESCRIBING) > 0]
    start, end = 0, len(cell.text)
    for other in sorted(others, key=lambda other: other.start):
        is_apart = not cell.text[other.end : other.end + 1].isalpha() or TIMES.match(cell.text[other.end :])
        if is_apart and not any(
            character.isalnum() or character == "[" for character in cell.text[start : other.start]
        ):
            start = max(start, other.end)
        elif other.number and count_letters(cell.text[other.end :]) < 2 and ranking.odds(other, "item_code") <= 0:
            end = min(end, other.start)
    words = cell.text[start:end]
    return words if words == cell.text else TIMES.sub("", words.lstrip(" .)-")).rstrip(" .:=@")

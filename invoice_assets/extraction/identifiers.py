"""The invoice's own number, and the orders, deliveries and invoices that it refers to."""

import re
from collections.abc import Sequence

from invoice_assets.extraction.labelled_values import Found
from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.references import Reference, find_references
from invoice_assets.extraction.vocabulary import squeezed

INVOICE_WEIGHTS = {"invoice_number": 10, "invoice_title": 8, "document_number": 7.5, "number": 5, "reference": 3}
CREDIT_WEIGHTS = INVOICE_WEIGHTS | {"credit_number": 12, "credit_title": 11.5, "invoice_title": 4, "invoice_number": 7}
ORDER_WEIGHTS = {"order_number": 10, "any_order_number": 6, "buyer_reference": 5}
CITED_WEIGHTS = {"cited_number": 10, "invoice_number": 8, "invoice_title": 7, "reference": 3}
PREFIXED_ORDER = re.compile(r"\bP\.?O[-#/ ]?\d[\w/-]{2,}")
ORDER_SHAPE = re.compile(r"P-?\d{4,}|45\d{8}")
TRUSTED_SCORE = 5
LEAST_SCORE = 1.5
CLEAR_LEAD = 0.75
SURE_CONFIDENCE = 0.9
CERTAIN_CONFIDENCE = 0.97
POOR_PAGE_SHARE = 0.25
LEAST_CONFIDENCE = 0.6


def number_candidates(sheet: Sheet, is_credit: bool) -> list[Reference]:
    """The likeliest first."""
    found = find_references(sheet, CREDIT_WEIGHTS if is_credit else INVOICE_WEIGHTS)
    return sorted((r for r in found if r.score >= LEAST_SCORE), key=lambda r: (-r.score, r.cell.row))


def find_invoice_id(sheet: Sheet, is_credit: bool) -> Found[str] | None:
    candidates = number_candidates(sheet, is_credit)
    return candidates[0].found(_doubt(sheet, candidates[0], candidates[1:])) if candidates else None


def _doubt(sheet: Sheet, best: Reference, others: Sequence[Reference]) -> str | None:
    if best.score < TRUSTED_SCORE:
        return f"{best.value} is labelled only {best.label}, which may not be the invoice's number"
    for other in others:
        if other.score > best.score - CLEAR_LEAD and squeezed(other.value) != squeezed(best.value):
            return f"Both {best.value} and {other.value} are given as the number"
    if sibling := _next_in_list(sheet, best):
        return f"The page lists several invoices, such as {best.value} and {sibling}"
    again = re.compile(rf"(?<![\w.,/-]){re.escape(best.value)}(?![\w/-]|[.,]\d)")
    is_repeated = len(best.value) > 3 and any(again.search(cell.text) for cell in sheet.cells if cell is not best.cell)
    return _misreading(sheet, best) if best.cell.is_ocr and not is_repeated else None


def _next_in_list(sheet: Sheet, number: Reference) -> str | None:
    """A number of the same shape in the next row, where each row has its own amount."""
    below = sheet.under(number.cell, lines=1.5)
    if below is None or below.text == number.value:
        return None
    is_alike = re.sub(r"\d", "0", number.value) == re.sub(r"\d", "0", below.text)
    has_amounts = all(any(n.is_money for n in sheet.rows[cell.row].numbers) for cell in (number.cell, below))
    return below.text if is_alike and has_amounts else None


def _misreading(sheet: Sheet, number: Reference) -> str | None:
    """A line's confidence is that of its weakest character, which may be in the label rather than the number."""
    line = number.cell.line
    if number.cell.is_cut_off and (number.start == 0 or line.text.endswith(number.value)):
        return "The number runs off the edge of the image"
    for reading in line.alternatives:
        # Among capitals, a small L can only be a capital I.
        if squeezed(number.value) not in squeezed(reading.replace("l", "I") if number.value.isupper() else reading):
            return f'The number may also be read as "{reading}"'
    is_weak_elsewhere = bool(line.alternatives) and len(line.text) > len(number.value) + 3
    least = LEAST_CONFIDENCE if is_weak_elsewhere else SURE_CONFIDENCE
    # No arithmetic checks a number, so on a page where much else is unclear it must be read beyond doubt.
    if sum(cell.line.confidence < SURE_CONFIDENCE for cell in sheet.cells) > POOR_PAGE_SHARE * len(sheet.cells):
        least = CERTAIN_CONFIDENCE
    return "The number is hard to read" if line.confidence < least else None


def find_orders(sheet: Sheet, invoice_id: str | None) -> list[Reference]:
    """Those under the most explicit kind of label: a plain "Order no." is often the supplier's own."""
    labelled = find_references(sheet, ORDER_WEIGHTS, may_be_several=True, qualified_cost=2)
    orders = [order for order in labelled if order.score > 3 and len(order.value) > 1]
    orders += [order for order in find_references(sheet, {"reference": 5}) if ORDER_SHAPE.fullmatch(order.value)]
    for cell in sheet.cells:
        for found in PREFIXED_ORDER.finditer(cell.text):
            if not any(order.cell is cell and order.start < found.end() and order.score > 6 for order in orders):
                orders.append(Reference(found[0], cell, found.start(), 9, "by its prefix"))
    orders = [order for order in orders if order.value != invoice_id]
    best = max((order.score for order in orders), default=0)
    return sorted((order for order in orders if order.score >= best - 2.5), key=lambda o: (o.cell.row, o.start))


def find_cited_invoice(sheet: Sheet, own_id: str | None) -> Found[str] | None:
    cited = [r for r in find_references(sheet, CITED_WEIGHTS, qualified_cost=0) if r.value != own_id and r.score >= 2]
    return max(cited, key=lambda reference: reference.score).found() if cited else None


def find_deliveries(sheet: Sheet) -> tuple[str, ...]:
    deliveries = find_references(sheet, {"delivery_number": 10}, may_be_several=True)
    return tuple(dict.fromkeys(delivery.value for delivery in deliveries))

"""The invoice's date, its due date and the period that it bills."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from invoice_assets.extraction.dates import PrintedDate, bare_date, find_dates
from invoice_assets.extraction.labelled_values import (
    FIELD_CONCEPTS,
    Found,
    Place,
    is_qualified,
    places_for,
    printed_label,
)
from invoice_assets.extraction.layout import Cell, Sheet, count_letters

ISSUE_WEIGHTS = {"invoice_date": 10, "date": 7, "tax_point": 5}
DUE_WEIGHTS = {"due_date": 10, "deadline": 7}
OTHER_WEIGHTS = {"other_date": 10, "period": 10, "cited_number": 10, "order_number": 10, "delivery_number": 10}
OWN_NUMBERS = frozenset({"invoice_number", "credit_number", "document_number", "number"})
OTHER_NUMBERS = frozenset({"order_number", "any_order_number", "delivery_number", "buyer_reference", "cited_number"})
TITLES = frozenset({"invoice_title", "invoice_number", "credit_title", "credit_number"})
UNLABELLED_SCORE = 3.0
MONTH_FIRST_COUNTRIES = frozenset({"US", "PH", "PR"})
EITHER_ORDER_COUNTRIES = frozenset({"CA"})
SURE_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Dated:
    printed: PrintedDate
    cell: Cell
    score: float
    reason: str

    @property
    def key(self) -> tuple[int, int]:
        return id(self.cell), self.printed.start


def find_header_dates(
    sheet: Sheet, item_rows: set[int], country: str | None, currency: str | None
) -> tuple[Found[date] | None, Found[date] | None]:
    """The invoice date and the due date."""
    dues = _labelled(sheet, DUE_WEIGHTS, item_rows)
    others = _labelled(sheet, OTHER_WEIGHTS, item_rows)
    claimed = {dated.key: dated.score for dated in (*others, *dues)}
    issues = [d for d in _labelled(sheet, ISSUE_WEIGHTS, item_rows) if d.score >= claimed.get(d.key, 0) - 1]
    issues += [dated for dated in _unlabelled(sheet, item_rows) if dated.key not in claimed]
    issue = max(issues, key=lambda dated: dated.score, default=None)
    due = _last_due([dated for dated in dues if issue is None or dated.key != issue.key])
    is_day_first = _infer_order(sheet, issue, due, country, currency)
    return _settle(issue, is_day_first, currency), _settle(due, is_day_first, currency)


def _last_due(dues: list[Dated]) -> Dated | None:
    """Of dates that are labelled alike, the earlier ones end a discount."""
    best = max((dated.score for dated in dues), default=0)
    likely = sorted(
        (dated for dated in dues if dated.score > best - 0.5 * (best > 7) - 1e-9), key=lambda dated: -dated.score
    )
    return max(likely, key=lambda dated: dated.printed.day_first or dated.printed.month_first or date.min, default=None)


def find_billing_period(sheet: Sheet) -> str | None:
    for cell, label in sheet.labelled("period"):
        for place in places_for(sheet, cell, label):
            text = place.cell.text[place.start :]
            if re.search(r"\d\d", text) and len(text) < 60:
                return text
    return None


def _labelled(sheet: Sheet, weights: Mapping[str, float], item_rows: set[int]) -> list[Dated]:
    found = []
    for concept, weight in weights.items():
        for cell, label in sheet.labelled(concept):
            if concept == "deadline" and not cell.concepts & {"paying", "terms", "due", "due_date"}:
                continue
            for place in places_for(sheet, cell, label):
                printed = _date_at(place, is_label_clear=concept in ("invoice_date", "due_date") and len(label.key) > 5)
                if printed is None or place.cell.row in item_rows:
                    continue
                score = weight - place.cost - 0.01 * min(cell.row, 100) - 2 * (cell.page != sheet.cells[0].page)
                if concept in ISSUE_WEIGHTS and item_rows and cell.row > max(item_rows):
                    score -= 3.5  # under the lines are the dates of signatures, payments and permits
                if is_qualified(cell, label):
                    score -= 4.5 if concept == "date" else 1.5
                if ":" in place.cell.text[place.start : printed.start]:
                    score -= 3.5  # the label goes on, and may be another date's
                if concept == "date" and _dates_something_else(sheet, cell, place):
                    score -= 5
                found.append(Dated(printed, place.cell, score, f"Labelled {printed_label(cell, label)}"))
                break
    return found


def _date_at(place: Place, is_label_clear: bool) -> PrintedDate | None:
    """Allows for a weekday or a short word before the date, but not for another field's label."""
    cell = place.cell
    for printed in cell.dates:
        if printed.end > place.start:
            between = cell.text[place.start : printed.start]
            if is_label_clear and place.cost == 0 and len(between) < 24:
                others = [label for label in cell.labels if place.start <= label.start < printed.start]
                return None if any(label.concepts & FIELD_CONCEPTS for label in others) else printed
            return printed if count_letters(between) <= 12 and ":" not in between else None
    others = (find_dates(reading) for reading in cell.line.alternatives)
    return bare_date(cell.text, place.start) or next((dates[0] for dates in others if dates), None)


def _unlabelled(sheet: Sheet, item_rows: set[int]) -> list[Dated]:
    """A date by itself, after a place name or after the invoice's number."""
    found = []
    for cell in sheet.cells:
        if len(cell.dates) != 1 or cell.row in item_rows or cell.page != sheet.cells[0].page:
            continue
        printed = cell.dates[0]
        score = UNLABELLED_SCORE - cell.box.top / cell.view.height
        left = sheet.left_of(cell) if printed.start == 0 else None
        caption = left if left and cell.box.left - left.box.right < 150 else cell
        if any(label.concepts & TITLES and count_letters(caption.text[: label.start]) < 7 for label in caption.labels):
            score += 4.5 if len(caption.text) < 70 else 0
        elif count_letters(cell.text[: printed.start]) > 28 or ":" in cell.text[: printed.start][-3:]:
            continue
        found.append(Dated(printed, cell, score, "The date in the heading"))
    return found


def _dates_something_else(sheet: Sheet, caption: Cell, place: Place) -> bool:
    """As in "Order no./Date", or at the head of a column in a list of amounts."""
    is_listed = place.cost >= 1 and any(n.is_money for n in sheet.rows[place.cell.row].numbers)
    has_number = any(c.concepts & OWN_NUMBERS for c in sheet.rows[caption.row].cells)
    return bool(caption.concepts & OTHER_NUMBERS and place.cell is not caption) or (is_listed and not has_number)


def _infer_order(
    sheet: Sheet, issue: Dated | None, due: Dated | None, country: str | None, currency: str | None
) -> bool | None:
    """Whether days come before months; None if nothing says."""
    unsure = next((dated.printed for dated in (issue, due) if dated and dated.printed.is_ambiguous), None)
    if unsure is None:
        return None
    alike = [printed for cell in sheet.cells for printed in cell.dates if printed.separator == unsure.separator]
    orders = {printed.day_first is not None for printed in alike if not (printed.day_first and printed.month_first)}
    if len(orders) == 1:
        return orders.pop()
    if issue and due and (by_terms := _order_by_terms(sheet, issue.printed, due.printed)) is not None:
        return by_terms
    if country in MONTH_FIRST_COUNTRIES and not sheet.languages:
        return False
    if unsure.separator == "." or sheet.languages or (country and country not in EITHER_ORDER_COUNTRIES):
        return True
    return None if currency in (None, "USD", "CAD", "PHP") else True


def _order_by_terms(sheet: Sheet, issue: PrintedDate, due: PrintedDate) -> bool | None:
    """The order in which the days between the two dates are those of the payment terms, or are at least not negative."""
    if not (issue.day_first and issue.month_first and due.day_first and due.month_first):
        return None
    days = {True: (due.day_first - issue.day_first).days, False: (due.month_first - issue.month_first).days}
    terms = {int(n) for cell, _ in sheet.labelled("terms") for n in re.findall(r"(?<!\d)\d{1,3}(?!\d)", cell.text)}
    for fitting in ([o for o in days if days[o] in terms], [o for o in days if days[o] >= 0]):
        if len(fitting) == 1:
            return fitting[0]
    return None


def _settle(dated: Dated | None, is_day_first: bool | None, currency: str | None) -> Found[date] | None:
    if dated is None:
        return None
    printed, cell = dated.printed, dated.cell
    evidence = cell.evidence(dated.reason, printed.start, printed.end)
    doubt = None
    if printed.is_ambiguous and is_day_first is None:
        doubt = f"{evidence.text} may be {printed.day_first} or {printed.month_first}"
        is_day_first = currency not in (None, "USD")
    elif cell.is_cut_off or (cell.line.confidence < SURE_CONFIDENCE and _has_other_reading(cell, printed)):
        doubt = "The date is hard to read"
    preferred = printed.day_first if is_day_first else printed.month_first
    value = preferred or printed.day_first or printed.month_first
    return Found(value, evidence, doubt) if value else None


def _has_other_reading(cell: Cell, printed: PrintedDate) -> bool:
    others = [other for reading in cell.line.alternatives for other in find_dates(reading)[:1]]
    return not cell.line.alternatives or any(other.day_first != printed.day_first for other in others)

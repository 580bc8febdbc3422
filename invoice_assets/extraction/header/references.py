"""The orders, deliveries, sites and invoices that a document refers to: the codes that stand after their labels."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from invoice_assets.extraction.candidates.codes import code_spans
from invoice_assets.extraction.layout.places import Found, Place, is_qualified, places_for, printed_label
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.layout.vocabulary import Label

LIST_SEPARATOR = re.compile(r"\s*(?:[,;&+]|and|und|et)\s*")
PREFIXED_ORDER = re.compile(r"\bP\.?O[-#/ ]?\d(?:[\w-]|/(?!\d\d?\.)){2,}")
ORDER_SHAPE = re.compile(r"P-?\d{4,}|45\d{8}")


class Reference(NamedTuple):
    value: str
    cell: Cell
    start: int
    reason: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.value)

    def found(self) -> Found[str]:
        return Found(self.value, self.cell.evidence(self.reason, self.start, self.end))


def codes_at(place: Place) -> list[Reference]:
    """The code that starts at the place, and any of about its length that are listed after it."""
    cell, position, codes = place.cell, place.start, list[Reference]()
    spans = [(a, b) for a, b in code_spans(cell) if not any(d.start <= a and b <= d.end for d in cell.dates)]
    while ends := [end for start, end in spans if start == position]:
        codes.append(
            Reference(cell.text[position : max(ends) if max(ends) == len(cell.text) else ends[0]], cell, position)
        )
        if not (separator := LIST_SEPARATOR.match(cell.text, codes[-1].end)):
            break
        position = separator.end()
    return [code for code in codes if abs(len(code.value) - len(codes[0].value)) <= 2]


def labelled_codes(sheet: Sheet, *concepts: str, may_be_qualified: bool = True) -> Iterator[Reference]:
    for cell, label in sheet.labelled(*concepts):
        if _is_prefix_of_code(cell, label) or (is_qualified(cell, label) and not may_be_qualified):
            continue
        places = sorted(places_for(sheet, cell, label), key=lambda place: place.cost)
        listed = (codes for place in places if (codes := codes_at(place)) and _is_value(cell, codes[-1]))
        yield from (code._replace(reason=f"Labelled {printed_label(cell, label)}") for code in next(listed, ()))


def _is_prefix_of_code(cell: Cell, label: Label) -> bool:
    """As "PO" is in PO-1234."""
    printed, rest = cell.text[label.start : label.end], cell.text[label.end : label.end + 2]
    is_joined = rest[:1].isdigit() or (rest[:1] in "-/_" and rest[1:].isalnum())
    return is_joined and len(printed) <= 3 and printed.isalpha()


def _is_value(caption: Cell, code: Reference) -> bool:
    """In another cell, a code with words after it is the start of an address or of the terms."""
    cell = code.cell
    starts = [label.start for label in cell.labels] + [printed.start for printed in cell.dates]
    starts = [start for start in starts if start >= code.end]
    has_words = any(map(str.isalpha, cell.text[code.end : min(starts, default=None)]))
    is_short = len(code.value) < 3
    return (
        len(code.value) > 1
        and not (is_short and "terms" in cell.concepts)
        and not (has_words and (is_short or cell is not caption))
    )


def find_orders(sheet: Sheet, invoice_id: str | None, heading_rows: set[int]) -> list[Reference]:
    """Those under the most explicit kind of label: a plain "Order no." is often the supplier's own."""
    explicit = list(labelled_codes(sheet, "order_number"))
    for cell in sheet.cells:
        for found in PREFIXED_ORDER.finditer(cell.text):
            if not any(
                order.cell is cell and order.start < found.end() and found.start() < order.end for order in explicit
            ):
                explicit.append(Reference(found[0], cell, found.start(), "Known by its prefix"))
    plain = [
        *labelled_codes(sheet, "any_order_number"),
        *labelled_codes(sheet, "buyer_reference", may_be_qualified=False),
    ]
    plain += [order for order in labelled_codes(sheet, "reference") if ORDER_SHAPE.fullmatch(order.value)]
    plain = [order for order in plain if order.cell.row - 1 not in heading_rows or order.start]
    kinds = ([order for order in orders if order.value != invoice_id] for orders in (explicit, plain))
    return sorted(next(filter(None, kinds), ()), key=lambda order: (order.cell.row, order.start))


def find_cited_invoice(sheet: Sheet, own_id: str | None) -> Found[str] | None:
    cited = labelled_codes(sheet, "cited_number", "invoice_number", "invoice_title", "reference")
    return next((code.found() for code in cited if code.value != own_id), None)


def distinct(codes: Sequence[Reference] | Iterator[Reference]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(code.value for code in codes))

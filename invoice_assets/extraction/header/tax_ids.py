"""The tax IDs on a page, and which is the supplier's."""

import re
from collections.abc import Iterator

from invoice_assets.extraction.layout.places import Found, places_for, printed_label
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.values.tax_ids import is_same_tax_id

TAX_ID = re.compile(
    r"(?:[A-Z]{2,3}[ -]?)?[A-Z]{0,4}\d[\dA-Z]*(?:[ ./-](?:\d[\dA-Z]*|[A-Z]\d+|[A-Z](?![\w.])|RT ?\d+))*"
)
VAT_NUMBER = re.compile(
    r"\b(?:ATU|BE|CHE|CZ|DE|DK|ES|FI|FR|GB|IE|IT|LU|NL|NO|PL|PT|SE)[ -]?[A-Z]?\d(?:[ .]?\d|B(?=\d)){6,12}"
)


def find_supplier_tax_id(sheet: Sheet, buyer_cells: set[Cell], own_ids: tuple[str, ...]) -> Found[str] | None:
    """A VAT number is preferred to a national one, and the buyer's is never taken, wherever it is printed."""
    printed = list(tax_ids(sheet))
    buyers = [*own_ids, *(found.value for cell, found in printed if cell in buyer_cells)]
    for candidates in (printed, _unlabelled_vat_numbers(sheet)):
        others = [found for cell, found in candidates if cell not in buyer_cells]
        suppliers = [found for found in others if not any(is_same_tax_id(found.value, buyer) for buyer in buyers)]
        if suppliers:
            return max(suppliers, key=lambda found: found.value[:2].isalpha())
    return None


def _unlabelled_vat_numbers(sheet: Sheet) -> Iterator[tuple[Cell, Found[str]]]:
    """As in "CHE-116.281.710 MWST"."""
    for cell, _ in sheet.labelled("tax"):
        if found := VAT_NUMBER.search(cell.text):
            yield cell, Found(found[0], cell.evidence("Shaped like a VAT number", found.start(), found.end()))


def tax_ids(sheet: Sheet) -> Iterator[tuple[Cell, Found[str]]]:
    """Each with the cell of its label."""
    for cell, label in sorted(sheet.labelled("tax_id", "buyer_tax_id", "tax"), key=lambda place: place[0].row):
        for place in places_for(sheet, cell, label):
            found = TAX_ID.match(place.cell.text, place.start)
            if not found or not 7 <= sum(map(str.isdigit, found[0])) + 2 * (len(found[0]) > 11) <= 20:
                continue
            is_amount = re.search(r"[.,]\d\d$", found[0]) or place.cell.text[found.end() :].startswith(",0")
            if "tax" in label.concepts and (is_amount or (place.cell is not cell and not VAT_NUMBER.match(found[0]))):
                continue
            evidence = place.cell.evidence(f"Labelled {printed_label(cell, label)}", found.start(), found.end())
            yield cell, Found(found[0], evidence)
            break

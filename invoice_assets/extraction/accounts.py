"""The supplier's tax ID and bank accounts."""

import re
from collections.abc import Iterator

from invoice_assets.extraction.labelled_values import Found, places_for, printed_label
from invoice_assets.extraction.layout import Cell, Sheet
from invoice_assets.extraction.vocabulary import squeezed

IBAN_LENGTHS = {
    15: "NO", 16: "BE", 18: "DK FI FO GL NL", 19: "MK SI", 20: "AT BA EE KZ LT LU XK", 21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS", 23: "AE GI IL OM", 24: "AD CZ ES MD PK RO SA SE SK TN", 25: "PT", 26: "IS TR",
    27: "FR GR IT MC SM", 28: "AL AZ CY DO HU LB PL", 29: "BR EG QA UA", 30: "JO KW MU", 31: "MT",
}  # fmt: skip
LENGTH_BY_COUNTRY = {country: length for length, listed in IBAN_LENGTHS.items() for country in listed.split()}
IBAN = re.compile(r"(?:(?<![A-Za-z\d])|(?<=IBAN))([A-Z]{2}) ?\d\d(?:[ .-]{0,2}[A-Z\d]){11,32}")
TAX_ID = re.compile(
    r"(?:[A-Z]{2,3}[ -]?)?[A-Z]{0,4}\d[\dA-Z]*(?:[ ./-](?:\d[\dA-Z]*|[A-Z]\d+|[A-Z](?![\w.])|RT ?\d+))*"
)
VAT_NUMBER = re.compile(
    r"\b(?:ATU|BE|CHE|CZ|DE|DK|ES|FI|FR|GB|IE|IT|LU|NL|NO|PL|PT|SE)[ -]?[A-Z]?\d(?:[ .]?\d|B(?=\d)){6,12}"
)


def find_ibans(sheet: Sheet, buyer_cells: set[Cell]) -> list[Found[str]]:
    """One that is labelled is kept even with wrong check digits, so that it is still compared with the supplier's."""
    accounts: dict[str, Found[str]] = {}
    for cell in sheet.cells:
        if len(cell.text) < 15 or (cell in buyer_cells and "IBAN" not in cell.text) or "direct_debit" in cell.concepts:
            continue
        for found in IBAN.finditer(cell.text):
            account = _likeliest_iban(sheet, found, cell)
            is_labelled = "IBAN" in sheet.rows[cell.row].text.upper() and found[1] in LENGTH_BY_COUNTRY
            if _is_valid_iban(account) or is_labelled:
                reason = "Its check digits are right" if _is_valid_iban(account) else 'Labelled "IBAN"'
                accounts.setdefault(account, Found(account, cell.evidence(reason, found.start(), found.end())))
    return list(accounts.values())


def _likeliest_iban(sheet: Sheet, found: re.Match[str], cell: Cell) -> str:
    """Check digits tell which reading is right."""
    readings = [found, *filter(None, map(IBAN.search, cell.line.alternatives))]
    compact = [squeezed(re.split(" BIC| SWIFT", reading[0])[0]).upper() for reading in readings]
    if found.end() == len(cell.text) and (below := sheet.under(cell, lines=1)):
        compact.append(compact[0] + squeezed(below.text).upper())  # it may wrap
    accounts = [account[: LENGTH_BY_COUNTRY.get(account[:2], 34)] for account in compact]
    if cell.is_ocr:
        accounts.append(accounts[0][:8] + accounts[0][8:].replace("O", "0").replace("I", "1"))
    return next(filter(_is_valid_iban, accounts), accounts[0])


def _is_valid_iban(account: str) -> bool:
    is_whole = account.isascii() and len(account) == LENGTH_BY_COUNTRY.get(account[:2])
    return is_whole and int("".join(str(int(character, 36)) for character in account[4:] + account[:4])) % 97 == 1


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


def is_same_tax_id(one: str, other: str) -> bool:
    """With or without the country's prefix."""
    short, long = sorted((squeezed(one), squeezed(other)), key=len)
    return bool(short) and long.endswith(short) and len(long) - len(short) <= 3

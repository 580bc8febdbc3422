"""The IBANs on a page, whoever's they are."""

import re
from collections.abc import Iterator

from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.payment.printed_account import PrintedAccount
from invoice_assets.values.accounts import iban_length, is_valid_iban
from invoice_assets.values.text import squeezed

# One that ends its line may go on in the next.
IBAN = re.compile(
    r"(?:(?<![A-Za-z\d])|(?<=IBAN))([A-Z]{2}) ?\d\d(?:(?P<whole>(?:[ .-]{0,2}[A-Z\d]){11,32})|(?: ?[A-Z\d]){0,10}$)"
)
MASK = re.compile(r"XXX|XX(?= |$)")
CREDITOR_ID = re.compile(r"[A-Z]{2}\d\dZZZ")
LONGEST = 34


def find_ibans(sheet: Sheet) -> Iterator[PrintedAccount]:
    """One that is labelled is kept even with wrong check digits, so that it is still compared with the supplier's."""
    for cell in sheet.cells:
        for found in _shaped(cell.text):
            account = _likeliest(sheet, found, cell)
            if is_valid_iban(account):
                yield PrintedAccount(account, cell, *found.span(), "Its check digits are right")
            elif found["whole"] and "IBAN" in sheet.rows[cell.row].text.upper() and not _is_masked(account, found):
                yield PrintedAccount(account, cell, *found.span(), 'Labelled "IBAN"')


def _shaped(text: str) -> Iterator[re.Match[str]]:
    """A match may run on into the next account, so the search goes on from where this one must end."""
    position = 0
    while found := IBAN.search(text, position):
        length = iban_length(found[1])
        if length and not CREDITOR_ID.match(found[0].replace(" ", "")):
            yield found
        position = found.start() + min(length or 2, len(found[0]))


def _is_masked(account: str, found: re.Match[str]) -> bool:
    after = found.string[found.end() :].lstrip()
    return bool(MASK.search(account)) or (after.startswith(("*", "•", "xx", "…")) and not _is_whole(account))


def _likeliest(sheet: Sheet, found: re.Match[str], cell: Cell) -> str:
    """Check digits tell which reading is right."""
    readings = [found, *filter(None, map(IBAN.search, cell.line.alternatives))]
    compact = [squeezed(re.split(" BIC| SWIFT", reading[0])[0]).upper() for reading in readings]
    if found.end() == len(cell.text) and (below := sheet.under(cell, lines=1.2)):
        compact.append(compact[0] + squeezed(below.text).upper())
    accounts = [account[: iban_length(account[:2]) or LONGEST] for account in compact]
    if cell.is_ocr:
        accounts.append(accounts[0][:8] + accounts[0][8:].replace("O", "0").replace("I", "1"))
    return next(filter(is_valid_iban, accounts), accounts[0])


def _is_whole(account: str) -> bool:
    return account.isascii() and len(account) == iban_length(account[:2])

"""Looking anywhere on a page for what the company's tables and earlier invoices lead it to expect."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.learning import spots
from invoice_assets.learning.directory import Directory, Supplier
from invoice_assets.learning.knowledge import Order
from invoice_assets.learning.landmarks import item_rows
from invoice_assets.learning.lessons import Teacher
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.learning.shapes import CLOSES, OPENS, series_pattern, spelling_pattern
from invoice_assets.learning.spots import Printing
from invoice_assets.model.invoice import Evidence
from invoice_assets.values.accounts import compact
from invoice_assets.values.names import LEGAL_FORM, has_legal_form, name_key
from invoice_assets.values.tax_ids import tax_key
from invoice_assets.values.text import squeezed

SEPARATOR = re.compile(r"\s*(?:[|•·©]|,(?= )| [-–/] )\s*(?:\d{4} )?")
# The words by which a sender names itself in a sentence. After any others, a name is only mentioned.
OWN_NAME = re.compile(
    r"(?i)\b(?:(?:trading (?:name|style|division)|brand|division) of|payable to|issued by|eine marke der"
    r"|une marque de|una marca de|un marchio di|handelsnaam van):? "
)
TAX_ID = r"(?<![\w/-])(?:[A-Z]{2,3}[ -]?)?[A-Z]?\d(?:[ .-]?[\dA-Z]){6,14}(?!\w)"
LONGEST_CAPTION = 3
# Anything shorter could be on the page by chance.
SHORTEST_ORDER = 5
SHARED_DIGITS = 2


def recognise_supplier(reading: SecondReading, directory: Directory) -> Supplier | None:
    """A name with a legal form that the reader is sure of is the sender's, listed or not. A brand may not be."""
    invoice = reading.invoice
    if not reading.is_doubted("supplier_name") and has_legal_form(invoice.supplier_name or ""):
        return None
    found = dict(_signs_of_suppliers(reading, directory))
    if len(found) != 1:
        return None
    ((supplier, evidence),) = found.items()
    is_rivalled = (
        has_legal_form(invoice.supplier_name or "") and directory.find(invoice.supplier_name, None) != supplier
    )
    is_eligible = supplier.name and (supplier.supplier_id or reading.is_doubted("supplier_name"))
    if is_rivalled or supplier.contradicts(invoice.supplier_tax_id) or not is_eligible:
        return None
    reading.take("supplier_name", supplier.name, evidence)
    reading.lift_doubts("supplier_name")
    return supplier


def recognise_by_layout(reading: SecondReading, fitting: Mapping[Supplier, Teacher]) -> Supplier | None:
    """A sister company may print on the same form, so a name with a legal form is doubted and not overruled."""
    read = reading.invoice.supplier_name or ""
    if len(fitting) != 1:
        return None
    ((supplier, teacher),) = fitting.items()
    lesson = teacher.lessons["supplier_name"]
    if supplier.contradicts(reading.invoice.supplier_tax_id):
        return None
    if has_legal_form(read) and not any(spots.is_same(read, each) for each in (lesson.misread, lesson.constant)):
        reading.doubt("supplier_name", f"It is laid out like a bill from {supplier.name}, {teacher.source}")
        return None
    reading.take("supplier_name", lesson.constant, Evidence(None, None, "", f"Known by its layout, {teacher.source}"))
    return supplier


def recognise_orders(reading: SecondReading, orders: Sequence[Order]) -> None:
    """Of that supplier alone, and closed ones only failing open ones. A number that may be the company's stays."""
    invoice, text = reading.invoice, squeezed(" ".join(cell.text for cell in reading.sheet.cells))
    wanted = {po_id: key for po_id, _ in orders if len(key := squeezed(po_id)) >= SHORTEST_ORDER and key in text}
    found = {
        po_id: printing
        for po_id, key in wanted.items()
        for printing in spots.codes(reading.sheet, f"{OPENS}{spelling_pattern(po_id)}{CLOSES}")
        if key != squeezed(reading.value("invoice_id") or "") and (not key.isdecimal() or printing.text.isdecimal())
    }
    found = {po_id: found[po_id] for po_id, is_closed in orders if po_id in found and not is_closed} or found
    read = reading.value("po_ids")
    is_ours = any(re.search(series_pattern(po_id), each) for po_id in found for each in read)
    if found and not is_ours and invoice.document_type != "other":
        reading.take("po_ids", tuple(found), next(iter(found.values())).evidence("One of the supplier's orders"))


def compare_number(reading: SecondReading, earlier: Collection[str]) -> None:
    """Suppliers do start new series, so a number that fits none is doubted only beside one that does."""
    number, keys = reading.value("invoice_id"), set(map(squeezed, earlier))
    taken = {squeezed(each or "") for each in (number, reading.value("cited_invoice_id"), *reading.value("po_ids"))}
    for example in earlier if "invoice_id" not in reading.evidence else ():
        for rival in spots.codes(reading.sheet, f"{OPENS}{series_pattern(example)}{CLOSES}"):
            key, known = squeezed(rival.text), squeezed(example)
            is_next = len(key) == len(known) and (not key.isdecimal() or key[:SHARED_DIGITS] == known[:SHARED_DIGITS])
            if is_next and len(key) >= SHORTEST_ORDER and key not in keys | taken and key not in squeezed(number):
                reading.doubt(
                    "invoice_id", f"Its earlier numbers, such as {example}, are like {rival.text} and not like {number}"
                )


def compare_currency(reading: SecondReading, usual: str) -> None:
    """`usual` is that of all the supplier's earlier bills."""
    invoice, printed = reading.invoice, reading.invoice.evidence.get("currency")
    if "currency" in reading.evidence:
        return
    is_unmarked = not reading.landmarks.marks and not (printed and printed.box) and invoice.currency in (None, usual)
    if usual in invoice.currency_candidates or (is_unmarked and reading.is_doubted("currency")):
        reading.take("currency", usual, Evidence(None, None, usual, "The currency of all the supplier's earlier bills"))
        reading.values["currency"] = usual
        reading.lift_doubts("currency")
    elif invoice.currency not in (None, usual):
        shown = spots.printing_at(reading.sheet, printed)
        if not (shown and (not shown.cell.is_ocr or invoice.currency in shown.text)):
            reading.doubt(
                "currency", f"Its earlier bills are in {usual}, and little shows this one to be in {invoice.currency}"
            )


def _signs_of_suppliers(reading: SecondReading, directory: Directory) -> Iterator[tuple[Supplier, Evidence]]:
    invoice, sheet = reading.invoice, reading.sheet
    items = item_rows(sheet, invoice)
    for account in () if invoice.payee else invoice.bank_accounts:
        if len(owners := directory.by_account.get(compact(account), [])) == 1:
            yield owners[0], Evidence(None, None, account, "The supplier list has this bank account")
    mentions = set()
    for printing, is_own in (each for cell in sheet.cells if cell.row not in items for each in _names(reading, cell)):
        supplier = directory.find(printing.text, None)
        if supplier and is_own and _is_placed_as_sender(reading, printing, items):
            yield supplier, printing.evidence("A known supplier's name")
        elif supplier:
            mentions.add(supplier)
    for printing in spots.codes(sheet, TAX_ID):
        for supplier in set(directory.by_tax.get(tax_key(printing.text) or "", ())) - mentions:
            yield supplier, printing.evidence("A known supplier's tax ID")


def _names(reading: SecondReading, cell: Cell) -> Iterator[tuple[Printing, bool]]:
    """What may be a name, and whether it stands as the sender's does."""
    text = cell.text
    introduced = {found.end() for found in OWN_NAME.finditer(text)}
    opening = {0, *(found.end() for found in SEPARATOR.finditer(text))}
    for start in (word.start() for word in re.finditer(r"(?<!\w)\w", text) if not word[0].islower()):
        form, cut = LEGAL_FORM.search(text, start), SEPARATOR.search(text, start)
        for end in {form.end() if form else 0, cut.start() if cut else len(text)} - {0}:
            if name_key(text[start:end]):
                is_first = start in opening and ":" not in text[:start]
                is_own = start in introduced or (is_first and not _is_captioned(reading, cell))
                yield Printing(cell, start, end, None), is_own


def _is_placed_as_sender(reading: SecondReading, name: Printing, items: range) -> bool:
    """The buyer and its staff stand without a caption too, and may be in the supplier list."""
    invoice, cell = reading.invoice, name.cell
    ranked = (invoice.supplier_name or "", *(each.value for each in invoice.runners_up.get("supplier_name", ())))
    if reading.is_doubted("supplier_name") and name_key(name.text) in map(name_key, ranked):
        return True
    above, is_below_items = reading.sheet.over(cell, lines=1), bool(items) and cell.row > items[-1]
    is_in_letterhead = above is not None and above.text == invoice.supplier_name
    return has_legal_form(name.text) and (is_below_items or is_in_letterhead or bool(OWN_NAME.search(cell.text)))


def _is_captioned(reading: SecondReading, cell: Cell) -> bool:
    """As the carrier or the customer is. The sender's own name needs no caption."""
    sheet: Sheet = reading.sheet
    for near in filter(None, (sheet.left_of(cell), sheet.over(cell, lines=1))):
        is_short = len(near.text.split()) <= LONGEST_CAPTION and not any(map(str.isdigit, near.text))
        is_own = near.text == reading.invoice.supplier_name or not near.concepts.isdisjoint(
            ("supplier", "payee", "invoice_title")
        )
        if (is_short or near.text.endswith(":")) and not is_own:
            return True
    return False

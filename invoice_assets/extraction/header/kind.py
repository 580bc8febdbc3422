"""What kind of document it is."""

import re
from dataclasses import replace
from itertools import islice
from math import exp

from invoice_assets.extraction.layout.places import places_for
from invoice_assets.extraction.layout.sheet import LARGE, Cell, Sheet
from invoice_assets.extraction.ranking.choice import LEAST_CHANCE, Choice
from invoice_assets.extraction.ranking.odds import ADDS_UP
from invoice_assets.extraction.ranking.ranking import NEGLIGIBLE, Ranking
from invoice_assets.extraction.totals.amounts import Amounts
from invoice_assets.model.invoice import DocumentType, Evidence, RunnerUp

TYPES: dict[str, DocumentType] = {"invoice_title": "invoice", "credit_title": "credit_note", "other_title": "other"}
LABELLED: dict[str, DocumentType] = TYPES | {"proforma_title": "other"}
NAMING = {"invoice_number", "credit_number", "credit_word", "receipt_title", "other_title_opening", *LABELLED}
# In EN 16931, FatturaPA and the Mexican CFDI.
CREDIT_CODE = re.compile(r"(?i)(?:381|TD0[48]|(?:E\W+)?Egreso)\b")


def rank_types(ranking: Ranking, page: int) -> Choice[DocumentType]:
    """By one page's titles. Without any, an invoice is assumed."""
    titles = [
        (exp(ranking.odds(title, role)), kind, role, title)
        for role, kind in TYPES.items()
        for title in ranking.likely(role, above=NEGLIGIBLE)
        if title.cell.page == page
    ]
    odds = {kind: sum(title[0] for title in titles if title[1] == kind) for kind in TYPES.values()}
    best, *others = sorted(odds, key=lambda kind: -odds[kind])
    whole, places = (
        1 + sum(odds.values()),
        {title[1]: title[2:] for title in sorted(titles, key=lambda title: title[0])},
    )
    if odds[best] < 1:
        evidence = Evidence(None, None, "", "Assumed: the page has no title")
        return Choice("invoice", evidence, 0.5, doubt="Nothing on the page calls it an invoice")
    rivals = [
        RunnerUp(k, round(odds[k] / whole, 3), places[k][1].evidence("A runner-up"))
        for k in others
        if odds[k] > LEAST_CHANCE * whole
    ]
    role, title = places[best]
    is_labelled = not title.cell.concepts.isdisjoint(NAMING)
    spread = ranking.spread_of(title, role)
    return Choice(
        best,
        title.evidence("The title"),
        odds[best] / whole,
        tuple(rivals),
        None,
        title,
        spread,
        is_labelled=is_labelled,
    )


def choose_type(ranking: Ranking, amounts: Amounts) -> Choice[DocumentType]:
    sheet = ranking.sheet
    if disclaimers := sheet.labelled("disclaimer"):
        return _stated("other", disclaimers[0][0].evidence("The page says that it is no invoice"))
    if stated := _stated_credit(sheet):
        return _stated("credit_note", stated.evidence("Given as the type of the document"))
    for role in () if ranking.likely(*TYPES) else TYPES:
        headings = {cell for cell, _ in sheet.labelled(role) if cell.label_share > 0.9 and sheet.is_large(cell)}
        ranking = ranking.favouring([c for c in ranking.candidates if c.is_cell and c.cell in headings], role, ADDS_UP)
    pages = (rank_types(ranking, page.view.number) for page in sheet.pages[:3])
    choice = _as_labelled(sheet, min(pages, key=lambda choice: choice.candidate is None))
    title, gross = choice.candidate.cell.concepts if choice.candidate else frozenset(), amounts.gross
    receipts = (cell for cell, _ in sheet.labelled("receipt_title") if cell.label_share == 1 and len(cell.labels) == 1)
    is_receipt = "receipt_title" in title or any(sheet.is_large(cell) for cell in receipts)
    if is_receipt and title.isdisjoint(("invoice_title", "other_title")) and sheet.labelled("invoice_number"):
        return replace(choice, value="invoice", doubt="It is headed as a receipt, but has an invoice number")
    if choice.value == "other":
        return choice
    if amounts.is_negative and gross:
        return _stated(
            "credit_note",
            choice.evidence if choice.value == "credit_note" else gross.number.evidence("The total is negative"),
        )
    if void := next((cell for cell, _ in sheet.labelled("void") if cell.label_share > 0.9), None):
        return replace(choice, doubt=f'It is marked "{void.text}"')
    if "either_title" in title and choice.evidence:
        return replace(
            choice, value="invoice", doubt=f'"{choice.evidence.text}" may be a credit note or a sale on credit'
        )
    if choice.value == "credit_note":
        return _upward_correction(sheet, choice, amounts) if "correction_title" in title else choice
    if gross and any(cell.row == gross.row for cell, _ in sheet.labelled("credit_total")):
        return replace(choice, doubt=f'It is headed as an invoice, but ends in "{gross.text}"')
    is_itemised = amounts.lines or amounts.invoice.tax is not None or amounts.invoice.subtotal is not None
    if choice.candidate and not (is_itemised or _is_heading(sheet, choice.candidate.cell)):
        return replace(choice, doubt="With no title, lines or tax, it may be a letter about an invoice")
    return choice


def _is_heading(sheet: Sheet, title: Cell) -> bool:
    """Rather than the caption of a number, or a sentence."""
    return sheet.is_large(title) or ("invoice_title" in title.concepts and title.label_share > 0.5)


def _as_labelled(sheet: Sheet, choice: Choice[DocumentType]) -> Choice[DocumentType]:
    """A title that the labels know to be no invoice's is never passed over."""
    if choice.candidate is None:
        return choice
    own = choice.candidate.cell
    is_double = "/" in own.text and not own.concepts.isdisjoint(("invoice_title", "invoice_number"))
    if own.labels and "other_title_opening" in own.labels[0].concepts and not is_double:
        return replace(choice, value="other")
    for cell, label in sheet.labelled("proforma_title", "credit_title", "other_title"):
        kind = next(kind for concept, kind in LABELLED.items() if concept in label.concepts)
        if choice.value != "invoice" or kind == "invoice" or ("/" in cell.text and "invoice_title" in cell.concepts):
            continue
        if cell is own and is_double and kind == "other" and "proforma_title" not in label.concepts:
            continue
        if cell is own and cell.label_share < 0.6 and len(cell.labels) == 1 and "other_title" in label.concepts:
            return replace(choice, doubt=f'"{cell.text}" may be no invoice')
        if cell is own and (label is cell.labels[0] or "proforma_title" in label.concepts):
            return replace(choice, value=kind)
        is_heading = cell.page == own.page and cell.label_share > 0.9 and cell.middle < cell.view.height / 3
        if is_heading and sheet.is_large(cell) and cell.height > own.height / LARGE:
            if kind == "other" and not _is_heading(sheet, own):  # a form keeps its captions whatever it is used for
                return replace(choice, value=kind, evidence=cell.evidence("The title"))
            return replace(choice, doubt=f'It is headed both "{own.text}" and "{cell.text}"')
    return choice


def _stated(kind: DocumentType, evidence: Evidence | None) -> Choice[DocumentType]:
    return Choice(kind, evidence, 1.0, is_labelled=True, is_confirmed=True)


def _upward_correction(sheet: Sheet, choice: Choice[DocumentType], amounts: Amounts) -> Choice[DocumentType]:
    """A correction that leaves more to pay is a bill."""
    gross = amounts.gross
    if gross is None or sheet.labelled("credit_total"):
        return choice
    if increases := sheet.labelled("increase"):
        return _stated("invoice", increases[0][0].evidence("The correction raises the amount"))
    doubt = f'It is a correction that ends in "{gross.text}", so it may raise the amount or lower it'
    return replace(choice, value="invoice", doubt=doubt) if gross.called == "due" else choice


def _stated_credit(sheet: Sheet) -> Cell | None:
    """A printed e-invoice is headed "Invoice" whatever it is, and gives its type in a field."""
    for cell, label in sheet.labelled("type_field"):
        for place in islice(places_for(sheet, cell, label), 2):
            labels = [other for other in place.cell.labels if other.start >= place.start]
            is_named = bool(labels) and "credit_title" in labels[0].concepts
            if is_named or CREDIT_CODE.match(place.cell.text, place.start):
                return place.cell
    return None

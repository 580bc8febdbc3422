"""Each field's calibrated probability, and in words why one that is too low is not trusted."""

from collections.abc import Mapping
from dataclasses import replace
from math import exp

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.choice import Choice
from invoice_assets.extraction.ranking.network import Weights
from invoice_assets.extraction.trust.witnesses import witnesses
from invoice_assets.model.invoice import Doubt, Invoice

NAMES = {
    "document_type": "type of document", "supplier_name": "supplier", "invoice_id": "invoice's number",
    "invoice_date": "invoice's date", "due_date": "due date", "currency": "currency", "gross": "total",
    "subtotal": "subtotal", "tax": "tax",
}  # fmt: skip
# Without these there is an error, which says so.
ESSENTIAL = ("invoice_id", "gross")
# A missing due date follows from the terms, and a missing subtotal from the total.
NEVER_MISSED = (*ESSENTIAL, "due_date", "subtotal")
RIVAL = 0.02


def with_verdicts(invoice: Invoice, choices: Mapping[str, Choice], sheet: Sheet, trust: Weights) -> Invoice:
    probabilities, doubts, evidence = {}, [], dict(invoice.evidence)
    for field, choice in choices.items():
        least, *weights = trust[field].tolist()
        odds = sum(weight * value for weight, value in zip(weights, witnesses(choice, sheet).values(), strict=True))
        # Calibration has seen too few numbers and totals that nothing bears out, so it may not raise their chance.
        is_bare = field in ESSENTIAL and not (choice.is_labelled or choice.is_repeated or choice.is_confirmed)
        probabilities[field] = round(min(1 / (1 + exp(-odds)), choice.chance if is_bare else 1), 3)
        is_trusted = probabilities[field] >= least or (
            choice.value is None and (field in NEVER_MISSED or not _rival(choice))
        )
        if reason := choice.doubt or (None if is_trusted else _reason(NAMES[field], choice)):
            doubts.append(Doubt(field, reason, "rule" if choice.doubt else "odds"))
            evidence |= _marked(field, choice, invoice, sheet)
    is_total_doubted = any(doubt.field == "gross" for doubt in doubts)
    doubts = [doubt for doubt in doubts if not (is_total_doubted and doubt.field in ("subtotal", "tax"))]
    return replace(
        invoice,
        doubts=() if invoice.document_type == "other" else (*doubts, *invoice.doubts),
        evidence=evidence,
        probabilities=probabilities,
        runners_up={field: choice.runners_up for field, choice in choices.items() if choice.runners_up},
    )


def _rival(choice: Choice) -> str | None:
    return next((rival.value for rival in choice.runners_up if rival.probability >= RIVAL), None)


def _reason(name: str, choice: Choice) -> str:
    rival = _rival(choice)
    if not choice.value:
        return f"The {name} may be {rival}, but little marks it" if rival else f"No {name} was found"
    value = str(choice.value).replace("_", " ") if name == NAMES["document_type"] else choice.value
    if rival:
        return f"The {name} may be {value} or {rival.replace('credit_note', 'credit note')}"
    if choice.candidate and not choice.candidate.cell.is_clear:
        return f"The {name} is hard to read"
    return f"Little marks {value} as the {name}"


def _marked(field: str, choice: Choice, invoice: Invoice, sheet: Sheet) -> dict:
    """A doubt about a value that is not printed points at its rival; or else at the total, or the top of the page."""
    own = invoice.evidence.get(field)
    if own and own.box:
        return {}
    top = sheet.cells[0].evidence("")
    near = invoice.evidence.get("gross", top) if field in ("currency", "subtotal", "tax") else top
    place = choice.runners_up[0].evidence if choice.runners_up else near
    return {field: replace(place, text=own.text if own else "", reason=own.reason if own else "Not found")}

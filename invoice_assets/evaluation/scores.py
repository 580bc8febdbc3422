"""The figures of a whole set of answer keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from invoice_assets.evaluation.comparison import WrongField, line_f1, wrong_fields
from invoice_assets.evaluation.gold import AnswerKey
from invoice_assets.extraction.output import invoice_to_json
from invoice_assets.model.invoice import Invoice

MONEY_FIELDS = {"invoice_id", "currency", "gross", "document_type"}
HEADER_FIELDS = MONEY_FIELDS | {"supplier_name", "invoice_date", "due_date", "subtotal", "tax"}


@dataclass(frozen=True)
class Outcome:
    answer: AnswerKey
    wrong: list[WrongField]
    holds: list[str]
    """With `extraction_error` where there is an error or no such part."""
    is_split: bool
    line_f1: float | None

    @property
    def header_marks(self) -> list[bool]:
        wrong = {item.field for item in self.wrong}
        return [field not in wrong for field in self.answer.expected if field in HEADER_FIELDS]

    @property
    def is_sound(self) -> bool:
        return not self.answer.should_hold and self.answer.document_type != "other" and self.answer.is_bookable

    @property
    def is_wrongly_trusted(self) -> bool:
        return not self.holds and any(item.field in MONEY_FIELDS for item in self.wrong)

    @property
    def is_unflagged(self) -> bool:
        return self.answer.should_hold and not self.holds and not (self.is_split and self.answer.is_benchmark)

    @property
    def is_miss(self) -> bool:
        return bool(self.wrong) or self.is_unflagged or (self.is_sound and bool(self.holds))


def judge(answer: AnswerKey, parts: Sequence[Invoice]) -> Outcome:
    invoice = next((part for part in parts if part.part == answer.part), None)
    holds = list(invoice_to_json(invoice, answer.document_id)["holds"]) if invoice else []
    if invoice is None or invoice.error:
        holds.insert(0, "extraction_error")
    f1 = line_f1(answer, invoice.lines if invoice else ()) if "lines" in answer.expected else None
    return Outcome(answer, wrong_fields(answer, invoice), holds, len(parts) > 1, f1)


def summarize(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """A share is None where no key gives anything to measure it on."""
    return {
        "documents": len(outcomes),
        "all_right": mean([all(outcome.header_marks) for outcome in outcomes if outcome.header_marks]),
        "fields": mean([mark for outcome in outcomes for mark in outcome.header_marks]),
        "line_f1": mean([outcome.line_f1 for outcome in outcomes if outcome.line_f1 is not None]),
        "wrongly_trusted": sum(outcome.is_wrongly_trusted for outcome in outcomes),
        "silently_wrong": sum(not (outcome.holds or all(outcome.header_marks)) for outcome in outcomes),
        "touchless": mean([all(o.header_marks) and not o.holds for o in outcomes if o.is_sound]),
        "held": mean([bool(outcome.holds) for outcome in outcomes if outcome.is_sound]),
        "unflagged": sum(outcome.is_unflagged for outcome in outcomes),
    }


def mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 4) if values else None

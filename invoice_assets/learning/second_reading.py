"""An invoice while it is read again, and what comes of that."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.payment.qr_codes import with_qr_codes
from invoice_assets.learning.landmarks import Landmarks, landmarks_of
from invoice_assets.learning.lessons import Lesson, doubt_wording
from invoice_assets.learning.spots import is_same
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.invoice import Doubt, Evidence, Invoice
from invoice_assets.model.signs import AMOUNT_FIELDS

# The wording of the doubts that only want a caption or a code which the reader knows.
UNMARKED = (
    "Nothing on the page calls it",
    "Nothing is called the total",
    "is labelled only",
    "names no currency",
    "the page does not say which",
)


class Learnt(BaseModel, frozen=True):
    """An export freezes this as JSON, so that nothing learnt or forgotten later changes the invoice."""

    values: Corrections
    evidence: dict[str, Evidence]
    doubts: tuple[Doubt, ...]
    """All that remain."""

    def applied_to(self, invoice: Invoice) -> Invoice:
        corrected = apply_corrections(invoice, self.values)
        is_missing_a_value = not invoice.invoice_id or invoice.gross is None
        return replace(
            corrected,
            doubts=self.doubts,
            evidence=invoice.evidence | self.evidence,
            error=corrected.error if is_missing_a_value else invoice.error or corrected.error,
        )


class SecondReading:
    def __init__(self, invoice: Invoice, sheet: Sheet) -> None:
        self.first, self.invoice, self.sheet = invoice, invoice, sheet
        self.values: dict[str, Any] = {}
        self.evidence: dict[str, Evidence] = {}
        self.doubts = list(invoice.doubts)

    @cached_property
    def landmarks(self) -> Landmarks:
        return landmarks_of(self.sheet, self.invoice)

    def value(self, field: str) -> Any:
        return self.values.get(field, getattr(self.invoice, field))

    def is_doubted(self, field: str) -> bool:
        return any(doubt.field == field for doubt in self.doubts)

    def take(self, field: str, value: Any, evidence: Evidence) -> None:
        """Doubts about a value that is replaced go with it."""
        if not is_same(value, getattr(self.invoice, field)):
            self.values[field] = value
            self.lift_doubts(field)
        self.evidence[field] = evidence

    def take_figures(self, other: Invoice, sheet: Sheet, source: str) -> None:
        """The amounts and lines of another reading, with its doubts about them. Lessons then apply to those."""
        names = (*AMOUNT_FIELDS, "amount_due", "payable")
        changed = [name for name in AMOUNT_FIELDS if not is_same(getattr(other, name), getattr(self.invoice, name))]
        self.values |= {name: getattr(other, name) for name in changed}
        self.values["lines"] = other.lines if other.has_all_lines else ()
        evidence = {name: each for name, each in other.evidence.items() if name in names or name.startswith("lines.")}
        self.evidence |= {name: replace(each, reason=f"{each.reason}, {source}") for name, each in evidence.items()}
        self.evidence["lines"] = Evidence(None, None, "", f"Read {source}")
        self.doubts = [each for each in self.doubts if each.field not in names]
        self.doubts += [each for each in other.doubts if each.field in names]
        figures = apply_corrections(self.invoice, Corrections(**self.values))
        runners_up = self.invoice.runners_up | {name: other.runners_up.get(name, ()) for name in names}
        self.sheet = sheet
        self.invoice = replace(
            self.invoice,
            **{name: getattr(figures, name) for name in (*AMOUNT_FIELDS, "lines", "has_all_lines", "taxes")},
            amount_due=other.amount_due,
            evidence=self.invoice.evidence | evidence,
            runners_up=runners_up,
        )

    def lift_doubts(self, field: str) -> None:
        """Those that no reading could settle stay."""
        self.doubts = [doubt for doubt in self.doubts if doubt.field != field or not doubt.basis]

    def confirm(self, lesson: Lesson, evidence: Evidence) -> None:
        """A doubt that a rule raised is settled only if it was raised and settled on the earlier invoice too."""
        own = [doubt for doubt in self.doubts if doubt.field == lesson.field]
        if own and all(
            _is_unmarked(doubt) or (doubt.basis and doubt_wording(doubt) in lesson.settled) for doubt in own
        ):
            self.lift_doubts(lesson.field)
            self.evidence[lesson.field] = evidence

    def doubt(self, field: str, reason: str) -> None:
        if not self.is_doubted(field):
            self.doubts.append(Doubt(field, reason))

    def check_qr_codes(self) -> None:
        """One that agreed with the first reading may contradict this one."""
        if learnt := self.learnt:
            self.doubts = list(dict.fromkeys(with_qr_codes(learnt.applied_to(self.first), self.sheet.pages).doubts))

    @property
    def learnt(self) -> Learnt | None:
        if not self.values and tuple(self.doubts) == self.first.doubts:
            return None
        return Learnt(values=Corrections(**self.values), evidence=self.evidence, doubts=tuple(self.doubts))


def _is_unmarked(doubt: Doubt) -> bool:
    """Nothing speaks against the value; the reader only lacked words that it knows."""
    return doubt.basis == "odds" or (doubt.basis == "rule" and any(each in doubt.reason for each in UNMARKED))

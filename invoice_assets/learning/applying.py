"""Reading an invoice as its supplier's earlier ones were corrected. Where the two part, it is read afresh or held."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from invoice_assets.learning.constants import settle_constant
from invoice_assets.learning.finding import has_new_rival, values_by
from invoice_assets.learning.lessons import (
    CODE_FIELDS,
    CONSTANT_FIELDS,
    DATE_FIELDS,
    Lesson,
    Teacher,
    doubt_wording,
    is_same,
)
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.learning.spots import Printing
from invoice_assets.learning.sums import adding_up
from invoice_assets.model.changes import Corrections
from invoice_assets.model.invoice import Evidence
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.values.text import squeezed

# An earlier invoice that nobody corrected casts doubt only on these.
ESSENTIAL = ("invoice_id", "invoice_date", "gross")


class Taught(NamedTuple):
    teacher: Teacher
    lesson: Lesson


def apply_lessons(reading: SecondReading, teachers: Sequence[Teacher], order_keys: Collection[str]) -> None:
    """The latest come first. `order_keys` are the supplier's orders, which no lesson takes for something else."""
    alike = [teacher for teacher in teachers if teacher.landmarks.are_within(reading.landmarks)]
    for field in CONSTANT_FIELDS:
        any(settle_constant(reading, *each) for each in _lessons(teachers if field == "currency" else alike, field))
    placed = (own for field in (*CODE_FIELDS, *DATE_FIELDS, *AMOUNT_FIELDS) if (own := _lessons(alike, field)))
    chosen = {
        own[0].lesson.field: next((each for each in own if values_by(reading, each.lesson)), own[0]) for own in placed
    }
    if reading.value("document_type") == "other":
        return
    for field in (name for name in (*CODE_FIELDS, *DATE_FIELDS) if name in chosen):
        if field != "po_ids" or all(squeezed(po_id) not in order_keys for po_id in reading.invoice.po_ids):
            found = values_by(reading, chosen[field].lesson)
            is_sure = len({squeezed(str(each.value)) for each in found}) == 1 and any(each.is_clear for each in found)
            _settle(reading, chosen[field], found[0] if is_sure else None)
    _settle_amounts(reading, {field: chosen[field] for field in AMOUNT_FIELDS if field in chosen})
    _check_dates(reading)
    _check_amount_due(reading, chosen.get("gross"))
    for teacher in alike[:1]:
        marks = {reading.landmarks.decimal_mark, teacher.landmarks.decimal_mark} - {None}
        if teacher.has_odd_decimals or len(marks) > 1:
            reading.doubt("gross", f"Its decimal mark may be misread, {teacher.source}")


def _lessons(teachers: Sequence[Teacher], field: str) -> list[Taught]:
    own = [Taught(teacher, teacher.lessons[field]) for teacher in teachers if field in teacher.lessons]
    return [each for each in own if each.lesson.is_taught] or own


def _settle_amounts(reading: SecondReading, chosen: dict[str, Taught]) -> None:
    """They are trusted only together, and only if they add up."""
    offered = {field: values_by(reading, taught.lesson) for field, taught in chosen.items()}
    fixed = {field for field, taught in chosen.items() if taught.lesson.is_taught and offered[field]}
    rate = chosen["tax"].lesson.rate_pct if "tax" in chosen else None
    found, tax = adding_up(reading.invoice, offered, fixed, rate)
    for field, taught in chosen.items():
        if field == "tax" and tax is not None:
            reading.take(
                field,
                tax,
                Evidence(None, None, str(tax), f"What the total leaves, at {rate}%, {taught.teacher.source}"),
            )
        else:
            _settle(reading, taught, found.get(field))


def _settle(reading: SecondReading, taught: Taught, found: Printing | None) -> None:
    (teacher, lesson), field = taught, taught.lesson.field
    label, read = Corrections.labels()[field].lower(), getattr(reading.invoice, field)
    if found is None:
        _settle_unfound(reading, teacher, lesson)
        return
    place = str(lesson.parts[-1].spots[0]) if lesson.parts else "as no such value"
    evidence = found.evidence(f"Read {place}, {teacher.source}")
    is_familiar = not has_new_rival(reading, teacher, field, found)
    if is_same(found.value, read):
        if is_familiar:
            reading.confirm(lesson, evidence)
    elif is_familiar and (lesson.is_taught or reading.is_doubted(field) or not read):
        reading.take(field, found.value, evidence)
    elif lesson.is_taught or field in ESSENTIAL:
        reading.doubt(field, f"The {label} may be {found.text}, which stands {place}, {teacher.source}")


def _settle_unfound(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> None:
    """The reader was wrong on this layout before, so its value stands only under a caption that is new."""
    field, read = lesson.field, getattr(reading.invoice, lesson.field)
    is_familiar, unsure = not has_new_rival(reading, teacher, field, None), values_by(reading, lesson)
    if not (lesson.parts or lesson.rate_pct or read) and is_familiar:
        reading.confirm(lesson, Evidence(None, None, "", f"None is printed, {teacher.source}"))
    is_suspect = (unsure or (read and lesson.decoy and is_familiar)) and not any(
        is_same(each.value, read) for each in unsure
    )
    if lesson.is_taught and lesson.parts and is_suspect:
        label = Corrections.labels()[field].lower()
        reading.doubt(field, f"The {label} could not be read {lesson.parts[-1].spots[0]}, {teacher.source}")


def _check_dates(reading: SecondReading) -> None:
    """What the reader checked of its own values must hold of the new ones."""
    taken, shown = reading.evidence.get("invoice_date"), reading.invoice.evidence.get("due_date")
    if taken and shown and taken.box == shown.box and "due_date" not in reading.evidence:
        reading.take("due_date", None, Evidence(None, None, "", "What was read as this is the invoice's date"))
    issued, due = (reading.value(field) for field in DATE_FIELDS)
    if issued and due and due < issued and not reading.values.keys().isdisjoint(DATE_FIELDS):
        reading.doubt("invoice_date", f"It is dated {issued}, but due on {due}")


def _check_amount_due(reading: SecondReading, total: Taught | None) -> None:
    first, learnt = reading.invoice, reading.learnt
    due, payable = first.amount_due, (learnt.applied_to(first) if learnt else first).payable
    if due is None or payable is None:
        return
    # A person may have found that what this supplier gives as due includes earlier bills.
    settled = total.lesson.settled if total and due > payable > 0 else ()
    is_explained = due == payable != first.payable
    own = [each for each in reading.doubts if each.field == "payable"]
    reading.doubts = [
        each for each in reading.doubts if each not in own or not (is_explained or doubt_wording(each) in settled)
    ]
    if payable != first.payable and due not in (payable, first.gross):
        reading.doubt("payable", f"The page gives {due} as due, but {payable} is payable")

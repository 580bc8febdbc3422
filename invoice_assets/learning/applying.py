"""Reading an invoice as its supplier's earlier ones were corrected. Where the two part, it is read afresh or held."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from invoice_assets.learning import spots
from invoice_assets.learning.constants import settle_constant
from invoice_assets.learning.lessons import (
    CODE_FIELDS,
    CONSTANT_FIELDS,
    DATE_FIELDS,
    Lesson,
    Part,
    Teacher,
    doubt_wording,
    is_same,
)
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.learning.spots import Printing, printing_at, spots_of
from invoice_assets.learning.sums import adding_up
from invoice_assets.model.changes import Corrections
from invoice_assets.model.invoice import Evidence
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.values.text import squeezed

# A runner-up that is this likely, under a caption that is new, shows that the layout has changed.
RIVAL = 0.05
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
        own[0].lesson.field: next((each for each in own if _found(reading, each.lesson)), own[0]) for own in placed
    }
    if reading.value("document_type") == "other":
        return
    for field in (name for name in (*CODE_FIELDS, *DATE_FIELDS) if name in chosen):
        if field != "po_ids" or all(squeezed(po_id) not in order_keys for po_id in reading.invoice.po_ids):
            found = _found(reading, chosen[field].lesson)
            is_sure = len({squeezed(str(each.value)) for each in found}) == 1 and any(each.is_clear for each in found)
            _settle(reading, chosen[field], found[0] if is_sure else None)
    _settle_amounts(reading, {field: chosen[field] for field in AMOUNT_FIELDS if field in chosen})
    _check_together(reading, chosen)
    for teacher in alike[:1]:
        marks = {reading.landmarks.decimal_mark, teacher.landmarks.decimal_mark} - {None}
        if teacher.has_odd_decimals or len(marks) > 1:
            reading.doubt("gross", f"Its decimal mark may be misread, {teacher.source}")


def _lessons(teachers: Sequence[Teacher], field: str) -> list[Taught]:
    own = [Taught(teacher, teacher.lessons[field]) for teacher in teachers if field in teacher.lessons]
    return [each for each in own if each.lesson.is_taught] or own


def _settle_amounts(reading: SecondReading, chosen: dict[str, Taught]) -> None:
    """They are trusted only together, and only if they add up."""
    offered = {field: _found(reading, taught.lesson) for field, taught in chosen.items()}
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


def _found(reading: SecondReading, lesson: Lesson) -> list[Printing]:
    """Each with the value that it gives. Where the supplier prints none, that is the decoy, with no value."""
    if lesson.rate_pct:
        return []
    if not lesson.parts:
        nothing = () if lesson.field == "po_ids" else None
        return [each._replace(value=nothing) for each in _taken_decoys(reading, lesson)]
    *series, serials = (_printings(reading, lesson.field, part) for part in lesson.parts)
    if lesson.field in DATE_FIELDS:
        return [each._replace(value=day) for each in serials if (day := _day(each.value, lesson.is_day_first))]
    if lesson.field in AMOUNT_FIELDS:
        return serials
    heads = [(each.value,) for each in series[0] if each.is_clear] if series else [()]
    found = [each._replace(value=lesson.template.format(*head, each.value)) for head in heads for each in serials]
    return [each._replace(value=(each.value,)) for each in found] if lesson.field == "po_ids" else found


def _printings(reading: SecondReading, field: str, part: Part) -> list[Printing]:
    sheet, is_amount = reading.sheet, field in AMOUNT_FIELDS
    offered = list(
        spots.codes(sheet, part.pattern) if part.pattern else spots.amounts(sheet) if is_amount else spots.dates(sheet)
    )
    return [each for spot in part.spots for each in spot.among(sheet, offered, moves_down=is_amount)]


def _day(readings: tuple[Any, Any], is_day_first: bool | None) -> Any:
    if is_day_first is not None:
        return readings[not is_day_first]
    days = set(filter(None, readings))
    return days.pop() if len(days) == 1 else None


def _taken_decoys(reading: SecondReading, lesson: Lesson) -> list[Printing]:
    """Not empty where the reader has made the same mistake again."""
    shown = printing_at(reading.sheet, reading.invoice.evidence.get(lesson.field))
    if shown is None or lesson.decoy is None or (len(reading.invoice.po_ids) > 1 and lesson.field == "po_ids"):
        return []
    return [each for each in _printings(reading, lesson.field, lesson.decoy) if each.cell is shown.cell]


def _settle(reading: SecondReading, taught: Taught, found: Printing | None) -> None:
    (teacher, lesson), field = taught, taught.lesson.field
    label, read = Corrections.labels()[field].lower(), getattr(reading.invoice, field)
    if found is None:
        _settle_unfound(reading, teacher, lesson)
        return
    place = str(lesson.parts[-1].spots[0]) if lesson.parts else "as no such value"
    evidence = found.evidence(f"Read {place}, {teacher.source}")
    is_familiar = not _has_new_rival(reading, teacher, field, found)
    if is_same(found.value, read):
        if is_familiar:
            reading.confirm(lesson, evidence)
    elif is_familiar and (lesson.is_taught or reading.is_doubted(field) or not read):
        reading.take(field, found.value, evidence)
    elif lesson.is_taught or field in ESSENTIAL:
        reading.doubt(field, f"The {label} may be {found.text}, which stands {place}, {teacher.source}")


def _settle_unfound(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> None:
    """The reader was wrong on this layout before, so its value stands only under a caption that is new."""
    field, shown = lesson.field, printing_at(reading.sheet, reading.invoice.evidence.get(lesson.field))
    if _has_new_rival(reading, teacher, field, None):
        return
    if not lesson.parts and not lesson.rate_pct and not getattr(reading.invoice, field):
        reading.confirm(lesson, Evidence(None, None, "", f"None is printed, {teacher.source}"))
    elif (
        lesson.is_taught
        and lesson.decoy
        and lesson.parts
        and shown
        and not any(is_same(each.value, getattr(reading.invoice, field)) for each in _found(reading, lesson))
    ):
        reading.doubt(
            field, f"The {Corrections.labels()[field].lower()} is not {lesson.parts[-1].spots[0]}, {teacher.source}"
        )


def _has_new_rival(reading: SecondReading, teacher: Teacher, field: str, found: Printing | None) -> bool:
    invoice, sheet = reading.invoice, reading.sheet
    rivals = [each.evidence for each in invoice.runners_up.get(field, ()) if each.probability >= RIVAL]
    printings = filter(None, (printing_at(sheet, each) for each in (invoice.evidence.get(field), *rivals)))
    others = (
        each
        for each in printings
        if not found or (each.cell is not found.cell and squeezed(each.text) != squeezed(found.text))
    )
    return not all(
        teacher.landmarks.has(spots_of(sheet, each, is_amount=field in AMOUNT_FIELDS)[0].caption) for each in others
    )


def _check_together(reading: SecondReading, chosen: dict[str, Taught]) -> None:
    """What the reader checked of its own values must hold of the new ones."""
    taken, shown = reading.evidence.get("invoice_date"), reading.invoice.evidence.get("due_date")
    if (
        "invoice_date" in reading.values
        and taken
        and shown
        and taken.box == shown.box
        and "due_date" not in reading.evidence
    ):
        reading.take("due_date", None, Evidence(None, None, "", "What was read as this is the invoice's date"))
    issued, last_day = (reading.value(field) for field in DATE_FIELDS)
    if issued and last_day and last_day < issued and not reading.values.keys().isdisjoint(DATE_FIELDS):
        reading.doubt("invoice_date", f"It is dated {issued}, but due on {last_day}")
    due, payable = reading.invoice.amount_due, reading.invoice.payable
    if due and payable and due > payable > 0 and (total := chosen.get("gross")):
        # A person has found that what this supplier gives as due includes earlier bills.
        reading.doubts = [
            each
            for each in reading.doubts
            if each.field != "payable" or doubt_wording(each) not in total.lesson.settled
        ]
    if reading.values.keys().isdisjoint(AMOUNT_FIELDS) or not (learnt := reading.learnt):
        return
    invoice = learnt.applied_to(reading.invoice)
    if invoice.amount_due == invoice.payable:
        reading.doubts = [doubt for doubt in reading.doubts if doubt.field != "payable"]
    elif invoice.amount_due is not None and invoice.amount_due != reading.invoice.gross:
        reading.doubt("payable", f"The page gives {invoice.amount_due} as due, but {invoice.payable} is payable")

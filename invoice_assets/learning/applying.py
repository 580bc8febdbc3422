"""Reading an invoice as its supplier's earlier ones were corrected. Where the two part, it is read afresh or held."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.learning.constants import settle_constant
from invoice_assets.learning.figures import read_by_columns, read_figures
from invoice_assets.learning.finding import has_new_rival, values_by
from invoice_assets.learning.lessons import (
    CODE_FIELDS,
    CONSTANT_FIELDS,
    DATE_FIELDS,
    Lesson,
    Teacher,
    doubt_wording,
)
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.learning.spots import Printing, is_same, printing_at
from invoice_assets.learning.sums import Remainder, adding_up
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import PAYABLE_FIELDS
from invoice_assets.model.invoice import Evidence
from invoice_assets.model.money import minor_digits
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.model.totals import check_totals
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
    if reading.value("document_type") == "other" or not alike:
        return
    is_mark_sure = _follow_decimal_mark(reading, alike)
    _follow_columns(reading, alike)
    placed = (own for field in (*CODE_FIELDS, *DATE_FIELDS, *AMOUNT_FIELDS) if (own := _lessons(alike, field)))
    chosen = {
        own[0].lesson.field: next((each for each in own if values_by(reading, each.lesson)), own[0]) for own in placed
    }
    for field in (name for name in (*CODE_FIELDS, *DATE_FIELDS) if name in chosen):
        if field != "po_ids" or all(squeezed(po_id) not in order_keys for po_id in reading.invoice.po_ids):
            _settle_alone(reading, chosen[field])
    _settle_amounts(reading, {field: chosen[field] for field in AMOUNT_FIELDS if field in chosen})
    _check_dates(reading, chosen.get("due_date"))
    _check_amount_due(reading, {field: taught.lesson for field, taught in chosen.items()})
    if not is_mark_sure:
        reading.doubt("gross", f"Its decimal mark may be misread, {alike[0].source}")


def _lessons(teachers: Sequence[Teacher], field: str) -> list[Taught]:
    own = [Taught(teacher, teacher.lessons[field]) for teacher in teachers if field in teacher.lessons]
    return [each for each in own if each.lesson.is_taught] or own


def _follow_decimal_mark(reading: SecondReading, teachers: Sequence[Teacher]) -> bool:
    """Whether the mark is beyond doubt."""
    teacher = next((each for each in teachers if each.has_odd_decimals), teachers[0])
    own, known = reading.sheet.decimal_mark, {teacher.landmarks.decimal_mark, teacher.decimal_mark} - {None}
    if own and known and own not in known:
        return False
    if not teacher.decimal_mark:
        return not teacher.has_odd_decimals
    sheet = Sheet(reading.sheet.pages, teacher.decimal_mark)
    if not (figures := read_figures(sheet, reading.invoice)).gross:
        return False
    reading.take_figures(figures, sheet, teacher.source)
    return figures.gross.scaleb(minor_digits(reading.value("currency"))) % 1 == 0


def _follow_columns(reading: SecondReading, teachers: Sequence[Teacher]) -> None:
    for teacher, lesson in _lessons(teachers, "lines")[:1]:
        learnt = (each.value for _, total in _lessons(teachers, "gross")[:1] for each in values_by(reading, total))
        figures = read_by_columns(reading.sheet, reading.invoice, lesson.columns, [reading.invoice.gross, *learnt])
        if figures and figures.lines != reading.invoice.lines:
            reading.take_figures(figures, reading.sheet, teacher.source)


def _settle_alone(reading: SecondReading, taught: Taught) -> None:
    """No arithmetic checks a number or a date, so it must be the only one that fits, and be legible."""
    lesson, field = taught.lesson, taught.lesson.field
    found, shown = values_by(reading, lesson), printing_at(reading.sheet, reading.invoice.evidence.get(field))
    own = [each for each in found if shown and each[:2] == shown[:2]]
    # Some other date may have fallen on the same day on the earlier invoice, but the reader was right there.
    found = own if own and not lesson.decoy and field in DATE_FIELDS else found
    if len({squeezed(str(each.value)) for each in found}) != 1:
        _settle(reading, taught, None)
        return
    is_clear, is_reordered = any(each.is_clear for each in found), bool(own) and lesson.is_order_sure
    if is_reordered and is_clear and (day := getattr(reading.invoice, field)):
        swapped = f"{day.year}-{day.day:02}-{day.month:02}"
        reading.doubts = [
            each for each in reading.doubts if (each.field, each.basis) != (field, "rule") or swapped not in each.reason
        ]
    is_legible = is_clear or (is_reordered and not reading.is_doubted(field))
    _settle(reading, taught, found[0] if is_legible else None, is_forced=is_reordered)


def _settle_amounts(reading: SecondReading, chosen: dict[str, Taught]) -> None:
    """They are trusted only together, and only if they add up."""
    invoice, offered, fixed = reading.invoice, {}, set()
    for field, (_, lesson) in chosen.items():
        offered[field], shown = values_by(reading, lesson), printing_at(reading.sheet, invoice.evidence.get(field))
        # Where the reader did as it did before, a sum that does not add up is the invoice's fault.
        as_before = [each for each in offered[field] if shown and each[:2] == shown[:2] and not lesson.is_taught]
        if as_before and not reading.is_doubted("gross"):
            offered[field] = as_before
        fixed |= {field} if lesson.is_taught and offered[field] else set()
    is_unsound = check_totals(invoice).mismatch or reading.is_doubted("gross")
    is_forced = bool(is_unsound) or any(lesson.is_taught for _, lesson in chosen.values())
    left = next((each for each in reversed(chosen.values()) if each.lesson.is_remainder), None)
    unprinted = Remainder(left.lesson.field, left.lesson.rate_pct) if left else None
    found, amount = adding_up(invoice, offered, fixed, unprinted)
    if unprinted and amount is None:
        found, _ = adding_up(invoice, offered, fixed, None)
    for field, taught in chosen.items():
        if taught is left and amount is not None:
            reading.take(
                field, amount, Evidence(None, None, str(amount), f"What the total leaves, {left.teacher.source}")
            )
        else:
            _settle(reading, taught, found.get(field), is_forced=is_forced and field not in PAYABLE_FIELDS)


def _settle(reading: SecondReading, taught: Taught, found: Printing | None, *, is_forced: bool = False) -> None:
    """A lesson that no person taught overrules a sure reading only if `is_forced`."""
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
    elif is_familiar and (lesson.is_taught or is_forced or reading.is_doubted(field) or not read):
        reading.take(field, found.value, evidence)
    elif lesson.is_taught or field in ESSENTIAL:
        reading.doubt(field, f"The {label} may be {found.text}, which stands {place}, {teacher.source}")


def _settle_unfound(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> None:
    """The reader was wrong on this layout before, so its value stands only under a caption that is new."""
    field, read = lesson.field, getattr(reading.invoice, lesson.field)
    is_familiar, unsure = not has_new_rival(reading, teacher, field, None), values_by(reading, lesson)
    if not (lesson.parts or lesson.is_remainder or read) and is_familiar:
        reading.confirm(lesson, Evidence(None, None, "", f"None is printed, {teacher.source}"))
    is_suspect = (unsure or (read and lesson.decoy and is_familiar)) and not any(
        is_same(each.value, read) for each in unsure
    )
    if lesson.is_taught and lesson.parts and is_suspect:
        label = Corrections.labels()[field].lower()
        reading.doubt(field, f"The {label} could not be read {lesson.parts[-1].spots[0]}, {teacher.source}")


def _check_dates(reading: SecondReading, term: Taught | None) -> None:
    """What the reader checked of its own values must hold of the new ones."""
    taken, shown = reading.evidence.get("invoice_date"), reading.invoice.evidence.get("due_date")
    if taken and shown and taken.box == shown.box and "due_date" not in reading.evidence:
        reading.take("due_date", None, Evidence(None, None, "", "What was read as this is the invoice's date"))
    issued, due = (reading.value(field) for field in DATE_FIELDS)
    if not (issued and due and due < issued) or reading.values.keys().isdisjoint(DATE_FIELDS):
        return
    if term and not term.lesson.is_taught and reading.invoice.due_date is None:
        # What the reader took for the due date of the earlier invoice was some other date.
        del reading.values["due_date"], reading.evidence["due_date"]
    else:
        reading.doubt("invoice_date", f"It is dated {issued}, but due on {due}")


def _check_amount_due(reading: SecondReading, lessons: dict[str, Lesson]) -> None:
    first, learnt = reading.invoice, reading.learnt
    due, payable = first.amount_due, (learnt.applied_to(first) if learnt else first).payable
    if due is None or payable is None:
        return
    # A person may have found that what this supplier gives as due is right, includes earlier bills, or is in another
    # currency. Any other amount that is less may allow for a payment.
    shown = (printing_at(reading.sheet, first.evidence.get(name)) for name in ("gross", "amount_due"))
    marks = {number.mark for each in shown if each for number in each.cell.numbers if number.start == each.start}
    was_right = not any(lessons[field].decoy for field in PAYABLE_FIELDS if field in lessons)
    is_like_before = due > payable > 0 or (due == payable and was_right) or len(marks - {None}) > 1
    settled = lessons["gross"].settled if "gross" in lessons and is_like_before else ()
    is_explained = due == payable != first.payable
    own = [each for each in reading.doubts if each.field == "payable"]
    reading.doubts = [
        each for each in reading.doubts if each not in own or not (is_explained or doubt_wording(each) in settled)
    ]
    if payable != first.payable and due not in (payable, first.gross):
        reading.doubt("payable", f"The page gives {due} as due, but {payable} is payable")

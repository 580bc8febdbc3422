"""Lessons about what is the same on each of a supplier's invoices: its name, tax ID, currency and title."""

from dataclasses import replace

from rapidfuzz import fuzz

from invoice_assets.learning import spots
from invoice_assets.learning.landmarks import NEVER_INVOICE, NO_INVOICE
from invoice_assets.learning.lessons import Lesson, Teacher
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.learning.shapes import spelling_pattern
from invoice_assets.learning.spots import is_same
from invoice_assets.model.changes import Corrections
from invoice_assets.model.invoice import Doubt, Evidence
from invoice_assets.values.names import LEGAL_FORM, has_legal_form
from invoice_assets.values.text import squeezed

SAME_NAME = 90
VOUCHED_FOR = ("invoice_id", "invoice_date", "currency", "gross")


def settle_constant(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> bool:
    """Whether the lesson fits this page."""
    field, read = lesson.field, getattr(reading.invoice, lesson.field)
    if not FITS[field](reading, teacher, lesson):
        if field == "currency" and _is_misread_again(reading, lesson):
            reading.doubt(field, f"One that was read as {read} was in {lesson.constant}, {teacher.source}")
        return False
    is_printed = field in ("currency", "document_type") or is_same(read, lesson.constant)
    place = (is_printed and reading.invoice.evidence.get(field)) or Evidence(None, None, "", "")
    evidence = replace(place, reason=f"Taken {teacher.source}")
    is_stray = field == "supplier_name" and not has_legal_form(read or "") and is_same_sender(reading, teacher)
    if is_same(read, lesson.constant):
        reading.confirm(lesson, evidence)
    elif field == "document_type" and {read, lesson.constant} == {"invoice", "credit_note"}:
        # A wrong sign turns a refund into a payment, so a person confirms each. Under "Invoice" it was an exception.
        if lesson.is_taught and (read == "credit_note" or not reading.sheet.labelled("invoice_title")):
            reading.doubt(field, f"One with this title was no {read.replace('_', ' ')}, {teacher.source}")
    elif reading.is_doubted(field) or (lesson.is_taught and is_same(read, lesson.misread)) or is_stray:
        reading.take(field, lesson.constant, evidence)
        if read == "other":  # the reader voices no doubts about what it takes for no invoice
            labels = Corrections.labels()
            reading.doubts += [Doubt(name, f"Little marks the {labels[name].lower()}", "odds") for name in VOUCHED_FOR]
    return True


def is_named(reading: SecondReading, teacher: Teacher) -> bool:
    """Whether the page shows the teacher's supplier by name, or by its bank account."""
    lesson = teacher.lessons.get("supplier_name")
    words = (
        [key for word in LEGAL_FORM.sub("", lesson.constant or "").split() if (key := squeezed(word))] if lesson else []
    )
    text = squeezed(" ".join(cell.text for cell in reading.sheet.cells))
    # Word by word, as a name may run over two lines of one column.
    is_printed = bool(words) and all(word in text or fuzz.partial_ratio(word, text) >= SAME_NAME for word in words)
    return is_printed or not set(teacher.accounts).isdisjoint(reading.invoice.bank_accounts)


def is_same_sender(reading: SecondReading, teacher: Teacher) -> bool:
    """The layout and the name are the teacher's, and what the reader took for the sender was on its page too."""
    lesson, read = teacher.lessons.get("supplier_name"), reading.invoice.supplier_name or ""
    if lesson is None or not (is_same(read, lesson.misread) or teacher.landmarks.has(spots.words_of(read))):
        return False
    return (
        teacher.landmarks.are_within(reading.landmarks)
        and is_named(reading, teacher)
        and _has_name(reading, teacher, lesson)
    )


def _is_misread_again(reading: SecondReading, lesson: Lesson) -> bool:
    read = reading.invoice.currency
    is_named = any(read in cell.text for cell in reading.sheet.cells if read)
    return lesson.is_taught and read == lesson.misread != lesson.constant and not is_named


def _has_name(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> bool:
    """Another firm may print on the same form, and name this one as its carrier."""
    rivals = reading.invoice.runners_up.get("supplier_name", ()) if reading.is_doubted("supplier_name") else ()
    return all(teacher.landmarks.has(each.evidence.text) for each in rivals if has_legal_form(each.value))


def _has_tax_id(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> bool:
    return any(spots.codes(reading.sheet, spelling_pattern(lesson.constant or "")))


def _has_currency(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> bool:
    """A page that is sure of its currency, where the earlier one was not, says something new."""
    candidates, is_sure = reading.invoice.currency_candidates, not reading.is_doubted("currency")
    is_possible = lesson.constant in candidates if candidates else reading.landmarks.marks <= teacher.landmarks.marks
    return is_possible and not (is_sure and lesson.settled)


def _has_type(reading: SecondReading, teacher: Teacher, lesson: Lesson) -> bool:
    """That one pro forma was paid does not make the next an invoice."""
    sheet, read = reading.sheet, reading.invoice.document_type
    has_other_title = any(cell.label_share > 0.5 for cell, _ in sheet.labelled(*NO_INVOICE))
    # A statement of account has no prices, and a quotation is not due.
    is_priced = reading.invoice.has_all_lines and all(line.unit_price for line in reading.invoice.lines)
    is_like_bill = sheet.labelled("invoice_number") or (
        is_priced and reading.invoice.due_date and sheet.labelled("due_date")
    )
    is_disowned = sheet.labelled(*NEVER_INVOICE) or (read == "other" and has_other_title and not is_like_bill)
    is_titled = bool(teacher.landmarks.titles) or read == lesson.constant
    is_possible = read in (lesson.constant, lesson.misread) and (lesson.constant == "other" or not is_disowned)
    return is_titled and is_possible and teacher.landmarks.has_titles_of(reading.landmarks)


FITS = {
    "supplier_name": _has_name,
    "supplier_tax_id": _has_tax_id,
    "currency": _has_currency,
    "document_type": _has_type,
}

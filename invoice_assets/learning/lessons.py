"""What one invoice whose values are known shows of how its supplier prints them."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.learning import spots
from invoice_assets.learning.landmarks import Landmarks, item_rows, landmarks_of
from invoice_assets.learning.shapes import CLOSES, OPENS, series_pattern, shape_pattern, spelling_pattern
from invoice_assets.learning.spots import Printing, Spot, printing_at, spots_of
from invoice_assets.model.changes import Corrections
from invoice_assets.model.invoice import Doubt, Invoice
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.values.text import squeezed

CODE_FIELDS, DATE_FIELDS = ("invoice_id", "po_ids"), ("invoice_date", "due_date")
# These are the same on each invoice, so it is the value that is learnt, and not its place.
CONSTANT_FIELDS = ("document_type", "supplier_name", "supplier_tax_id", "currency")
# How a supplier is paid, and into which account, are never learnt.
FIELDS = (*CODE_FIELDS, *DATE_FIELDS, *AMOUNT_FIELDS, *CONSTANT_FIELDS)
SHORTEST_SERIAL = 3


class Part(BaseModel, frozen=True):
    """A value, or a piece of a number, in each spot that prints it."""

    spots: tuple[Spot, ...]
    pattern: str = ""


class Lesson(BaseModel, frozen=True):
    field: str
    is_taught: bool
    """A person changed or confirmed the value. Any other lesson only settles doubts."""
    parts: tuple[Part, ...] = ()
    template: str = "{}"
    """How the parts make a number."""
    is_day_first: bool | None = None
    rate_pct: Decimal | None = None
    """Of a tax that is not printed as one sum."""
    constant: str | None = None
    misread: str | None = None
    """What the reader gave for a constant."""
    decoy: Part | None = None
    """What the reader took for the value, wrongly. With no parts, the supplier prints no such value."""
    settled: tuple[str, ...] = ()
    """The wording of the reader's doubts about it."""

    def __str__(self) -> str:
        label = Corrections.labels()[self.field]
        if self.constant:
            return f"{label}: {self.constant.replace('_', ' ')}"
        if self.rate_pct:
            return f"{label}: {self.rate_pct}% of the subtotal"
        if not self.parts:
            return f"{label}: none" + (f", whatever stands {self.decoy.spots[0]}" if self.decoy else "")
        order = {True: ", day first", False: ", month first", None: ""}[self.is_day_first]
        return f"{label}: {', then '.join(str(part.spots[0]) for part in self.parts)}{order}"


class Teacher(BaseModel, frozen=True):
    source: str
    """Ends a sentence of evidence, as in "as corrected on scan.pdf"."""
    landmarks: Landmarks
    accounts: tuple[str, ...]
    lessons: dict[str, Lesson]
    has_odd_decimals: bool
    """The reader took its decimal mark for a thousands mark, or the reverse."""


def learn(sheet: Sheet, read: Invoice, right: Invoice, said: Collection[str], source: str) -> Teacher:
    """`said` are the fields that a person gave. A value that is not on the page teaches nothing."""
    lessons = {}
    for field in FIELDS if right.document_type != "other" else ("document_type",):
        doubts = tuple(
            doubt_wording(doubt) for doubt in read.doubts if doubt.field.replace("payable", "gross") == field
        )
        is_taught = field in said and (bool(doubts) or not is_same(getattr(read, field), getattr(right, field)))
        if all(doubt.field != field for doubt in right.doubts):
            lessons[field] = _lesson(sheet, read, right, Lesson(field=field, is_taught=is_taught, settled=doubts))
    found = _with_one_date_order({field: lesson for field, lesson in lessons.items() if lesson})
    is_odd = bool(read.gross and right.gross) and (
        is_same(read.gross, (right.gross or 0) * 1000) or is_same((read.gross or 0) * 1000, right.gross)
    )
    return Teacher(
        source=source,
        landmarks=landmarks_of(sheet, read),
        accounts=read.bank_accounts,
        lessons=found,
        has_odd_decimals=is_odd,
    )


def doubt_wording(doubt: Doubt) -> str:
    return spots.words_of(doubt.reason)


def is_same(one: Any, other: Any) -> bool:
    """An amount's sign follows from the type of the document."""
    if isinstance(one, Decimal) or isinstance(other, Decimal):
        return abs(one or 0) == abs(other or 0)
    return squeezed(str(one or "")) == squeezed(str(other or ""))


def _lesson(sheet: Sheet, read: Invoice, right: Invoice, lesson: Lesson) -> Lesson | None:
    field = lesson.field
    value, was_read = getattr(right, field), getattr(read, field)
    if field in CONSTANT_FIELDS:
        return value and lesson.model_copy(update={"constant": value, "misread": was_read})
    is_amount, shown = field in AMOUNT_FIELDS, printing_at(sheet, read.evidence.get(field))
    was_right = is_same(value, was_read)
    if shown and was_read and not was_right:
        pattern = f"{OPENS}{series_pattern(shown.text)}{CLOSES}" if field in CODE_FIELDS else ""
        decoy = Part(spots=spots_of(sheet, shown, is_amount=is_amount), pattern=pattern)
        lesson = lesson.model_copy(update={"decoy": decoy})
    if not value:
        return lesson if lesson.decoy or not was_read else None
    if field in CODE_FIELDS:
        learnt = _of_code(sheet, value if isinstance(value, str) else value[0], shown if was_right else None)
        return lesson.model_copy(update=learnt) if learnt and (field != "po_ids" or len(value) == 1) else None
    if is_amount:
        printings = [each for each in spots.amounts(sheet) if abs(each.value) == abs(value)]
        items = item_rows(sheet, read)
        printings = [each for each in printings if each.cell.row not in items] or printings
        if field == "tax" and not printings and lesson.is_taught and right.subtotal:
            return lesson.model_copy(update={"rate_pct": round(100 * value / right.subtotal, 2)})
    else:
        printings = [each for each in spots.dates(sheet) if value in each.value]
        orders = {each.value[0] == value for each in printings if each.value[0] != each.value[1]}
        lesson = lesson.model_copy(update={"is_day_first": orders.pop() if len(orders) == 1 else None})
    printings = [each for each in printings if shown and each.cell is shown.cell] or printings
    part = Part(spots=spots_of(sheet, *printings, is_amount=is_amount))
    return lesson.model_copy(update={"parts": (part,)}) if printings else None


def _of_code(sheet: Sheet, code: str, shown: Printing | None) -> dict[str, Any] | None:
    """A series may be printed apart from the serial number, or be letters that the company puts before it."""
    if whole := _code_part(sheet, code, shown):
        return {"parts": (whole,)}
    for series, joint, serial in _halves(code):
        if last := _code_part(sheet, serial, None):
            if first := _code_part(sheet, series, None):
                return {"parts": (first, last), "template": f"{{}}{joint}{{}}"}
            if series.isalpha():
                return {"parts": (last,), "template": f"{series}{joint}{{}}"}
    return None


def _halves(code: str) -> Iterator[tuple[str, str, str]]:
    for cut in range(1, len(code) - SHORTEST_SERIAL + 1):
        series = code[:cut].rstrip(" -/._")
        if series and code[cut].isalnum():
            yield series, code[len(series) : cut], code[cut:]


def _code_part(sheet: Sheet, code: str, shown: Printing | None) -> Part | None:
    if not any(map(str.isalnum, code)):
        return None
    printings = list(spots.codes(sheet, spelling_pattern(code)))
    alone = {each[:3] for each in spots.codes(sheet, f"{OPENS}{spelling_pattern(code)}{CLOSES}")}
    # It may well be a part of some other text too, such as a postcode.
    for is_better in (
        lambda each: shown and each.cell is shown.cell,
        lambda each: each[:3] in alone,
        lambda each: each.end == len(each.cell.text),
    ):
        printings = list(filter(is_better, printings)) or printings
    if not printings:
        return None
    cell, start, end, text = printings[0]
    alike = [each for each in printings if each.text == text]
    pattern = shape_pattern(text, cell.text[:start], cell.text[end:])
    return Part(spots=spots_of(sheet, *alike), pattern=pattern)


def _with_one_date_order(lessons: dict[str, Lesson]) -> dict[str, Lesson]:
    """Software that puts the month first does so in both dates, though a person corrected only one."""
    dated = [lessons[field] for field in DATE_FIELDS if field in lessons and lessons[field].parts]
    told = [lesson for lesson in sorted(dated, key=lambda each: not each.is_taught) if lesson.is_day_first is not None]
    for lesson in dated if told else ():
        is_taught = lesson.is_taught or (told[0].is_taught and lesson.is_day_first != told[0].is_day_first)
        lessons[lesson.field] = lesson.model_copy(update={"is_day_first": told[0].is_day_first, "is_taught": is_taught})
    return lessons

"""What one invoice whose values are known shows of how its supplier prints them."""

from collections.abc import Callable, Collection, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.learning import spots
from invoice_assets.learning.columns import FIGURES, Column, columns_of
from invoice_assets.learning.figures import read_by_columns
from invoice_assets.learning.landmarks import Landmarks, item_rows, landmarks_of
from invoice_assets.learning.shapes import CLOSES, OPENS, series_pattern, shape_pattern, spelling_pattern
from invoice_assets.learning.spots import Printing, Spot, is_same, printing_at, spots_of
from invoice_assets.learning.sums import checked_fields, rate_of, remainder
from invoice_assets.model.changes import Corrections, LineChanges
from invoice_assets.model.invoice import Doubt, Invoice
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.values.text import label_key, squeezed

CODE_FIELDS, DATE_FIELDS = ("invoice_id", "po_ids"), ("invoice_date", "due_date")
# These are the same on each invoice, so it is the value that is learnt, and not its place.
CONSTANT_FIELDS = ("document_type", "supplier_name", "supplier_tax_id", "currency")
# How a supplier is paid, and into which account, are never learnt.
VALUE_FIELDS = (*CODE_FIELDS, *DATE_FIELDS, *AMOUNT_FIELDS, *CONSTANT_FIELDS)
FIELDS = (*VALUE_FIELDS, "lines")
SHORTEST_SERIAL = 3
Learning = dict[str, Any]
"""Some of the fields of a lesson."""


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
    respelling: tuple[str, str] | None = None
    """How OCR gives the start of a number, and how it is spelt, as with 0 for O."""
    is_day_first: bool | None = None
    is_order_sure: bool = False
    """A person gave the order of day and month, or a date could be read in only one."""
    is_remainder: bool = False
    """A subtotal or a tax that is not printed as one sum, and is what the other amounts leave of the total."""
    rate_pct: Decimal | None = None
    """Of the tax, which checks a remainder."""
    columns: dict[str, Column] = {}
    constant: str | None = None
    misread: str | None = None
    """What the reader gave for a constant."""
    decoy: Part | None = None
    """What the reader took for the value, wrongly. With no parts, the supplier prints no such value."""
    settled: tuple[str, ...] = ()
    """The wording of the reader's doubts about it."""

    def __str__(self) -> str:
        if self.columns:
            labels = LineChanges.labels()
            told = (f"{labels[part].lower()} under “{column.heading}”" for part, column in self.columns.items())
            return f"Lines: {', '.join(told)}"
        label = Corrections.labels()[self.field]
        if self.constant:
            return f"{label}: {self.constant.replace('_', ' ')}"
        if self.is_remainder:
            return f"{label}: what the total leaves" + f", at {self.rate_pct}%" * (self.field == "tax")
        if not self.parts:
            return f"{label}: none" + (f", whatever stands {self.decoy.spots[0]}" if self.decoy else "")
        spelling = ", with “{1}” for “{0}”".format(*self.respelling) if self.respelling else ""
        order = {True: ", day first", False: ", month first", None: ""}[self.is_day_first]
        return f"{label}: {', then '.join(str(part.spots[0]) for part in self.parts)}{order}{spelling}"


class Teacher(BaseModel, frozen=True):
    source: str
    """Ends a sentence of evidence, as in "as corrected on scan.pdf"."""
    landmarks: Landmarks
    accounts: tuple[str, ...]
    lessons: dict[str, Lesson]
    has_odd_decimals: bool
    """The reader took its decimal mark for a thousands mark, or the reverse."""
    decimal_mark: str | None
    """Then the right one, if the page prints the right total with it."""


def learn(sheet: Sheet, read: Invoice, right: Invoice, said: Collection[str], source: str) -> Teacher:
    """`said` are the fields that a person gave. A value that is not on the page teaches nothing."""
    lessons, landmarks = {}, landmarks_of(sheet, read)
    is_odd = bool(read.gross and right.gross) and (
        is_same(read.gross, (right.gross or 0) * 1000) or is_same((read.gross or 0) * 1000, right.gross)
    )
    marked = (Sheet(sheet.pages, mark) for mark in ".," if is_odd)
    regrouped = next((each for each in marked if any(is_same(p.value, right.gross) for p in spots.amounts(each))), None)
    sheet = regrouped or sheet
    if "lines" in said and right.document_type != "other":
        lessons["lines"] = _of_lines(sheet, read, right)
    for field in VALUE_FIELDS if right.document_type != "other" else ("document_type",):
        doubts = tuple(
            doubt_wording(doubt) for doubt in read.doubts if doubt.field.replace("payable", "gross") == field
        )
        is_taught = field in said and (bool(doubts) or not is_same(getattr(read, field), getattr(right, field)))
        if all(doubt.field != field for doubt in right.doubts):
            lessons[field] = _lesson(sheet, read, right, Lesson(field=field, is_taught=is_taught, settled=doubts))
    found = _with_one_date_order({field: lesson for field, lesson in lessons.items() if lesson})
    return Teacher(
        source=source,
        landmarks=landmarks,
        accounts=read.bank_accounts,
        lessons=found,
        has_odd_decimals=is_odd,
        decimal_mark=regrouped.decimal_mark if regrouped else None,
    )


def doubt_wording(doubt: Doubt) -> str:
    return squeezed(spots.words_of(doubt.reason))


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
        learnt = learnt or (_of_misspelt(sheet, value, shown) if field == "invoice_id" and shown else None)
        return lesson.model_copy(update=learnt) if learnt and (field != "po_ids" or len(value) == 1) else None
    learnt = _of_amount(sheet, read, right, lesson, shown) if is_amount else _of_date(sheet, value, lesson, shown)
    return lesson.model_copy(update=learnt) if learnt else None


def _of_amount(sheet: Sheet, read: Invoice, right: Invoice, lesson: Lesson, shown: Printing | None) -> Learning | None:
    """Every printing is kept where the arithmetic will tell which of them count."""
    field, items = lesson.field, item_rows(sheet, read)
    printings = [each for each in spots.amounts(sheet) if is_same(each.value, getattr(right, field))]
    apart = [each for each in printings if each.cell.row not in items]
    is_derivable = field in ("subtotal", "tax") and lesson.is_taught
    if not apart and is_derivable and is_same(remainder(right, field), getattr(right, field)):
        rate = rate_of(right)
        return {"is_remainder": True, "rate_pct": rate} if rate or field == "subtotal" else None
    own = [each for each in printings if shown and each.cell is shown.cell]
    printings = own + [each for each in apart or printings if each not in own]
    if field not in checked_fields(right):
        # A bill that is paid in full prints the payment as often as the total.
        is_like_total = field != "gross" and is_same(getattr(right, field), right.gross)
        printings = own or [each for each in printings if not is_like_total or each.value * (right.gross or 0) < 0]
    return {"parts": (Part(spots=spots_of(sheet, *printings, is_amount=True)),)} if printings else None


def _of_date(sheet: Sheet, day: date, lesson: Lesson, shown: Printing | None) -> Learning | None:
    printings = [each for each in spots.dates(sheet) if day in each.value]
    if not printings:
        return None
    telling = [each.value for each in printings if each.value[0] != each.value[1]]
    orders = {readings[0] == day for readings in telling}
    # A period or a delivery may fall on the same day.
    best = _best(
        printings,
        lambda each: each.cell.page == printings[0].cell.page,
        lambda each: shown and each.cell is shown.cell,
        lambda each: len(each.cell.dates) < 2,
    )
    best += [each for each in printings if shown and each.cell is shown.cell and each not in best]
    return {
        "parts": (Part(spots=spots_of(sheet, *best)),),
        "is_day_first": orders.pop() if len(orders) == 1 else None,
        "is_order_sure": lesson.is_taught or not all(map(all, telling)),
    }


def _of_lines(sheet: Sheet, read: Invoice, right: Invoice) -> Lesson | None:
    """Only the columns that give this very page as it was corrected, and only if the reader did not."""
    columns = columns_of(sheet, right.lines) if right.lines else {}
    if not (again := columns and read_by_columns(sheet, read, columns, [right.gross])):
        return None

    def is_right(invoice: Invoice, part: str) -> bool:
        pairs = zip(invoice.lines, right.lines, strict=True)
        return len(invoice.lines) == len(right.lines) and all(
            is_same(getattr(a, part), getattr(b, part)) for a, b in pairs
        )

    # The reader is left to find the words, unless it had the right rows and took the wrong ones.
    misread = [part for part in columns if len(read.lines) == len(right.lines) and not is_right(read, part)]
    columns = {part: columns[part] for part in columns if part in (*FIGURES, *misread) and is_right(again, part)}
    is_needed = "amount" in columns and not all(is_right(read, part) for part in columns)
    return Lesson(field="lines", is_taught=True, columns=columns) if is_needed else None


def _best(printings: list[Printing], *tests: Callable[[Printing], object]) -> list[Printing]:
    """Those that pass each test in turn, unless none does."""
    for is_better in tests:
        printings = list(filter(is_better, printings)) or printings
    return printings


def _of_code(sheet: Sheet, code: str, shown: Printing | None) -> Learning | None:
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


def _of_misspelt(sheet: Sheet, code: str, shown: Printing) -> Learning | None:
    """Only the series is the same next time."""
    ends = [end for end, (own, read) in enumerate(zip(code, shown.text, strict=False), 1) if own != read]
    if not ends or label_key(code) != label_key(shown.text) or ends[-1] > len(code) - SHORTEST_SERIAL:
        return None
    before, after = shown.cell.text[: shown.start], shown.cell.text[shown.end :]
    pattern = "|".join(shape_pattern(each, before, after) for each in (code, shown.text))
    respelling = shown.text[: ends[-1]], code[: ends[-1]]
    return {"parts": (Part(spots=spots_of(sheet, shown), pattern=pattern),), "respelling": respelling}


def _halves(code: str) -> Iterator[tuple[str, str, str]]:
    for cut in range(1, len(code) - SHORTEST_SERIAL + 1):
        series = code[:cut].rstrip(" -/._")
        if series and code[cut].isalnum():
            yield series, code[len(series) : cut], code[cut:]


def _code_part(sheet: Sheet, code: str, shown: Printing | None) -> Part | None:
    if not any(map(str.isalnum, code)):
        return None
    alone = {each[:3] for each in spots.numbers(sheet, f"{OPENS}{spelling_pattern(code)}{CLOSES}")}
    # It may well be a part of some other text too, such as a postcode.
    printings = _best(
        list(spots.numbers(sheet, spelling_pattern(code))),
        lambda each: shown and each.cell is shown.cell,
        lambda each: each[:3] in alone,
        lambda each: each.end == len(each.cell.text),
    )
    if not printings:
        return None
    cell, start, end, text, _ = printings[0]
    alike = [each for each in printings if each.value == text]
    pattern = shape_pattern(text, cell.text[:start], cell.text[end:])
    return Part(spots=spots_of(sheet, *alike), pattern=pattern)


def _with_one_date_order(lessons: dict[str, Lesson]) -> dict[str, Lesson]:
    """Software that puts the month first does so in both dates, though a person corrected only one."""
    dated = [lessons[field] for field in DATE_FIELDS if field in lessons and lessons[field].parts]
    telling = (lesson for lesson in dated if lesson.is_day_first is not None)
    told = max(telling, key=lambda each: (each.is_taught, each.is_order_sure), default=None)
    order = told.model_dump(include={"is_day_first", "is_order_sure"}) if told else {}
    return lessons | {lesson.field: lesson.model_copy(update=order) for lesson in dated}

"""What a page has where a lesson says to look, and whether anything new stands beside it."""

import re
from typing import Any

from invoice_assets.learning import spots
from invoice_assets.learning.landmarks import item_rows
from invoice_assets.learning.lessons import (
    DATE_FIELDS,
    Lesson,
    Part,
    Teacher,
)
from invoice_assets.learning.second_reading import SecondReading
from invoice_assets.learning.spots import Printing, printing_at, spots_of
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.values.text import squeezed

# A runner-up that is this likely, under a caption that is new, shows that the layout has changed.
RIVAL = 0.05


def values_by(reading: SecondReading, lesson: Lesson) -> list[Printing]:
    """Each with the value that it gives. Where the supplier prints none, that is the decoy, with no value."""
    if lesson.is_remainder:
        return []
    if not lesson.parts:
        nothing = () if lesson.field == "po_ids" else None
        return [each._replace(value=nothing) for each in _taken_decoys(reading, lesson)]
    *series, serials = (_printings(reading, lesson.field, part) for part in lesson.parts)
    if lesson.field in DATE_FIELDS:
        orders = (None if _has_other_order(reading, each, lesson) else lesson.is_day_first for each in serials)
        return [
            each._replace(value=day)
            for each, order in zip(serials, orders, strict=True)
            if (day := _day(each.value, order))
        ]
    if lesson.field in AMOUNT_FIELDS:
        return serials
    if lesson.respelling:
        read, spelt = lesson.respelling
        return [each._replace(value=re.sub(f"^{re.escape(read)}", lambda _: spelt, each.value)) for each in serials]
    heads = [(each.value,) for each in series[0] if each.is_clear] if series else [()]
    found = [each._replace(value=lesson.template.format(*head, each.value)) for head in heads for each in serials]
    return [each._replace(value=(each.value,)) for each in found] if lesson.field == "po_ids" else found


def _printings(reading: SecondReading, field: str, part: Part) -> list[Printing]:
    sheet, is_amount = reading.sheet, field in AMOUNT_FIELDS
    offered = list(
        spots.numbers(sheet, part.pattern)
        if part.pattern
        else spots.amounts(sheet)
        if is_amount
        else spots.dates(sheet)
    )
    return [each for spot in part.spots for each in spot.among(sheet, offered, moves_down=is_amount)]


def _day(readings: tuple[Any, Any], is_day_first: bool | None) -> Any:
    if is_day_first is not None:
        return readings[not is_day_first]
    days = set(filter(None, readings))
    return days.pop() if len(days) == 1 else None


def _has_other_order(reading: SecondReading, printing: Printing, lesson: Lesson) -> bool:
    """A date outside the items is written as this one is, and cannot be read in the lesson's order."""
    items, separators = item_rows(reading.sheet, reading.invoice), {each.separator for each in printing.cell.dates}
    alike = (
        each
        for cell in reading.sheet.cells
        if cell.row not in items
        for each in cell.dates
        if each.separator in separators
    )
    return any((each.day_first if lesson.is_day_first else each.month_first) is None for each in alike)


def _taken_decoys(reading: SecondReading, lesson: Lesson) -> list[Printing]:
    """Not empty where the reader has made the same mistake again."""
    shown = printing_at(reading.sheet, reading.invoice.evidence.get(lesson.field))
    if shown is None or lesson.decoy is None or (len(reading.invoice.po_ids) > 1 and lesson.field == "po_ids"):
        return []
    return [each for each in _printings(reading, lesson.field, lesson.decoy) if each.cell is shown.cell]


def has_new_rival(reading: SecondReading, teacher: Teacher, field: str, found: Printing | None) -> bool:
    invoice, sheet = reading.invoice, reading.sheet
    rivals = [each.evidence for each in invoice.runners_up.get(field, ()) if each.probability >= RIVAL]
    printings = filter(None, (printing_at(sheet, each) for each in (invoice.evidence.get(field), *rivals)))
    items = item_rows(sheet, invoice) if field in DATE_FIELDS else ()  # each item may have its date
    others = (
        each
        for each in printings
        if each.cell.row not in items
        if not found or (each.cell is not found.cell and squeezed(each.text) != squeezed(found.text))
    )
    return not all(
        teacher.landmarks.has(spots_of(sheet, each, is_amount=field in AMOUNT_FIELDS)[0].caption) for each in others
    )

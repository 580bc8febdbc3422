"""Where scanned figures do not add up, other readings of the same pixels may."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_HALF_UP
from itertools import combinations, islice

from invoice_assets.extraction.amounts import Amounts, read_amounts
from invoice_assets.extraction.layout import Cell, Row, Sheet
from invoice_assets.extraction.row_arithmetic import multiplies
from invoice_assets.model.pages import Line, Page
from invoice_assets.model.totals import CENT, check_totals

LOOKALIKES = str.maketrans("OoIlL|", "001111")
CENTS = re.compile(r"\w[.,]\d\d")
MISREAD_DOLLAR = re.compile(r"5[1-9]")
FIGURE = re.compile(r"(?P<mark>.{0,4}?)(?P<digits>[\dOoIlL|][\dOoIlL|., ]*\d)")
# Each trial reads all the amounts again, so long documents get fewer.
TRIAL_BUDGET_CELLS = 5_000


def settle_amounts(sheet: Sheet) -> tuple[Sheet, Amounts]:
    """Changes are kept only if everything then adds up: an invoice that is really wrong stays as printed."""
    first = best = sheet, read_amounts(sheet)
    if _is_sound(first[1]) or not any(cell.is_ocr for cell in sheet.cells):
        return first
    changed: set[int] = set()
    for line, text in islice(_other_readings(sheet), TRIAL_BUDGET_CELLS // len(sheet.cells)):
        if id(line) in changed:
            continue
        trial = _with_text(best[0], line, text)
        amounts = read_amounts(trial)
        if amounts.agreement > best[1].agreement:
            best = trial, amounts
            changed.add(id(line))
            if _is_sound(amounts):
                return best
    return best if best[1].adds_up and not check_totals(best[1].invoice).mismatch else first


def _is_sound(amounts: Amounts) -> bool:
    has_lines = amounts.table.adds_up or not amounts.lines
    return amounts.adds_up and has_lines and not amounts.invoice.doubts and not check_totals(amounts.invoice).mismatch


def _with_text(sheet: Sheet, line: Line, text: str) -> Sheet:
    reread = replace(line, text=text, words=(), alternatives=())
    lines: dict[int, list[Line]] = {page.view.number: [] for page in sheet.pages}
    for cell in sheet.cells:
        lines[cell.page].append(reread if cell.line is line else cell.line)
    return Sheet([Page(page.view, tuple(lines[page.view.number])) for page in sheet.pages], sheet.decimal_mark)


def _other_readings(sheet: Sheet) -> Iterator[tuple[Line, str]]:
    """From the foot of the page upwards, since the totals matter most. A row that multiplies out was read rightly."""
    has_dollars = any(number.mark == "$" for row in sheet.rows for number in row.numbers)
    for row in reversed(sheet.rows):
        is_confirmed = multiplies(row.numbers) and all(number.value != 1 for number in row.numbers)
        if is_confirmed or not CENTS.search(row.text):
            continue
        for cell in (cell for cell in reversed(row.cells) if cell.is_ocr):
            readings = [*cell.line.alternatives[:3], *_repairs(cell, row, sheet.decimal_mark or ".")]
            if has_dollars and MISREAD_DOLLAR.match(cell.text):
                readings.append(f"${cell.text[1:]}")
            yield from ((cell.line, text) for text in dict.fromkeys(readings) if _may_matter(cell, row, text))


def _may_matter(cell: Cell, row: Row, text: str) -> bool:
    """It changes a figure, or may make a caption of words that were not understood."""
    if cell.letters < 5 or cell.numbers:
        return _figures(text) != _figures(cell.text)
    return len(row.cells) < 3 and not cell.labels


def _repairs(cell: Cell, row: Row, decimal_mark: str) -> Iterator[str]:
    """OCR loses decimal points, takes digits for letters, and drops a digit that quantity times price restores."""
    found = FIGURE.fullmatch(cell.text)
    digits = re.sub(r"\D", "", found["digits"].translate(LOOKALIKES)) if found else ""
    if not found or len(digits) < 3:
        return
    from rapidfuzz.distance import Indel  # slow to import

    yield f"{found['mark']} {digits[:-2]}{decimal_mark}{digits[-2:]}".strip()
    factors = [number.value for number in row.numbers if number.right < cell.box.left and not number.cell.letters]
    for quantity, price in combinations(factors[-3:], 2):
        product = f"{abs(quantity * price).quantize(CENT, ROUND_HALF_UP)}"
        if Indel.distance(product.replace(".", ""), digits) == 1:
            yield product.replace(".", decimal_mark)


def _figures(text: str) -> str:
    return re.sub(r"[^\d.,$€£-]", "", text)

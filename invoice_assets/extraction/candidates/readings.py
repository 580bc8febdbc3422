"""Other values that the pixels of a scanned amount may stand for. Only arithmetic can prefer one."""

import re
from decimal import Decimal

from invoice_assets.extraction.layout.sheet import Number, Sheet
from invoice_assets.values.printed_numbers import find_numbers

MISREAD_SIGN = re.compile(r"5[1-9]")


def other_values(sheet: Sheet, number: Number) -> list[Decimal]:
    """OCR also loses decimal points, and takes a dollar sign for a five."""
    cell, digits = number.cell, re.sub(r"\D", "", number.text)
    if not cell.is_ocr:
        return []
    texts = list(cell.line.alternatives[:3])
    texts += [f"${cell.text[1:]}"] * bool(MISREAD_SIGN.match(cell.text) and "$" in sheet.marks)
    readings = (find_numbers(text, sheet.decimal_mark) for text in texts)
    values = [found[cell.numbers.index(number)].value for found in readings if len(found) == len(cell.numbers)]
    values += [Decimal(digits).scaleb(-2)] * (sheet.has_cents and number.decimals != 2 and len(digits) > 2)
    return [value for value in dict.fromkeys(v.copy_sign(number.value) for v in values) if value != number.value]

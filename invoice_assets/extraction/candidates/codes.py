"""What may be a code, such as an invoice's or an order's number."""

import re
from collections.abc import Iterator

from invoice_assets.extraction.layout.sheet import Cell

# Scripts without spaces end a code.
CHARACTER = r"[^\W_\u2e80-\ud7af°º]"
CODE = re.compile(rf"(?=[\w./–-]*\d){CHARACTER}(?:(?:{CHARACTER}|[_./\\–-]|['’](?=\d{{3}}))*{CHARACTER})?")
PREFIX = re.compile(r"(?<![^\W\d_])(?:(?:[A-Z]{1,5} ?/ ?){1,2}|[A-Z]{1,5}[ .#-]{1,3}|Inv )$")
# A further group of the same code, as in "2024 / 017" or "RE 24 0017".
GROUP = re.compile(r" ?[/–-] ?[A-Z\d][A-Z\d./-]*(?<![./-])(?!\w)| [A-Z]{0,3}\d[\dA-Z/-]*(?![\w.,]\d|\w)| [A-Z]{1,4}$")
# OCR loses the space after a caption, or before the next word.
GLUED = re.compile(r"(?:[^\W\d]*[a-z]{3}\.?|N[or]\.?)[-.]?(?=[A-Z\d])")
GLUED_AFTER = re.compile(r"(?<=\d)[A-Za-z][a-z]+(?![\d/-])")
MOST_GROUPS = 4
MOST_CODES = 8


def code_spans(cell: Cell) -> Iterator[tuple[int, int]]:
    """Each with and without what may belong to it before and after."""
    text = cell.text
    if text.isalpha() or (len(cell.numbers) == 1 and cell.numbers[0].is_money and cell.numbers[0].text == text):
        return
    for _, found in zip(range(MOST_CODES), CODE.finditer(text), strict=False):
        start, end = found.span()
        if _is_amount(cell, start, end) or _is_in_date(cell, start, end) or not any(map(str.isdigit, found[0])):
            continue
        ends = _ends(cell, start, end)
        captions = (label for label in cell.labels if len(label.key) > 3 or "number" in label.concepts)
        starts = {
            start,
            *(len(text) - len(text[label.end :].lstrip("._")) for label in captions if start < label.end < end),
        }
        starts |= {glued.end() for glued in [GLUED.match(text, start, end)] if glued}
        if prefix := PREFIX.search(text, max(start - 14, 0), start):
            starts = starts - {start} | {prefix.start()} if _is_series(cell, prefix) else starts | {prefix.start()}
        yield from ((a, b) for a in sorted(starts) for b in ends if a < b and text[a].isalnum())


def _is_series(cell: Cell, prefix: re.Match[str]) -> bool:
    """A few capitals that are no label, and follow no word in capitals, are a part of the code."""
    is_labelled = any(label.start < prefix.end() and prefix.start() < label.end for label in cell.labels)
    is_in_words = cell.text[: prefix.start()].rstrip()[-2:].isalpha() and cell.text[: prefix.start()].isupper()
    return (
        3 <= len(prefix[0]) <= 4
        and prefix[0][:-1].isalpha()
        and prefix[0][-1] == " "
        and not (is_labelled or is_in_words)
    )


def _ends(cell: Cell, start: int, end: int) -> list[int]:
    text = cell.text
    ends = [end, *(printed.start - 1 for printed in cell.dates if start + 1 < printed.start < end)]
    ends += [glued.start() for glued in [GLUED_AFTER.search(text, start, end)] if glued]
    while len(ends) <= MOST_GROUPS and (group := GROUP.match(text, end)):
        if any(end <= printed.start < group.end() for printed in cell.dates):
            break
        ends.append(end := group.end())
    return ends


def _is_amount(cell: Cell, start: int, end: int) -> bool:
    number = next((number for number in cell.numbers if number.start <= start < number.end), None)
    if number is None or not (number.decimals or number.is_percent):
        return False
    return number.is_percent or bool(number.mark) or number.end > end or (number.decimals == 2 and end - start < 7)


def _is_in_date(cell: Cell, start: int, end: int) -> bool:
    """A whole date with slashes may be a code too: invoices are numbered as 12/08/2026."""
    return any(
        printed.start <= start
        and end <= printed.end
        and (end - start < printed.end - printed.start or "/" not in cell.text)
        for printed in cell.dates
    )

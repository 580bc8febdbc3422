"""Codes, such as invoice and order numbers, as they are printed after a label."""

import re
from typing import NamedTuple

from invoice_assets.extraction.labelled_values import Place
from invoice_assets.extraction.layout import Cell
from invoice_assets.extraction.vocabulary import Label

PREFIX = r"(?:(?:[A-Z]{1,5} ?/ ?){1,2}|[A-Z]{1,5}[ .#-]{1,3}|Inv )?"
CODE = re.compile(PREFIX + r"(?=[\w./–-]*\d)[^\W_](?:(?:[\w./\\–-]|['’](?=\d{3}))*[^\W_])?")
# Further groups of the same code, as in "2024 / 017" or "RE 24 0017".
MORE_CODE = re.compile(
    r"(?: ?[/-] ?[A-Z\d][A-Z\d./-]*)+(?= |$)|(?: [A-Z]{0,3}\d[\dA-Z/-]*)+(?: [A-Z]$|$|(?= [a-z]{2,4} \d))| [A-Z]$"
)
LIST_SEPARATOR = re.compile(r"\s*(?:[,;&+]|and|und|et)\s*")


class Code(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def codes_at(place: Place, may_look_dated: bool) -> list[Code]:
    """The code that starts at the place, and any of about its length that are listed after it."""
    codes: list[Code] = []
    position = place.start
    while text := _code_at(place.cell, position, may_look_dated):
        codes.append(Code(position, text))
        separator = LIST_SEPARATOR.match(place.cell.text, codes[-1].end)
        if not separator:
            break
        position = separator.end()
    return [code for code in codes if abs(len(code.text) - len(codes[0].text)) <= 2]


def has_words_after(cell: Cell, code: Code) -> bool:
    """Then it is more likely the start of an address. The next field's label or a date does not count."""
    starts = [*(label.start for label in cell.labels), *(printed.start for printed in cell.dates)]
    next_starts = [start for start in starts if start >= code.end]
    return any(map(str.isalpha, cell.text[code.end : min(next_starts, default=None)]))


def is_prefix_of_code(cell: Cell, label: Label) -> bool:
    """As "PO" is in PO-1234."""
    printed, rest = cell.text[label.start : label.end], cell.text[label.end : label.end + 2]
    is_joined = rest[:1].isdigit() or (rest[:1] in "-/_" and rest[1:].isalnum())
    return is_joined and len(printed) <= 3 and printed.isalpha() and label.key not in ("no", "nr")


def _code_at(cell: Cell, start: int, may_look_dated: bool) -> str | None:
    found = CODE.match(cell.text, start)
    if not found or _is_amount(cell, start, found.end()):
        return None
    if any(label.start == start and _is_small_word(cell, label) for label in cell.labels):
        return None
    end = found.end()
    for printed in cell.dates:
        is_date = printed.start <= start and end <= printed.end
        if is_date and not (may_look_dated and "/" in found[0] and end == printed.end):
            return None
    if glued := next((label for label in cell.labels if label.end == end and _is_glued(cell, label)), None):
        return cell.text[start : glued.start]
    more = MORE_CODE.match(cell.text, end)
    if more and not any(end <= printed.start < more.end() for printed in cell.dates):
        end = more.end()
    return cell.text[start:end]


def _is_small_word(cell: Cell, label: Label) -> bool:
    """In capitals it looks like a prefix, as in "FACTURE DU 10/03/2026"."""
    is_dating = any(printed.start == label.end + 1 for printed in cell.dates) and len(label.key) > 1
    return is_dating and not label.concepts.isdisjoint({"title_filler", "date"})


def _is_amount(cell: Cell, start: int, end: int) -> bool:
    number = next((number for number in cell.numbers if number.start <= start < number.end), None)
    if number is None or not (number.decimals or number.is_percent):
        return False
    return number.is_percent or bool(number.mark) or number.end > end or (number.decimals == 2 and end - start < 7)


def _is_glued(cell: Cell, label: Label) -> bool:
    """A word that follows the code without its space, as in "471102vom"."""
    word = cell.text[label.start : label.end]
    follows_digit = cell.text[label.start - 1 : label.start].isdigit()
    return follows_digit and len(word) > 2 and word.isalpha() and word[1:].islower()

"""Accounts as they are written at home: a number, with the codes of its bank that are printed around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from invoice_assets.extraction.layout.geometry import overlap
from invoice_assets.extraction.layout.places import Place
from invoice_assets.extraction.layout.sentences import Prose, Sentence
from invoice_assets.extraction.layout.sheet import Cell
from invoice_assets.extraction.layout.vocabulary import Label
from invoice_assets.extraction.payment.ibans import IBAN
from invoice_assets.extraction.payment.printed_account import PrintedAccount
from invoice_assets.values.accounts import compact, is_self_evident

# Neither masked nor an amount.
DIGITS = r"\d++(?:(?: ?[/–-] ?|[ .])\d++)*+(?:[A-Z]\d*+\b)?(?![\w%]|,\d\d\b|[ -]?(?:[*•]{2}|[xX]{2}))"
VALUE = re.compile(rf"(?:(?i:n[or°º]?|num\w*|is|ist|č)\W*)?([A-Z]{{4}}0[A-Z\d]{{6}}\b|{DIGITS})")
AFTER_BANK_NAME = re.compile(rf"[^\d*]{{2,30}}?[ :,]({DIGITS})")
UNLABELLED = re.compile(r"(?<![\w./-])\d(?:[\d ./-]|,(?= )){9,34}\d(?![\w/-])")
SORT_CODE_BEFORE = re.compile(r"(?<![\d-])(\d\d-\d\d-\d\d)\W+$")
AMOUNT = re.compile(r"\d+\.\d\d")
DIGIT_COUNTS = {
    "bank_account": range(5, 29),
    "account": range(5, 29),
    "buyer_account": range(5, 29),
    "other_account": range(5, 29),
    "bank_code": range(3, 29),
    "branch_code": range(3, 7),
    "account_key": range(2, 4),
}
BANKING = frozenset({"bank", "bank_code", "bank_account", "transfer"})
# A shorter code names only the bank or only the branch, and a longer one has the account in it.
WHOLE_CODE = range(6, 12)
FARTHEST_LINES = 6


@dataclass(frozen=True, eq=False)
class Piece:
    kind: str
    printed: PrintedAccount
    sentence: Sentence
    caption: Cell

    @property
    def size(self) -> int:
        return len(compact(self.printed.value))

    @property
    def extent(self) -> tuple[float, float]:
        boxes = (self.caption.box, self.printed.cell.box)
        return min(box.left for box in boxes), max(box.right for box in boxes)


def find_domestic_accounts(prose: Prose, buyer_cells: set[Cell], has_iban: bool) -> Iterator[PrintedAccount]:
    pieces = sorted(_pieces(prose), key=lambda piece: (piece.printed.cell.row, piece.extent[0], piece.printed.start))
    numbers = [piece for piece in pieces if piece.kind in ("account", "bank_account", "buyer_account")]
    codes = [piece for piece in pieces if piece.kind in ("bank_code", "branch_code")]
    whole = _paired(numbers, [code for code in codes if code.size in WHOLE_CODE], pieces)
    rest, short = [n for n in numbers if n not in whole], [code for code in codes if code.size < WHOLE_CODE.start]
    first = _paired(rest, short, pieces)
    second = _paired(list(first), [code for code in short if code not in first.values()], pieces)
    keys = _paired(numbers, [piece for piece in pieces if piece.kind == "account_key"], pieces)
    for number in numbers:
        own = sorted((paired[number] for paired in (whole, first, second) if number in paired), key=pieces.index)
        if own or (number.printed.cell not in buyer_cells and _is_at_a_bank(prose, number, pieces, has_iban, whole)):
            parts = (*own, number, *([keys[number]] if own and number in keys else []))
            yield number.printed._replace(value=" ".join(part.printed.value for part in parts))
    taken = {piece.printed.cell for piece in pieces} | buyer_cells
    yield from (account for account in _unlabelled(prose) if account.cell not in taken)


def forget_dates_in_accounts(prose: Prose) -> None:
    """A sort code such as 05-17-44 looks like a date."""
    for printed in (*(piece.printed for piece in _pieces(prose)), *_unlabelled(prose)):
        printed.cell.dates = tuple(date for date in printed.cell.dates if not printed.start <= date.start < printed.end)


def _unlabelled(prose: Prose) -> Iterator[PrintedAccount]:
    for cell in prose.sheet.cells:
        for found in UNLABELLED.finditer(cell.text):
            if is_self_evident(found[0]) and not IBAN.search(cell.text):
                yield PrintedAccount(found[0], cell, *found.span(), "Shaped like a bank account")


def _pieces(prose: Prose) -> Iterator[Piece]:
    seen = set()
    for sentence, phrase in prose.saying(*DIGIT_COUNTS):
        kind = next(kind for kind in DIGIT_COUNTS if kind in phrase.concepts)
        caption, offset = sentence.locate(phrase.start)
        for printed in _values(prose, sentence, phrase, kind):
            is_account = kind == "bank_code" and len(compact(printed.value)) >= WHOLE_CODE.stop
            if (printed.cell, printed.start) not in seen:
                seen.add((printed.cell, printed.start))
                yield Piece("bank_account" if is_account else kind, printed, sentence, caption)
        code = SORT_CODE_BEFORE.search(caption.text[:offset]) if kind == "account" else None
        if code and (caption, code.start()) not in seen:
            yield Piece("bank_code", PrintedAccount(code[1], caption, *code.span(1), ""), sentence, caption)


def _values(prose: Prose, sentence: Sentence, phrase: Label, kind: str) -> Iterator[PrintedAccount]:
    """The value at the nearest place, and in a grid those in the rows under it."""
    reason = f'Labelled "{sentence.text[phrase.start : phrase.end]}"'
    for place in prose.places_after(sentence, phrase):
        if found := _value_at(prose, place, kind):
            cell = place.cell
            yield PrintedAccount(found[1], cell, *found.span(1), reason)
            while place.cost >= 1 and (below := prose.sheet.under(cell, lines=1.5)):
                if len(below.text) != len(found[1]) or not VALUE.fullmatch(below.text):
                    break
                yield PrintedAccount(below.text, below, 0, len(below.text), reason)
                cell = below
            return


def _value_at(prose: Prose, place: Place, kind: str) -> re.Match[str] | None:
    text = place.cell.text
    found = VALUE.match(text, place.start)
    if not found and kind == "bank_account" and place.cost < 1:
        found = AFTER_BANK_NAME.match(text, place.start)
        if found and (len(compact(found[1])) < WHOLE_CODE.stop or _is_captioned(place, found.start(1), prose)):
            return None
    if not found or len(compact(found[1])) not in DIGIT_COUNTS[kind] or AMOUNT.fullmatch(found[1]):
        return None
    is_dated = kind.endswith("account") and any((d.start, d.end) == found.span(1) for d in place.cell.dates)
    iban = IBAN.search(text, place.start)
    return None if is_dated or (iban and iban.start() < found.end()) else found


def _is_captioned(place: Place, end: int, prose: Prose) -> bool:
    """The words before the figures are another field's label, and not a bank's name."""
    sentence, start = prose.sentence_at(place.cell, place.start)
    phrases = [phrase for phrase in sentence.saying(*DIGIT_COUNTS) if start <= phrase.start < start + end - place.start]
    labels = [label for label in place.cell.labels if place.start <= label.start < end]
    return bool(phrases) or any(label.concepts & {"other_number", "tax_id", "reference"} for label in labels)


def _paired(numbers: Sequence[Piece], codes: Sequence[Piece], order: list[Piece]) -> dict[Piece, Piece]:
    """Each number with a code of its own: the nearest pairs first, and of those as near, the first printed."""
    positions = {piece: position for position, piece in enumerate(order)}

    def distance(number: Piece, code: Piece) -> float:
        if number.printed.cell.row == code.printed.cell.row:
            return abs(positions[number] - positions[code]) - 0.5
        is_in_column = overlap(*number.extent, *code.extent) > 0
        return _lines_apart(number.printed.cell, code.printed.cell) + (not is_in_column) * (FARTHEST_LINES - 2)

    near = [
        (d, number, code) for number in numbers for code in codes if (d := distance(number, code)) <= FARTHEST_LINES
    ]
    pairs: dict[Piece, Piece] = {}
    for _, number, code in sorted(near, key=lambda pair: pair[0]):
        if number not in pairs and code not in pairs.values():
            pairs[number] = code
    return pairs


def _lines_apart(one: Cell, other: Cell) -> float:
    if one.page != other.page:
        return float("inf")
    return max(round(abs(one.middle - other.middle) / (1.5 * max(one.height, other.height))), 1)


def _is_at_a_bank(
    prose: Prose, number: Piece, pieces: Sequence[Piece], has_iban: bool, paired: dict[Piece, Piece]
) -> bool:
    """A bare "Account no." is most often the customer's. It is a bank's only among words of banking."""
    if number.kind == "bank_account" or (number.kind == "account" and is_self_evident(number.printed.value)):
        return True
    if has_iban or (paired and all(other.size != number.size for other in paired)):
        return False
    same = [piece for piece in pieces if compact(piece.printed.value) == compact(number.printed.value)]
    return all(piece.kind != "other_account" and _concepts_around(prose, piece) & BANKING for piece in same)


def _concepts_around(prose: Prose, piece: Piece) -> set[str]:
    row, (left, right) = piece.caption.row, piece.extent
    rows = prose.sheet.rows[max(row - FARTHEST_LINES, 0) : row + FARTHEST_LINES]
    near = (
        cell
        for other in rows
        for cell in other.cells
        if cell.row == row or (overlap(left, right, cell.box.left, cell.box.right) > 0)
        if _lines_apart(cell, piece.caption) <= FARTHEST_LINES / 2
    )
    return {concept for cell in near for sentence in prose.sentences_of(cell) for concept in sentence.concepts}

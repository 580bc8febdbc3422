"""Pairs the lines of one invoice that no join could: their descriptions are only alike, or several order lines fit."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, product
from operator import itemgetter
from typing import Any

import pyarrow as pa
from munkres import Munkres
from rapidfuzz.distance import OSA

PAIRS = pa.schema([("entry", pa.int64()), ("line", pa.int64()), ("slot", pa.int64())])
FILLERS = frozenset({"and", "for", "of", "the", "with"})
SAME_CODE, SAME_DESCRIPTION, CODE_IN_DESCRIPTION = 4.0, 3.0, 2.0
# These only choose among order lines that fit already.
SAME_PRICE, NAMED_LINE, SAME_QUANTITY = 0.6, 0.2, 0.05
SHORTEST_ABBREVIATION = 3
SHORTEST_WORD_WITH_A_SLIP = 5
# The time grows as the square and the cube of these. Past them, lines that are only alike stay unpaired, and so held.
MOST_COMPARISONS = 1_000_000
LARGEST_ASSIGNMENT = 200
KEYS = ("code_key", "description_key")

LineOrSlot = dict[str, Any]


@dataclass(frozen=True)
class Fit:
    line: int
    slot: int
    score: float

    @property
    def is_exact(self) -> bool:
        return self.score >= SAME_DESCRIPTION


def pair_remainder(rows: pa.Table) -> pa.Table:
    """Takes some invoices' unpaired lines, which have a `line`, and their orders' slots, which do not."""
    pairs = [
        {"entry": entry, "line": line, "slot": slot}
        for entry, records in groupby(rows.sort_by("entry").to_pylist(), itemgetter("entry"))
        for line, slot in _paired(list(records)).items()
    ]
    return pa.Table.from_pylist(pairs, PAIRS)


def _paired(records: list[LineOrSlot]) -> dict[int, int]:
    lines = sorted((row for row in records if row["line"] is not None), key=lambda row: row["line"])
    slots = sorted((row for row in records if row["line"] is None), key=lambda row: (row["po_id"], row["po_line"]))
    fits = [fit for line, offered in _offers(lines, slots) for fit in _fits(line, offered)]
    chosen = _one_to_one(fits)
    # An item delivered in two lots is billed on two lines, so an exact fit may be shared.
    for fit in sorted(fits, key=lambda fit: -fit.score):
        if fit.is_exact:
            chosen.setdefault(fit.line, fit.slot)
    return chosen


def likeness(first: str, second: str) -> float:
    """From 0 to 1. One may abbreviate, reorder or add words; a word or size in place of another gives 0."""
    shorter, longer = sorted((_words(first), _words(second)), key=lambda words: (len(words), words))
    unused = list(longer)
    for word in shorter:
        partner = word if word in unused else next((other for other in unused if _is_same_word(word, other)), None)
        if partner is None:
            return 0.0
        unused.remove(partner)
    names = sum(not word[0].isdigit() for word in shorter)
    if names == 0 or (names == 1 and len(unused) > len(shorter)):
        return 0.0
    return len(shorter) / len(longer)


def _offers(lines: list[LineOrSlot], slots: list[LineOrSlot]) -> Iterator[tuple[LineOrSlot, list[LineOrSlot]]]:
    """Each line with the slots to compare it with: all of them or, past the limit, those with an equal key."""
    if len(lines) * len(slots) <= MOST_COMPARISONS:
        yield from ((line, slots) for line in lines)
        return
    by_key = defaultdict(list)
    for slot, key in product(slots, KEYS):
        if slot[key] is not None:
            by_key[key, slot[key]].append(slot)
    for line in lines:
        yield line, next(filter(None, (by_key[key, line[key]] for key in KEYS)), [])[:LARGEST_ASSIGNMENT]


def _fits(line: LineOrSlot, slots: list[LineOrSlot]) -> list[Fit]:
    """Where the item is ordered at the price billed, its order lines at other prices are no choice."""
    scored = [(Fit(line["line"], slot["slot"], score), slot) for slot in slots if (score := _score(line, slot))]
    return [fit for fit, slot in scored if fit.is_exact and _has_price(line, slot)] or [fit for fit, _ in scored]


def _score(line: LineOrSlot, slot: LineOrSlot) -> float:
    if line["named_po_id"] is not None and line["named_po_id"] not in slot["printed_ids"]:
        return 0.0
    is_named = (line["named_po_line"] or "").lstrip("0") == slot["po_line"].lstrip("0") and bool(line["named_po_line"])
    if _has_code(line, slot):
        score = SAME_CODE + 0.3 * likeness(line["description"] or "", slot["description"] or "")
    elif line["description_key"] is not None and line["description_key"] == slot["description_key"]:
        score = SAME_DESCRIPTION
    elif _quotes_code(line, slot) or _quotes_code(slot, line):
        score = CODE_IN_DESCRIPTION
    elif is_named:
        score = 1.0
    elif slot["is_taken"] or not (score := likeness(line["description"] or "", slot["description"] or "")):
        return 0.0
    score += SAME_PRICE * _has_price(line, slot) + SAME_QUANTITY * (line["quantity"] == slot["quantity"])
    return score + NAMED_LINE * is_named


def _has_code(line: LineOrSlot, slot: LineOrSlot) -> bool:
    """The line's key is of the buyer's code where it gives both, but the order may go by the supplier's."""
    codes = ["".join(_words(row["item_code"] or "")) for row in (line, slot)]
    return slot["code_key"] is not None and (line["code_key"] == slot["code_key"] or codes[0] == codes[1])


def _quotes_code(described: LineOrSlot, coded: LineOrSlot) -> bool:
    code = " ".join(_words(coded["item_code"] or ""))
    return len(code) > SHORTEST_ABBREVIATION and f" {code} " in f" {' '.join(_words(described['description'] or ''))} "


def _has_price(line: LineOrSlot, slot: LineOrSlot) -> bool:
    if None in (line["net_minor"], slot["price_minor"]):
        return False
    return bool(abs(abs(line["net_minor"]) - abs(line["quantity"] or 1) * slot["price_minor"]) < 1)


def _one_to_one(fits: list[Fit]) -> dict[int, int]:
    """The assignment with the highest total score. A line that cannot tell two alike slots apart gets neither."""
    by_line = defaultdict(list)
    for fit in fits:
        by_line[fit.line].append(fit)
    chosen = {line: max(found, key=lambda fit: fit.score).slot for line, found in by_line.items()}
    if len(set(chosen.values())) < len(chosen):
        suitors = Counter(fit.slot for fit in fits)
        rivals = {fit.line for fit in fits if suitors[fit.slot] > 1}
        chosen = {line: slot for line, slot in chosen.items() if line not in rivals}
        chosen |= _assigned([fit for fit in fits if fit.line in rivals])
    scores = {(fit.line, fit.slot): fit.score for fit in fits}
    taken = set(chosen.values())
    return {
        line: slot
        for line, slot in chosen.items()
        if not any(
            not fit.is_exact and fit.slot not in taken and fit.score == scores[line, slot] for fit in by_line[line]
        )
    }


def _assigned(fits: list[Fit]) -> dict[int, int]:
    scores = {(fit.line, fit.slot): fit.score for fit in fits}
    lines, slots = list(dict.fromkeys(fit.line for fit in fits)), list(dict.fromkeys(fit.slot for fit in fits))
    if max(len(lines), len(slots)) > LARGEST_ASSIGNMENT:
        return {}
    costs = [[round(1000 * (10 - scores.get((line, slot), 0))) for slot in slots] for line in lines]
    pairs = ((lines[row], slots[column]) for row, column in Munkres().compute(costs))
    return {line: slot for line, slot in pairs if (line, slot) in scores}


@lru_cache(maxsize=10_000)
def _words(text: str) -> tuple[str, ...]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    found = re.findall(r"\d+(?:[.,]\d+)?|[^\W\d_]+", plain.casefold())
    return tuple(word.replace(",", ".") for word in found if word not in FILLERS)


def _is_same_word(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    if shorter[0].isdigit() or len(shorter) < SHORTEST_ABBREVIATION:
        return False
    is_slip = len(shorter) >= SHORTEST_WORD_WITH_A_SLIP and shorter[0] == longer[0] and OSA.distance(first, second) == 1
    return is_slip or longer.startswith(shorter)

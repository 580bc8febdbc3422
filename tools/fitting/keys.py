"""From an answer key, which gives values, to the candidates that may bear them."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import combinations
from typing import Any

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from invoice_assets.evaluation.gold import AnswerKey, ExpectedLine
from invoice_assets.extraction.candidates.spans import Candidate, find_candidates
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.ranking.graph import build_graph
from invoice_assets.extraction.ranking.roles import CHANGES, ROLES, TITLES
from invoice_assets.model.pages import Page
from invoice_assets.values.names import name_key
from invoice_assets.values.text import squeezed
from tools.fitting.examples import COLUMNS, KINDS, NO, PERHAPS, UNKNOWN, YES, Example, compact

TITLE_CONCEPTS = {
    "invoice": {"invoice_title", "invoice_number"},
    "credit_note": {"credit_title", "credit_number", "credit_word"},
    "other": {"other_title", "other_title_opening", "proforma_title", "receipt_title"},
}
AMOUNTS = {name: name for name in ("gross", "tax", "shipping", "discount")} | {"fees": "fee", "amount_due": "due"}
FARTHEST_DESCRIPTION = 6
MOST_TAX_PARTS = 16
LARGE = 1.15


class Targets:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.candidates = sheet, find_candidates(sheet)
        self.known = np.full((len(self.candidates), len(COLUMNS)), UNKNOWN, np.int8)

    def where(self, role: str, test: Callable[[Any], object]) -> list[int]:
        return [index for index, c in enumerate(self.candidates) if getattr(c, KINDS[role]) and test(c)]

    def settle(self, role: str, bearers: Sequence[int], is_absent: bool = False) -> None:
        """A value that was not read teaches nothing."""
        if bearers or is_absent:
            self.known[:, ROLES[role]] = NO
            self.known[bearers, ROLES[role]] = YES if len(bearers) == 1 else PERHAPS

    def amount(self, role: str, value: Decimal) -> list[int]:
        return self.where(role, lambda c: abs(c.number.value) == abs(value) and not c.number.is_percent)


def keyed_example(pages: Sequence[Page], answer: AnswerKey) -> Example:
    targets = Targets(Sheet(pages))
    _mark_header(targets, answer)
    _mark_amounts(targets, answer.expected)
    if "amount_due" in answer.remarks and answer.expected.get("gross"):
        dues = {abs(amount) for amount in (answer.expected["gross"], answer.remarks["amount_due"] or 0, 0)}
        targets.known[targets.where("due", lambda c: abs(c.number.value) not in dues), ROLES["due"]] = NO
    if answer.expected.get("lines"):
        _mark_lines(targets, answer.expected["lines"], answer.remarks.get("quantities", ()))
    if not answer.should_hold and answer.remarks.get("parts", 1) == 1:
        _mark_later_pages(targets, may_be_copies=not answer.remarks.get("is_one_document"))
    return Example(compact(build_graph(targets.sheet, targets.candidates)), targets.known)


def _mark_header(targets: Targets, answer: AnswerKey) -> None:
    expected = answer.expected
    unprinted = {name for name, value in (answer.remarks | expected).items() if value is None}
    number = squeezed(expected.get("invoice_id") or "")
    for slips in (0, 1) if len(number) > 4 else (0,):
        if same := targets.where("invoice_id", lambda c, n=slips: Levenshtein.distance(squeezed(c.text), number) <= n):
            break
    targets.settle("invoice_id", same, "invoice_id" in unprinted)
    for role in ("invoice_date", "due_date"):
        day = expected.get(role)
        same = targets.where(role, lambda c, day=day: day and day in (c.date.day_first, c.date.month_first))
        targets.settle(role, same, role == "due_date" and role in unprinted)
    suppliers = [expected["supplier_name"], *answer.supplier_aliases] if expected.get("supplier_name") else []
    for role, names in (("supplier", suppliers), ("buyer", [answer.remarks.get("buyer_name") or ""])):
        keys = [name_key(name) for name in names if name]
        same = _named(targets, role, keys)
        begun = targets.where(role, lambda c, keys=keys: any(_begins(name_key(c.text), key) for key in keys))
        wrapped = {i: ends for i in begun if (ends := _rest_of_name(targets, i, keys))}
        ends = [end for own in wrapped.values() for end in own]
        targets.settle(role, [i for i in same if i not in ends] + list(wrapped) or begun)
        for index in same + ends if role == "supplier" else ():
            if below := targets.sheet.under(targets.candidates[index].cell, lines=1.2):
                targets.known[targets.sheet.cells.index(below), ROLES["name_end"]] = NO
        targets.known[ends, ROLES["name_end"]] = YES
    if kind := expected.get("document_type"):
        _mark_title(targets, kind, name_key(" ".join(suppliers)))


def _mark_title(targets: Targets, kind: str, supplier: str) -> None:
    """Where no label names the type, the title is one of the large lines at the top that are not the supplier's."""
    sheet = targets.sheet
    first_page, known = sheet.cells[0].page, frozenset().union(*TITLE_CONCEPTS.values())

    def is_heading(cell: Cell) -> bool:
        is_large = cell.height > LARGE * sheet.text_height and cell.letters > 1 and cell.row < len(sheet.rows) / 2
        return is_large and cell.concepts.isdisjoint(known) and name_key(cell.text)[:4] not in supplier

    titled = targets.where("item", lambda c: c.cell.concepts & TITLE_CONCEPTS[kind] and c.cell.page == first_page)
    if not (titled or (kind == "invoice" and sheet.labelled(*known))):
        titled = targets.where("item", lambda c: is_heading(c.cell) and c.cell.page == first_page)
    # Keys differ on whether a receipt is an invoice, and a credit note may be headed as one.
    may_be = "other" if sheet.labelled("receipt_title") else "invoice"
    for role, named in zip(TITLES, TITLE_CONCEPTS, strict=True):
        targets.settle(role, titled if named == kind else [], bool(titled) or named not in (kind, may_be))
    targets.known[np.ix_(targets.where("item", lambda c: c.cell.page != first_page), [0, 1, 2])] = UNKNOWN


def _named(targets: Targets, role: str, keys: Sequence[str]) -> list[int]:
    """Of the stretches of one cell, only those that are most like a name."""

    def likeness(candidate: Candidate) -> float:
        return max((fuzz.ratio(name_key(candidate.text), key) for key in keys), default=0)

    alike = {index: targets.candidates[index] for index in targets.where(role, lambda c: likeness(c) > 85)}
    return [i for i, c in alike.items() if all(likeness(o) <= likeness(c) for o in alike.values() if o.cell is c.cell)]


def _rest_of_name(targets: Targets, index: int, keys: Sequence[str]) -> list[int]:
    """The one or two cells under the candidate, if with them it is more like a name than alone."""
    cell, text = targets.candidates[index].cell, targets.candidates[index].text
    ways: list[tuple[float, list[int]]] = [(max(85, *(fuzz.ratio(name_key(text), key) for key in keys)), [])]
    while len(ways) < 3 and (below := targets.sheet.under(cell, lines=1.2)):
        cell, text = below, f"{text} {below.text}"
        ends = [*ways[-1][1], targets.sheet.cells.index(below)]
        ways.append((max(fuzz.ratio(name_key(text), key) for key in keys), ends))
    return max(ways, key=lambda way: way[0])[1]


def _begins(start: str, key: str) -> bool:
    return len(start) > 0.2 * len(key) and key.startswith(start)


def _mark_amounts(targets: Targets, expected: Mapping[str, Any]) -> None:
    for field, role in AMOUNTS.items():
        if expected.get(field):
            targets.settle(role, targets.amount(role, expected[field]))
    if expected.get("subtotal") and expected["subtotal"] != expected.get("gross"):
        targets.settle("subtotal", targets.amount("subtotal", expected["subtotal"]))
    for role in (role for role in ("gross", "subtotal", "tax") if expected.get(role)):
        same = targets.amount(role, expected[role])
        others = [i for i in targets.where(role, lambda c: not c.cell.is_ocr) if i not in same]
        targets.known[others, ROLES[role]] = NO
    if expected.get("tax"):
        targets.known[_tax_parts(targets, abs(expected["tax"])), ROLES["tax_part"]] = YES
    if "tax" in expected and not expected["tax"]:
        targets.known[np.ix_(targets.where("tax", lambda c: c.number.value), [ROLES["tax"], ROLES["tax_part"]])] = NO


def _tax_parts(targets: Targets, tax: Decimal) -> list[int]:
    """The last few neighbouring amounts that make up a tax that is not printed whole."""
    smaller = targets.where("tax", lambda c: not c.number.is_percent and 0 < abs(c.number.value) < tax)
    parts = [(index, number) for index in smaller if (number := targets.candidates[index].number)]
    parts = sorted((part for part in parts if part[1].is_money or part[1].value > 99), key=lambda p: -p[1].cell.row)
    for size in () if targets.amount("tax", tax) else (2, 3, 4):
        for chosen in combinations(parts[:MOST_TAX_PARTS], size):
            numbers = [number for _, number in chosen]
            if abs(sum(n.value for n in numbers)) == tax and numbers[0].cell.row - numbers[-1].cell.row <= size:
                return [index for index, _ in chosen]
    return []


def _mark_lines(targets: Targets, lines: Sequence[ExpectedLine], quantities: Sequence[Sequence[Any]]) -> None:
    """Each line is the next row with its amount that has its words nearest."""
    candidates, cells = targets.candidates, targets.sheet.cells
    amounts, described, last_row = [], [], -1
    for line in lines:
        words = squeezed(line.description)
        worded = [
            index for index, cell in enumerate(cells) if cell.row > last_row and _is_of(squeezed(cell.text), words)
        ]
        later = [index for index in targets.amount("line_amount", line.amount) if candidates[index].cell.row > last_row]
        pairs = [(abs(candidates[a].cell.row - cells[w].row), a, w) for a in later for w in worded]
        pairs = [pair for pair in pairs if pair[0] <= FARTHEST_DESCRIPTION]
        if not pairs:
            return
        first_row = min(candidates[a].cell.row for _, a, _ in pairs)
        _, amount, nearest = min(
            pairs, key=lambda p: (p[0] + (candidates[p[1]].cell.row - first_row) / 3, -candidates[p[1]].number.left)
        )
        amounts.append(amount)
        described.append(_description(targets, words, nearest, worded))
        last_row = candidates[amount].cell.row
    pages = {candidates[amount].cell.page for amount in amounts}
    on_pages = [index for index, candidate in enumerate(candidates) if candidate.cell.page in pages]
    targets.known[np.ix_(on_pages, [ROLES["line_amount"], ROLES["description"]])] = NO
    for position, (amount, own) in enumerate(zip(amounts, described, strict=True)):
        row = candidates[amount].cell.row
        targets.known[amount, [ROLES["line_amount"], *(ROLES[role] for role in CHANGES)]] = [YES, *[NO] * len(CHANGES)]
        targets.known[own, ROLES["description"]] = targets.known[own, ROLES["item"]] = YES
        targets.known[own, ROLES["leads"]] = [cells[index].row < row for index in own]
        for role, value in zip(("quantity", "unit_price"), quantities[position] if quantities else (), strict=False):
            same = [i for i in targets.amount(role, Decimal(value)) if candidates[i].cell.row == row and i != amount]
            targets.known[same[:1] if len(same) == 1 else [], ROLES[role]] = YES


def _is_of(text: str, description: str) -> bool:
    least = min(4, len(description))
    return len(text) >= least and sum(map(str.isalpha, text)) > 1 and fuzz.partial_ratio(text, description) >= 85


def _description(targets: Targets, words: str, nearest: int, worded: Sequence[int]) -> list[int]:
    """The cells around the nearest that add most to its likeness."""
    cells, chosen = targets.sheet.cells, [nearest]

    def likeness(indexes: list[int]) -> float:
        return fuzz.ratio("".join(squeezed(cells[index].text) for index in sorted(indexes)), words)

    for index in sorted(worded, key=lambda index: abs(index - nearest)):
        is_near = min(abs(cells[index].row - cells[own].row) for own in chosen) <= 2
        if is_near and index not in chosen and likeness([*chosen, index]) > likeness(chosen):
            chosen.append(index)
    return chosen


def _mark_later_pages(targets: Targets, may_be_copies: bool) -> None:
    """One that repeats the total may be a copy or a receipt, and so a document of its own."""
    totals = np.isin(targets.known[:, ROLES["gross"]], (YES, PERHAPS))
    with_total = sorted(
        {candidate.cell.page for candidate, is_total in zip(targets.candidates, totals, strict=True) if is_total}
    )
    firsts = {cell.page: index for index, cell in reversed(list(enumerate(targets.sheet.cells)))}
    for page, index in firsts.items():
        if index and not (may_be_copies and page in with_total[1:]):
            targets.known[index, ROLES["starts"]] = NO

"""A document as the network sees it, with what is known of each candidate's roles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from invoice_assets.extraction.candidates.spans import Candidate, find_candidates
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.ranking.graph import Graph, build_graph
from invoice_assets.extraction.ranking.roles import ROLES, ROLES_BY_KIND
from invoice_assets.values.text import squeezed
from tools.drawing.documents import draw_file
from tools.drawing.scanning import Scanner, Truth

# A key gives a value and not its place, so the role is that of at least one of those that are PERHAPS it.
NO, YES, PERHAPS, UNKNOWN = range(4)
# Telling what each caption and each decoy is teaches the words far sooner than the roles alone. These are not shipped.
SIDE_ROLES = (
    *("invoice_number", "credit_number", "other_number", "order_number", "cited_number", "invoice_date", "due_date"),
    *("other_date", "other_fact", "supplier", "buyer", "ship_to", "payee", "subtotal", "net", "gross", "own_total"),
    *("due", "tax_total", "tax_included", "shipping", "fee", "discount", "rounding", "withholding", "paid", "previous"),
    *("carried", "not_money", "late_total", "section_total", "description_column", "code_column", "position_column"),
    *("quantity_column", "price_column", "amount_column", "net_column", "gross_column", "discount_column"),
    *("rate_column", "tax_column", "other_column", "address", "contact", "person", "note", "logo"),
)
COLUMNS = ROLES | {f"@{role}": len(ROLES) + index for index, role in enumerate(SIDE_ROLES)}
KINDS = dict.fromkeys(COLUMNS, "is_cell") | {role: kind for kind, roles in ROLES_BY_KIND.items() for role in roles}


class Example(NamedTuple):
    graph: Graph
    targets: np.ndarray


def drawn_example(seed: int) -> Example:
    drawn, scanner = draw_file(seed), Scanner(seed)
    scans = [scanner.read(page, number) for number, page in enumerate(drawn, 1)]
    sheet = Sheet([page for page, _ in scans])
    candidates = find_candidates(sheet)
    targets = np.zeros((len(candidates), len(COLUMNS)), np.int8)
    within: dict[Cell, list[int]] = defaultdict(list)
    for index, candidate in enumerate(candidates):
        within[candidate.cell].append(index)
    items: dict[str, list[Cell]] = defaultdict(list)
    amount_rows = {}
    for (page, truths), source in zip(scans, drawn, strict=True):
        cells = [cell for cell in sheet.cells if cell.page == page.view.number]
        if not cells:
            continue
        targets[within[cells[0]][0], ROLES["starts"]] = source.is_first
        for truth, cell, start in _placed(truths, cells):
            for role in _roles(truth):
                fitting = [
                    i for i in within[cell] if _fits(candidates[i], role, start, start + truth.end - truth.start)
                ]
                targets[fitting, COLUMNS[role]] = YES
            for item in (role for role in truth.roles if role[0] == "#"):
                items[item].append(cell)
                amount_rows |= {item: cell.row} if "line_amount" in truth.roles else {}
    leading = [
        within[cell][0] for item, cells in items.items() for cell in cells if cell.row < amount_rows.get(item, 0)
    ]
    targets[leading, ROLES["leads"]] = YES
    targets[len(sheet.cells) :, len(ROLES) :] = UNKNOWN
    return Example(compact(build_graph(sheet, candidates)), targets)


def compact(graph: Graph) -> Graph:
    return Graph(*(part.astype(np.int16) if part.dtype == np.int64 else part for part in graph))


def _placed(truths: Sequence[Truth], cells: Sequence[Cell]) -> list[tuple[Truth, Cell, int]]:
    """With its cell, which may have several lines, and where it starts in that."""
    by_word = {id(word): cell for cell in cells for word in cell.line.words}
    placed = [(truth, by_word[id(truth.line.words[0])]) for truth in truths]
    return [(t, cell, t.start + max(cell.text.find(t.line.text), 0)) for t, cell in placed]


def _roles(truth: Truth) -> set[str]:
    roles = {role for role in truth.roles if role in COLUMNS}
    if "wrapped" in truth.roles and roles & {"supplier", "buyer"}:
        return roles - {"supplier", "buyer"} | {"name_end"}
    return roles


def _fits(candidate: Candidate, role: str, start: int, end: int) -> bool:
    kind = KINDS[role]
    if kind == "is_cell" or not getattr(candidate, kind):
        return bool(getattr(candidate, kind))
    if kind in ("number", "date"):
        return start <= (candidate.start + candidate.end) / 2 <= end
    is_overlapping = candidate.start < end and start < candidate.end
    return is_overlapping and squeezed(candidate.text) == squeezed(candidate.cell.text[start:end])

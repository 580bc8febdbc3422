"""Which item each row between two amounts belongs to."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from invoice_assets.extraction.layout.sheet import Cell, Number
from invoice_assets.extraction.ranking.odds import ADDS_UP
from invoice_assets.extraction.ranking.ranking import Ranking

# In log-odds, for each row by which an item differs from the usual one.
UNUSUAL = 3.0
FARTHEST_ROWS = 8
MOST_LEADING = 3


def item_of_cells(ranking: Ranking, amounts: Sequence[Number]) -> dict[Cell, int]:
    """A table's items are built alike, so about as many rows lead to each amount."""
    rows, inside = [amount.cell.row for amount in amounts], ranking.cells("item", "description")
    items = {cell: index for index, row in enumerate(rows) for cell in ranking.sheet.rows[row].cells}
    sums = (c.cell.row for c in ranking.likely("goods", "subtotal", "gross") if rows and c.cell.row > rows[-1])
    end = next(sums, len(ranking.sheet.rows))
    gaps: list[dict[int, list[Cell]]] = [{} for _ in range(len(rows) + 1)]
    for cell in sorted(inside - set(items), key=lambda cell: -cell.row) if rows else ():
        index = bisect_left(rows, cell.row)
        if cell.row < end and min(abs(row - cell.row) for row in rows[max(index - 1, 0) : index + 1]) <= FARTHEST_ROWS:
            gaps[index].setdefault(cell.row, []).append(cell)
    first, *inner, _ = [list(gap.values()) for gap in gaps] if rows else [[], []]
    # For each gap, the log-odds that none of its rows leads, that the last does, and so on.
    odds = [_of_cuts(ranking, gap, *pair) for gap, pair in zip(inner, pairwise(amounts), strict=True)]

    def cuts(usual: int) -> list[tuple[float, int]]:
        own = [
            max((each - UNUSUAL * min(abs(count - usual), 2), count) for count, each in enumerate(gap)) for gap in odds
        ]
        return [(-UNUSUAL * min(abs(len(first) - usual), 2), len(first)), *own, (0, 0)]

    likeliest = max(map(cuts, range(MOST_LEADING + 1)), key=lambda chosen: sum(each for each, _ in chosen))
    for index, (gap, (_, leading)) in enumerate(zip(gaps, likeliest, strict=False)):
        items |= {cell: index - (rank >= leading) for rank, cells in enumerate(gap.values()) for cell in cells}
    return items


def _of_cuts(ranking: Ranking, gap: Sequence[Sequence[Cell]], above: Number, below: Number) -> list[float]:
    def is_level(cell: Cell, amount: Number) -> bool:
        return cell.page == amount.cell.page and abs(cell.middle - amount.cell.middle) < 0.85 * cell.height

    def leading(cell: Cell) -> float:
        return ranking.odds(cell, "leads") + ADDS_UP * (is_level(cell, below) - is_level(cell, above))

    return list(accumulate((max(map(leading, cells)) for cells in gap), initial=0.0))

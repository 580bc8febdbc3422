"""Which column of a supplier's table gives each part of a line, and so which rows are items."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from pydantic import BaseModel

from invoice_assets.extraction.candidates.spans import Candidate, find_candidates
from invoice_assets.extraction.layout.geometry import overlap
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.ranking.odds import CERTAIN
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.ranking.roles import SUMS
from invoice_assets.learning.spots import NEAR, is_same_caption
from invoice_assets.model.invoice import InvoiceLine
from invoice_assets.values.text import squeezed

# The ranking's role for each part of a line.
ROLES = {
    "amount": "line_amount", "quantity": "quantity", "unit_price": "unit_price", "item_code": "item_code",
    "description": "description",
}  # fmt: skip
FIGURES = ("amount", "quantity", "unit_price")
# In heights of the type, from the first item up to its heading.
HEADING_REACH = 8
# In log-odds, which the ranking keeps within CERTAIN either way.
DECISIVE = 2 * CERTAIN


class Column(BaseModel, frozen=True):
    heading: str
    place: float
    """The heading's left edge, as a share of the page."""
    extent: tuple[float, float]
    """From the heading's left edge, in heights of its type. One heading may run over several columns."""

    def under(self, heading: Cell) -> tuple[float, float]:
        left, right = (heading.box.left + each * heading.height for each in self.extent)
        return left, right


def columns_of(sheet: Sheet, lines: Sequence[InvoiceLine]) -> dict[str, Column]:
    """Only where one column, and no other, prints that part of every line on the row of its amount."""
    candidates = [each for each in find_candidates(sheet) if each.number or each.is_code or each.is_cell]
    by_row: dict[int, list[Candidate]] = {}
    for candidate in candidates:
        by_row.setdefault(candidate.cell.row, []).append(candidate)
    runs = (_run(first, candidates, lines) for first in candidates if _prints(first, "amount", lines[0]))
    # With one of each item, the prices are the amounts too, and stand to their left.
    amounts = max(filter(None, runs), key=lambda run: (-run[0].cell.row, _extent(run[0])[1]), default=None)
    if amounts is None:
        return {}
    found = {"amount": amounts}
    for part in list(ROLES)[1:]:
        printed = [
            [each for each in by_row[amount.cell.row] if each is not amount and _prints(each, part, line)]
            for amount, line in zip(amounts, lines, strict=True)
        ]
        runs_of_part = [
            [next((c for c in row if _is_under(c, first)), None) for row in printed] for first in printed[0]
        ]
        if len(whole := [list(filter(None, run)) for run in runs_of_part if all(run)]) == 1:
            found[part] = whole[0]
    columns = {part: column for part, run in found.items() if (column := _column(sheet, run))}
    return columns if "amount" in columns else {}


def favouring_columns(ranking: Ranking, columns: Mapping[str, Column]) -> Iterator[Ranking]:
    """First with each row an item that fills the columns of figures; then with the rows left to the reader."""
    inside = {part: _in_column(ranking, part, column) for part, column in columns.items()}
    if not all(inside.values()):
        return
    filled = set.intersection(*({each.cell.row for each in inside[part]} for part in FIGURES if part in inside))
    totals = (each.cell.row for each in ranking.likely("gross") if each.cell.row > min(filled, default=0))
    end, sums = next(totals, len(ranking.sheet.rows)), {cell.row for cell in ranking.cells(*set(SUMS) - {"tax_rate"})}
    filled = {row for row in filled - sums if row < end}
    for part, own in inside.items():
        others = set(ranking.candidates).difference(own)
        others = others if part == "amount" else {each for each in others if each.cell.row in filled}
        ranking = ranking.favouring(list(others), ROLES[part], -DECISIVE)
        if part != "amount":
            ranking = ranking.favouring([each for each in own if each.cell.row in filled], ROLES[part], DECISIVE)
    items = [each for each in inside["amount"] if each.cell.row in filled]
    yield ranking.favouring(inside["amount"], "line_amount", -DECISIVE).favouring(items, "line_amount", 2 * DECISIVE)
    yield ranking


def _run(first: Candidate, candidates: Sequence[Candidate], lines: Sequence[InvoiceLine]) -> list[Candidate] | None:
    """The lines' amounts, one under another."""
    below = iter(sorted((each for each in candidates if _is_under(each, first)), key=lambda each: each.cell.row))
    run = [first]
    for line in lines[1:]:
        after = (each for each in below if each.cell.row > run[-1].cell.row and _prints(each, "amount", line))
        if (amount := next(after, None)) is None:
            return None
        run.append(amount)
    return run


def _prints(candidate: Candidate, part: str, line: InvoiceLine) -> bool:
    value = getattr(line, part)
    if isinstance(value, Decimal):
        return _may_be(candidate, part) and abs(candidate.number.value) == abs(value)  # type: ignore[union-attr]
    key, printed = squeezed(value or ""), squeezed(candidate.text)
    return (
        bool(printed)
        and _may_be(candidate, part)
        and (key.startswith(printed) if part == "description" else key == printed)
    )


def _may_be(candidate: Candidate, part: str) -> bool:
    if part in FIGURES:
        return candidate.number is not None and not candidate.number.is_percent
    return candidate.is_code if part == "item_code" else candidate.is_cell and candidate.cell.letters > 1


def _column(sheet: Sheet, run: Sequence[Candidate]) -> Column | None:
    lefts, rights = zip(*(_extent(each) for each in run if each.cell.page == run[0].cell.page), strict=True)
    extent, heading = (min(lefts), max(rights)), run[0].cell
    slack = heading.height * 3
    while above := sheet.over(heading, extent, HEADING_REACH) or sheet.over(
        heading, (extent[0] - slack, extent[1] + slack), HEADING_REACH
    ):
        heading = above
        if heading.letters > 1 and not any(map(str.isdigit, heading.text)):
            left, right = (round((each - heading.box.left) / heading.height, 1) for each in extent)
            return Column(
                heading=heading.text, place=round(heading.box.left / heading.view.width, 3), extent=(left, right)
            )
    return None


def _in_column(ranking: Ranking, part: str, column: Column) -> list[Candidate]:
    """Other columns and the sums may have the same heading, so the first at about its place is taken."""
    headings = (cell for cell in ranking.sheet.cells if is_same_caption(cell.text, column.heading))
    heading = min(headings, key=lambda cell: abs(cell.box.left / cell.view.width - column.place) // NEAR, default=None)
    return [
        each
        for each in ranking.candidates
        if heading
        and each.cell.row > heading.row
        and _may_be(each, part)
        and overlap(*_extent(each), *column.under(heading)) > 0
    ]


def _is_under(candidate: Candidate, first: Candidate) -> bool:
    return overlap(*_extent(candidate), *_extent(first)) > 0


def _extent(candidate: Candidate) -> tuple[float, float]:
    return candidate.cell.extent(candidate.start, candidate.end)

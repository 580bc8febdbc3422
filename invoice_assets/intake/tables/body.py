"""The rows below a header, without a report's group headings, totals and notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from invoice_assets.intake.tables.columns import InputTable, Kind
from invoice_assets.intake.tables.header import Header
from invoice_assets.intake.tables.sheets import Cell
from invoice_assets.model.errors import UserError

TOTAL = r"(?:grand |sub-? ?|report |overall )?totals?|sum|(?:gesamt|zwischen)?summe|gesamt|totaal|totale|total général"
TOTAL_LABEL = re.compile(rf"\**\s*(?:{TOTAL})(?: for .*|\s*\(.*\))?\s*:?|\*+", re.IGNORECASE)
TOTAL_OF = re.compile(rf"(?:{TOTAL})[\s:-]+(.+)|(.+?)[\s:-]+(?:{TOTAL})", re.IGNORECASE)
COMMENT = re.compile(r"#+ +\D|#+$")
NOTE = re.compile(r"```.*|\(?\d+ \w+.*|\w[\w ]*: .*|\S+ \S+ \S.*|\w+ basis", re.IGNORECASE | re.DOTALL)
UNIT = re.compile(r"[(\[].*[)\]]|\W*|[A-Z]{3}|pcs|units?|ea|kg|[DMY./-]+|[dmy./-]+")
BARE_SEPARATOR = re.compile(r"[,;|](?! )|\t")
CODE = re.compile(r"(?=.*\d)\w[\w./-]*")
OUR_OWN_KEYS = ("po_id", "document_id", "file")
SAMPLED_ROWS = 200


@dataclass
class Body:
    numbers: list[int] = field(default_factory=list)
    """Each row's number, as a spreadsheet shows it."""
    rows: list[tuple[Cell, ...]] = field(default_factory=list)
    """Cells in the order of the header's `positions`."""
    causes: dict[int, str] = field(default_factory=dict)
    """By index in `rows`, for rows whose cells do not line up with the header."""


def read_body(file: str, table: InputTable, header: Header) -> Body:
    positions = list(header.positions.values())
    width, widest = len(header.cells), _usual_width(header)
    furniture = _Furniture(table, header)
    twins = header.twins
    body = Body()
    is_short = was_short = False
    for number, cells in enumerate(_rows_below(header), start=header.row + 1):
        length = len(cells)
        if length < width:
            cells = [*cells, *[""] * (width - length)]
        if furniture.includes(cells):
            continue
        if length > width and (length > widest or _filled(cells[width:])):
            body.causes[len(body.rows)] = (
                f"it has {length} cells and the header has {width}; quote any value that has a separator in it"
            )
            cells = [_unshifted_cell(header, cells), *[""] * width]
        elif cells[-1] == "" and _is_unsplit(cells, len(table.required)):
            body.causes[len(body.rows)] = "its cells are not separated as the header's are"
            cells = [""] * width
        elif furniture.group and not cells[0]:
            cells = [furniture.group, *cells[1:]]
        for position, twin in twins:
            if cells[twin] not in ("", cells[position]):
                raise UserError(
                    f"{file} has two columns headed {header.cells[position]!r}, which differ in row {number}. "
                    "Rename or remove the one that is not meant."
                )
        is_short, was_short = length < width, is_short
        body.numbers.append(number)
        body.rows.append(tuple([cells[position] for position in positions]))
    if header.sheet.is_cut_short and is_short and not was_short and body.numbers[-1] == number:
        body.causes[len(body.rows) - 1] = "the file ends in the middle of this row"
    return body


def _rows_below(header: Header) -> Iterator[Sequence[Cell]]:
    return islice(header.sheet.rows(), header.row, None)


def _usual_width(header: Header) -> int:
    """Some programs end every row but the header with a separator."""
    widths = Counter(len(cells) for cells in islice(_rows_below(header), SAMPLED_ROWS))
    return max([len(header.cells), *(width for width, count in widths.most_common(1) if count > 1)])


def _unshifted_cell(header: Header, cells: Sequence[Cell]) -> Cell:
    """Only the first cell of a row that is too long is in its place, unless it is a name that was split."""
    may_be_name = header.positions.get("supplier_id") == 0 and not CODE.fullmatch(str(cells[0]))
    return "" if may_be_name else cells[0]


def _is_unsplit(cells: Sequence[Cell], required: int) -> bool:
    """Whether the first cell holds a whole row, pasted from a file with another separator."""
    return required > 1 and not any(cells[1:]) and len(BARE_SEPARATOR.findall(str(cells[0]))) >= required - 1


def _filled(cells: Sequence[Cell]) -> dict[int, str]:
    return {position: text for position, cell in enumerate(cells) if (text := str(cell).strip())}


class _Furniture:
    """Tells the rows that a report adds for its reader from rows of data. In doubt, a row is data."""

    def __init__(self, table: InputTable, header: Header) -> None:
        self.group = ""
        self._header = _filled(header.cells)
        self._column_at = {position: name for name, position in header.positions.items()}
        self._required = [header.positions[name] for name in table.required if name in header.positions]
        self._identifying = [
            position
            for name, position in header.positions.items()
            if name in table.required and table.by_name[name].kind is not Kind.CURRENCY
        ]
        self._first = min(self._header)
        self._previous: Sequence[Cell] = ()

    def includes(self, cells: Sequence[Cell]) -> bool:
        if self._is_plainly_data(cells) or not self._is_furniture(cells):
            self._previous = cells
            return False
        return True

    def _is_plainly_data(self, cells: Sequence[Cell]) -> bool:
        """A quick test that spares most rows the thorough one: they start with a code, and go on."""
        if len(cells) < 2 or cells[1] == "" or cells[0] == self._header.get(0):
            return False
        return not isinstance(cells[0], str) or bool(CODE.fullmatch(cells[0]))

    def _is_furniture(self, cells: Sequence[Cell]) -> bool:
        filled = _filled(cells)
        if not any(character.isalnum() for text in filled.values() for character in text):
            return True
        position, label = next(iter(filled.items()))
        if filled == self._header or (position == 0 and COMMENT.match(label)):
            return True
        if self._is_total(position, label, filled):
            return True
        if len(filled) == 1:
            return self._is_heading_or_note(position, label, cells)
        return not self._previous and self._is_units(filled)

    def _is_total(self, position: int, label: str, filled: dict[int, str]) -> bool:
        column = self._column_at.get(position)
        if not (TOTAL_LABEL.fullmatch(label) or self._is_total_of_group(position, label)):
            return False
        if column in OUR_OWN_KEYS:
            return True
        # A supplier or a product may be called Total, but then its row is complete.
        is_complete = all(position in filled for position in self._identifying)
        return not is_complete and column not in ("description", "item_code")

    def _is_total_of_group(self, position: int, label: str) -> bool:
        match = TOTAL_OF.fullmatch(label)
        if not match:
            return False
        above = str(self._previous[position]).strip() if position < len(self._previous) else ""
        return (match[1] or match[2]) in (self.group, above)

    def _is_heading_or_note(self, position: int, label: str, cells: Sequence[Cell]) -> bool:
        if position < self._first:
            self.group = label
            return True
        if _is_unsplit(cells, len(self._required)):
            return False
        if position not in self._required:
            return True
        names_its_group = any(label.startswith(f"{heading} ") for heading in self._header.values() if len(heading) > 3)
        return len(self._required) > 1 and (names_its_group or bool(NOTE.fullmatch(label)))

    def _is_units(self, filled: dict[int, str]) -> bool:
        is_complete = all(position in filled for position in self._identifying)
        texts = filled.values()
        is_bracketed = all(text[0] in "([" for text in texts)
        return (is_bracketed or not is_complete) and all(UNIT.fullmatch(text) for text in texts)

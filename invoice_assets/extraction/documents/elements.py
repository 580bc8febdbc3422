"""A document's layout blocks, in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Literal

from invoice_assets.extraction.layout.geometry import enclosing_box, overlap, page_fractions
from invoice_assets.extraction.layout.sheet import Cell, Row, Sheet
from invoice_assets.extraction.ranking.ranking import Ranking
from invoice_assets.extraction.ranking.roles import TITLES
from invoice_assets.model.invoice import Element

Kind = Literal["title", "section_header", "text", "table", "page_header", "page_footer"]
TOP_MARGIN = 0.04
BOTTOM_MARGIN = 0.92
SECTIONS = frozenset({"buyer", "ship_to", "supplier", "payee", "bank", "terms"})


def layout_elements(rankings: Iterable[Ranking]) -> list[Element]:
    blocks = [block for ranking in rankings for block in _blocks(ranking)]
    return [
        Element(
            element_id=number,
            type=kind,
            content=content,
            page_id=cells[0].page,
            bbox=page_fractions(enclosing_box([cell.box for cell in cells]), cells[0].view),
            confidence=round(sum(cell.line.confidence for cell in cells) / len(cells), 4),
        )
        for number, (kind, content, cells) in enumerate(blocks)
    ]


def _blocks(ranking: Ranking) -> Iterator[tuple[Kind, str, list[Cell]]]:
    sheet, titles, headings = ranking.sheet, ranking.cells(*TITLES), ranking.cells("heading")
    table_rows = {cell.row for cell in headings | ranking.cells("item")}
    table_rows |= {row + 1 for row in table_rows if row + 2 in table_rows}
    for (_, is_table), run in groupby(sheet.rows, lambda row: (row.page, row.index in table_rows)):
        rows = list(run)
        cells = [cell for row in rows for cell in row.cells]
        if is_table:
            yield "table", _html(rows, headings), cells
        else:
            yield from _paragraphs(sheet, rows, titles)


def _html(rows: Sequence[Row], headings: set[Cell]) -> str:
    """Its columns are those of its fullest row."""
    columns, lines = max(rows, key=lambda row: len(row.cells)).cells, []
    for row in rows:
        texts: dict[Cell, list[str]] = {column: [] for column in columns}
        for cell in row.cells:
            left, _, right, _ = cell.box
            texts[max(columns, key=lambda c: overlap(left, right, c.box.left, c.box.right))].append(cell.text)
        tag = "th" if row.cells[0] in headings else "td"
        lines.append("".join(f"<{tag}>{escape(' '.join(column))}</{tag}>" for column in texts.values()))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _paragraphs(sheet: Sheet, rows: Sequence[Row], titles: set[Cell]) -> Iterator[tuple[Kind, str, list[Cell]]]:
    """Text joins the paragraph just above it, and a value joins the caption to its left."""
    paragraphs: list[tuple[Kind, list[list[Cell]]]] = []
    for row in rows:
        for phrase in _phrases(row):
            kind = _kind(sheet, phrase, titles)
            above = next(
                (lines for other, lines in paragraphs[:-9:-1] if other == kind and _follows(lines[-1], phrase)), None
            )
            if above and kind not in ("title", "section_header"):
                above.append(phrase)
            else:
                paragraphs.append((kind, [phrase]))
    for kind, lines in paragraphs:
        content = "\n".join(" ".join(cell.text for cell in line) for line in lines)
        yield kind, content, [cell for line in lines for cell in line]


def _phrases(row: Row) -> list[list[Cell]]:
    phrases: list[list[Cell]] = []
    for cell in row.cells:
        caption = phrases[-1] if phrases and len(phrases[-1]) == 1 else None
        if (
            caption
            and caption[0].label_share > 0.6
            and not caption[0].concepts & SECTIONS
            and cell.label_share < 0.6
            and cell.height < 1.4 * caption[0].height
        ):
            caption.append(cell)
        else:
            phrases.append([cell])
    return phrases


def _follows(above: list[Cell], phrase: list[Cell]) -> bool:
    is_under = overlap(above[0].box.left, above[-1].box.right, phrase[0].box.left, phrase[-1].box.right) > 0
    return is_under and 0 < phrase[0].middle - above[0].middle < 2.1 * phrase[0].height


def _kind(sheet: Sheet, phrase: list[Cell], titles: set[Cell]) -> Kind:
    cell = phrase[0]
    if not titles.isdisjoint(phrase) and not any(cell.numbers for cell in phrase[1:]):
        return "title"
    if cell.box.top > BOTTOM_MARGIN * cell.view.height:
        return "page_footer"
    if cell.box.bottom < TOP_MARGIN * cell.view.height:
        return "page_header"
    is_caption = cell.label_share > 0.8 and cell.concepts & SECTIONS
    return "section_header" if len(phrase) == 1 and (is_caption or cell.height > 1.3 * sheet.text_height) else "text"

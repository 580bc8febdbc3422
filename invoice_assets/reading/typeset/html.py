"""A web page as paragraphs and tables. Boxes that are set side by side become a table's row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cssselect2 import ElementWrapper
from lxml import etree

from invoice_assets.reading.containers.parts import decoded
from invoice_assets.reading.typeset.blocks import PLAIN, Block, Cell, Flow, PageBreak, Style, Table
from invoice_assets.reading.typeset.css import Cascade, Declarations, inherited, is_hidden, length

CHARSET = re.compile(rb"""<(?:meta|\?xml)[^>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
SPACES = re.compile(r"[ \t\r\n\f]+")
# What a picture is called when nobody named it.
NO_CAPTION = re.compile(r"\b(company )?(logo|image|icon|spacer|banner)\b|\S+\.(png|jpe?g|gif|svg)\b", re.IGNORECASE)
SET_APART = ("p", "h1", "h2", "h3", "h4", "hr", "ul", "ol", "address", "section", "header", "footer")
MOST_SPANNED = 50
TEXT_WIDTH = 515


class Box(NamedTuple):
    """An element that is shown."""

    tag: str
    attributes: dict[str, str]
    css: Declarations
    style: Style
    children: list["Box | str"]

    @property
    def display(self) -> str:
        return self.css.get("display", "inline")

    @property
    def is_beside(self) -> bool:
        return self.css.get("float") in ("left", "right") or self.display in ("inline-block", "table-cell")

    def items(self) -> list["Box"]:
        """Its children, with any loose text in a box of its own."""
        loose = (Box("", {}, {}, self.style, [child]) if isinstance(child, str) else child for child in self.children)
        return [box for box in loose if box.tag or str(box.children[0]).strip()]

    def spanned(self, name: str) -> int:
        stated = re.match(r"\s*([1-9][0-9]{0,3})", self.attributes.get(name, ""))
        return min(int(stated[1]), MOST_SPANNED) if stated else 1


def html_blocks(data: bytes, is_utf8: bool) -> list[Block]:
    declared = CHARSET.search(data[:4096])
    text = decoded(data, "utf-8" if is_utf8 else declared and declared[1].decode())
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, no_network=True)
    # What follows the end of the page is shown too, and libxml2 would drop it.
    root = etree.fromstring(re.sub(r"(?i)</(html|body)\s*>", "", text).encode(errors="replace") or b" ", parser)
    if root is None:
        return []
    cascade = Cascade(style.text or "" for style in root.iter("style"))
    box = _box(ElementWrapper.from_html_root(root), cascade, PLAIN)
    return _cell(box).blocks if box else []


def _box(element: ElementWrapper, cascade: Cascade, parent: Style) -> Box | None:
    css = cascade.of(element)
    if is_hidden(css):
        return None
    style = inherited(css, parent)
    children = [element.etree_element.text]
    for child in element.iter_children():
        children += [_box(child, cascade, style), child.etree_element.tail]
    shown = [child for child in children if child and (style.size or isinstance(child, Box))]
    return Box(element.local_name, dict(element.etree_element.items()), css, style, shown)


def _cell(box: Box) -> Cell:
    flow = Flow()
    _write(box, flow)
    share = length(box.css.get("width"), TEXT_WIDTH) or 0
    return Cell(flow.blocks(), box.spanned("colspan"), min(share / TEXT_WIDTH, 1))


def _write(box: Box, flow: Flow) -> None:
    is_block = not box.display.startswith("inline") and box.display != "contents"
    is_column = box.is_beside and not is_block
    if _breaks(box, "before"):
        flow.add(PageBreak())
    if is_block or box.tag == "br":
        flow.end_line(keeps_blank=box.tag in ("br", *SET_APART))
    if table := _table(box):
        flow.add(table)
    else:
        caption = NO_CAPTION.sub("", box.attributes.get("alt", "")) if box.tag == "img" else ""
        value = box.attributes.get("value", "") if box.tag == "input" else ""
        _write_children(box._replace(children=[caption + value, *box.children]), flow)
    if is_block:
        flow.end_line()
    if is_block and (box.tag in SET_APART or box.display == "table") and "MsoNormal" not in box.attributes.values():
        flow.leave_space()
    if is_column:
        flow.write("\t", box.style)
    if _breaks(box, "after"):
        flow.add(PageBreak())


def _write_children(box: Box, flow: Flow) -> None:
    for child in box.children:
        if isinstance(child, Box):
            flow.write("\t" * (child.css.get("float") == "right" and child.display == "inline"), box.style)
            _write(child, flow)
        elif box.style.is_fixed:
            *ended, rest = child.split("\n")
            for line in ended:
                flow.write(line, box.style)
                flow.end_line(keeps_blank=True)
            flow.write(rest, box.style)
        elif box.style.size:
            flow.write_collapsed(SPACES.sub(" ", child), box.style)


def _breaks(box: Box, side: str) -> bool:
    return box.css.get(f"page-break-{side}") == "always" or box.css.get(f"break-{side}") == "page"


def _table(box: Box) -> Table | None:
    items = box.items()
    if box.display in ("table", "inline-table") and not all(item.display == "table-cell" for item in items):
        align = "right" if box.css.get("margin-left") == "auto" else box.css.get("float", "left")
        is_wide = (length(box.css.get("width"), TEXT_WIDTH) or 0) > TEXT_WIDTH / 2 and align != "right"
        return Table(_with_row_spans(list(_rows(box))), is_wide, align)
    items = [item for item in items if item.children or "clear" not in item.css]
    is_flex = box.display.endswith("flex") and not box.css.get("flex-direction", "").startswith("column")
    if len(items) < 2 or not (is_flex or box.display == "grid" or all(item.is_beside for item in items)):
        return None
    most = _grid_columns(box.css.get("grid-template-columns", "")) if box.display == "grid" else MOST_SPANNED
    wraps = box.css.get("flex-wrap") == "wrap" or not (is_flex or items[0].display == "table-cell")
    rows: list[list[Cell]] = [[]]
    for cell in map(_cell, items):
        if len(rows[-1]) == most or (wraps and sum(each.share for each in (*rows[-1], cell)) > 1.05):
            rows.append([])
        rows[-1].append(cell)
    return Table(rows)


def _grid_columns(template: str) -> int:
    repeats = sum(int(count) - 1 for count in re.findall(r"repeat\(\s*([1-9][0-9]?)\s*,", template))
    return max(1, len(re.sub(r"\(.*?\)+", "", template).split()) + repeats)


def _rows(group: Box) -> Iterator[list[Box]]:
    """Whatever else stands among the rows, such as a caption, is a row of its own."""
    for item in sorted(group.items(), key=lambda item: item.display == "table-footer-group"):
        if item.display == "table-row":
            yield item.items()
        elif item.display.endswith("-group") or any(inner.display == "table-row" for inner in item.items()):
            yield from _rows(item)
        else:
            yield [item]


def _with_row_spans(rows: list[list[Box]]) -> list[list[Cell]]:
    """Under a cell that runs on down, each row gets an empty one."""
    table: list[list[Cell]] = []
    taken_until: dict[int, int] = {}
    for number, boxes in enumerate(rows):
        table.append([])
        column = 0
        for box in boxes:
            while taken_until.get(column, 0) > number:
                table[-1].append(Cell([]))
                column += 1
            table[-1].append(cell := _cell(box))
            taken_until |= dict.fromkeys(range(column, column + cell.span), number + box.spanned("rowspan"))
            column += cell.span
    return table

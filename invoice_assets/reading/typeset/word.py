"""A Word file (ECMA-376) as paragraphs and tables, with its tracked changes accepted and its hidden text left out."""

import io
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from invoice_assets.model.limits import Limits
from invoice_assets.reading.containers.archives import WORD_TEXT, unpacked
from invoice_assets.reading.failures import damage_reported
from invoice_assets.reading.typeset.blocks import (
    Block,
    Cell,
    Flow,
    Footer,
    PageBreak,
    Paragraph,
    Style,
    Table,
    check_length,
)

# `Fallback` repeats a text box for older programs.
UNSHOWN = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr")
CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
ALIGNMENTS = {"right": "right", "end": "right", "center": "center"}
OFF = ("0", "false", "off")
POINTS_A_HALF_POINT, SMALLEST, LARGEST = 0.45, 6, 26
MOST_SPANNED = 63
LONGEST_ANCESTRY = 10


def word_blocks(data: bytes, limits: Limits) -> list[Block]:
    with damage_reported("Word file"):
        return _WordFile(ZipFile(io.BytesIO(data)), limits).blocks()


class _WordFile:
    def __init__(self, archive: ZipFile, limits: Limits) -> None:
        self._archive, self._limits = archive, limits
        self._name = next(filter(WORD_TEXT.fullmatch, archive.namelist()))
        self._styles = {style.get("styleId"): style for style in self._part("word/styles.xml").iter("style")}

    def blocks(self) -> list[Block]:
        """Each page that the author began has the header and the footer, as each may be an invoice."""
        document = self._part(self._name)
        header, footer = (self._margin(document, kind) for kind in ("headerReference", "footerReference"))
        top, foot = [*header, Paragraph("")], [Footer(), *footer] if footer else []
        blocks = list(top)
        for block in self._flowed(document):
            blocks += [*foot, block, *top] if isinstance(block, PageBreak) else [block]
        return blocks + foot

    def _part(self, name: str) -> Element:
        """Without namespaces, and empty if the file has no such part."""
        if name not in self._archive.NameToInfo:
            return etree.Element("none")
        xml = unpacked(self._archive, self._archive.getinfo(name))
        check_length(xml, self._limits)
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
            element.attrib.update({key.rpartition("}")[2]: value for key, value in element.items()})
        return root

    def _margin(self, document: Element, kind: str) -> list[Block]:
        """The first page's."""
        wanted = "first" if document.xpath("(//sectPr)[1]/titlePg[not(@val = 0 or @val = 'false')]") else "default"
        ids = document.xpath(f"(//sectPr)[1]/{kind}[@type = $wanted]/@id", wanted=wanted)
        links = self._part(f"{self._name.replace('/', '/_rels/')}.rels")
        targets = [link.get("Target", "").rpartition("/")[2] for link in links if link.get("Id") in ids]
        return self._flowed(self._part(f"word/{targets[0]}")) if targets else []

    def _flowed(self, container: Element) -> list[Block]:
        flow = Flow()
        for element in _outermost(container, "p", "tbl"):
            if element.tag == "tbl":
                flow.add(self._table(element))
            else:
                self._write(element, flow)
        return flow.blocks()

    def _table(self, table: Element) -> Table:
        rows = []
        for row in (row for row in _outermost(table, "tr") if row.find("trPr/del") is None):
            skipped = _number(_value(row, "trPr/gridBefore"), 0)
            rows.append([Cell([], min(skipped, MOST_SPANNED))] if skipped else [])
            for cell in _outermost(row, "tc"):
                span = min(_number(_value(cell, "tcPr/gridSpan"), 1) or 1, MOST_SPANNED)
                rows[-1].append(Cell(self._flowed(cell), span))
        grid = [_number(width, 0) for width in table.xpath("tblGrid/gridCol/@w")]
        shares = [Cell([], 1, width / sum(grid)) for width in grid[:MOST_SPANNED] if width]
        return Table([shares, *rows])

    def _write(self, paragraph: Element, flow: Flow) -> None:
        align = ALIGNMENTS.get(self._property(paragraph, None, "pPr/jc") or "", "left")
        if self._property(paragraph, None, "pPr/pageBreakBefore") not in (None, *OFF):
            flow.add(PageBreak())
        boxes = []
        for run in _outermost(paragraph, "r"):
            if self._property(paragraph, run, "rPr/vanish") not in (None, *OFF):
                continue
            size = _number(self._property(paragraph, run, "rPr/sz"), 22) * POINTS_A_HALF_POINT
            is_bold = self._property(paragraph, run, "rPr/b") not in (None, *OFF)
            style = Style(min(max(size, SMALLEST), LARGEST), is_bold, align=align)
            for item in _outermost(run, "t", "br", "cr", "txbxContent", *CHARACTERS):
                if item.tag == "txbxContent":
                    boxes.append(Cell(self._flowed(item)))
                elif item.get("type") == "page":
                    flow.add(PageBreak())
                elif item.tag in ("br", "cr"):
                    flow.end_line(keeps_blank=True)
                else:
                    flow.write(CHARACTERS.get(item.tag) or item.text or "", style)
        flow.end_line(keeps_blank=True)
        flow.add(Table([boxes]))
        if paragraph.xpath("pPr/sectPr[not((following::sectPr)[1]/type/@val = 'continuous')]"):
            flow.add(PageBreak())

    def _property(self, paragraph: Element, run: Element | None, path: str) -> str | None:
        """As set on the text itself, or else by its styles."""
        own = paragraph if run is None else run
        owners = [own]
        for name in (_value(own, "rPr/rStyle"), _value(paragraph, "pPr/pStyle")):
            while name in self._styles and len(owners) < LONGEST_ANCESTRY:
                owners.append(self._styles[name])
                name = _value(owners[-1], "basedOn")
        return next((value for owner in owners if (value := _value(owner, path)) is not None), None)


def _outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """Through whatever wraps them: links, form fields and insertions."""
    for child in parent.iterchildren(etree.Element):
        if child.tag in tags:
            yield child
        elif child.tag not in UNSHOWN:
            yield from _outermost(child, *tags)


def _value(owner: Element, path: str) -> str | None:
    """A switch that is present without a value is on."""
    found = owner.find(path)
    return None if found is None else found.get("val", "1")


def _number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 9 else default

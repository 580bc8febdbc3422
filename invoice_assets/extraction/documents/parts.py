"""Where one document ends and the next begins, in a file that holds several."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from invoice_assets.extraction.header.tax_ids import tax_ids
from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.extraction.ranking.network import Weights
from invoice_assets.extraction.ranking.ranking import Ranking, rank
from invoice_assets.extraction.ranking.roles import TITLES
from invoice_assets.model.pages import Page
from invoice_assets.values.names import is_same_name
from invoice_assets.values.text import squeezed

COPY_SHARE = 0.8
# In log-odds: a value that is sure enough to part two pages by itself.
SURE = 2.0


class Opening(NamedTuple):
    """What a page says of the document that it belongs to."""

    page: Page
    texts: frozenset[str] = frozenset()
    starts: bool = False
    title: str = ""
    """The role of its title."""
    number: str = ""
    has_total: bool = False
    sender: tuple[str, str] = ("", "")
    """Its name and the digits of its tax ID."""
    has_buyer: bool = False
    mark: Cell | None = None
    """That calls it a specimen, or a guide to the bill."""


class Part(NamedTuple):
    ranking: Ranking
    doubt: str | None = None


def split_pages(whole: Ranking, networks: Sequence[Weights]) -> tuple[list[Part], list[int]]:
    """The parts, and the numbers of the later pages that only show a specimen bill or explain one."""
    if len(whole.sheet.pages) < 2:
        return [Part(whole)] * len(whole.sheet.pages), []
    groups: list[list[Opening]] = []
    specimens, doubts = [], {}
    for page in _openings(whole):
        if groups and page.mark and not _has_own_bill(page, groups[-1]):
            specimens.append(page.page.view.number)
            continue
        if groups and page.mark and not _is_item_or_footnote(whole.sheet, page.mark):
            doubts[len(groups)] = f'It is marked "{page.mark.text}", and may be only an example'
        if not groups or _starts_anew(page, groups[-1]):
            groups.append([])
        groups[-1].append(page)
    if len(groups) == 1 and not specimens:
        return [Part(whole)], []
    rankings = (rank(Sheet([opening.page for opening in group]), networks) for group in groups)
    return [Part(ranking, doubts.get(index)) for index, ranking in enumerate(rankings)], specimens


def _openings(whole: Ranking) -> Iterator[Opening]:
    def likeliest(role: str, above: float) -> dict[int, str]:
        ranked = sorted(whole.likely(role, above=above), key=lambda candidate: whole.odds(candidate, role))
        return {candidate.cell.page: candidate.text for candidate in ranked}

    sheet, buyer_cells = whole.sheet, whole.cells("buyer_block")
    numbers, totals, names = likeliest("invoice_id", SURE), likeliest("gross", -SURE), likeliest("supplier", 0)
    titles = {role: likeliest(role, 0) for role in TITLES}
    # The ranking looks for one document, and may pass over the title and total of a second.
    for role, printed in titles.items():
        headings = (cell for cell, _ in sheet.labelled(role) if sheet.is_large(cell))
        printed |= {cell.page: cell.text for cell in headings if cell.label_share > 0.9 and len(cell.labels) == 1}
    sums = (cell for cell, _ in sheet.labelled("gross", "total", "due") if cell.label_share > 0.9)
    totals |= {cell.page: cell.text for cell in sums if any(number.is_money for number in sheet.rows[cell.row].numbers)}
    ids = {cell.page: found.value for cell, found in reversed(list(tax_ids(sheet))) if cell not in buyer_cells}
    addressed = {cell.page for cell, _ in sheet.labelled("buyer") if cell.label_share > 0.9} | set(
        likeliest("buyer", 0)
    )
    marks = {cell.page: cell for cell, _ in sheet.labelled("specimen", "guide") if cell.label_share > 0.9}
    cells = {number: list(own) for number, own in groupby(sheet.cells, lambda cell: cell.page)}
    for page in sheet.pages:
        at = page.view.number
        if at not in cells:
            yield Opening(page)
            continue
        sender = names.get(at, ""), squeezed(ids.get(at, "")).lstrip(ascii_lowercase)
        texts, starts = frozenset(cell.text for cell in cells[at]), whole.odds(cells[at][0], "starts") > 0
        title = next((role for role in TITLES if at in titles[role]), "")
        yield Opening(
            page,
            texts,
            starts,
            title,
            squeezed(numbers.get(at, "")),
            at in totals,
            sender,
            at in addressed,
            marks.get(at),
        )


def _starts_anew(page: Opening, earlier: list[Opening]) -> bool:
    """Whatever the ranking says, a copy and a bill of its own do, and a page with no title or number does not."""
    first = next((opening for opening in earlier if opening.texts), None)
    if first is None or not page.texts:
        return False
    is_copy = len(page.texts & first.texts) >= COPY_SHARE * len(page.texts | first.texts)
    is_finished = any(opening.has_total for opening in earlier)
    if page.mark or (is_finished and (is_copy or _has_own_bill(page, earlier))):
        return True
    is_renamed = bool(page.title) and page.title != first.title
    is_renumbered = bool(page.number) and page.number != first.number
    is_unnumbered = bool(page.title and first.number) and page.has_total and not _mention([page], first.number)
    is_unnumbered &= page.starts or page.has_buyer
    is_after_other = first.title == "other_title" and is_renamed and page.has_total
    is_companion = page.title == "other_title" and is_renamed and bool(page.sender[0]) and not page.has_total
    if is_after_other or (is_finished and (is_unnumbered or is_companion)):
        return True
    return page.starts and (is_renamed or is_renumbered or (is_finished and bool(page.title)))


def _has_own_bill(page: Opening, earlier: list[Opening]) -> bool:
    """It has a total, under a number or a sender that the earlier pages do not mention."""
    first = max(earlier, key=lambda opening: (bool(opening.number), bool(opening.texts)))
    facts = zip((page.number, *page.sender), (first.number, *first.sender), strict=True)
    return page.has_total and any(
        own and other and not (is_same_name(own, other) or _mention(earlier, own) or _mention([page], other))
        for own, other in facts
    )


def _mention(pages: list[Opening], words: str) -> bool:
    return any(squeezed(words) in squeezed(text) for page in pages for text in page.texts)


def _is_item_or_footnote(sheet: Sheet, mark: Cell) -> bool:
    """Rather than a heading or a watermark."""
    is_priced = any(number.is_money for number in sheet.rows[mark.row].numbers)
    totals = [cell.row for cell, _ in sheet.labelled("gross", "total", "due") if cell.page == mark.page]
    is_guide = "guide" in mark.concepts and min(totals, default=-1) < mark.row
    return (is_priced or is_guide) and (is_guide or not sheet.is_large(mark))

"""Where one document ends and the next begins, in a file that holds several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from invoice_assets.extraction.document_type import CLEAR_TITLE, find_titles
from invoice_assets.extraction.identifiers import TRUSTED_SCORE, number_candidates
from invoice_assets.extraction.layout import Sheet
from invoice_assets.extraction.vocabulary import squeezed
from invoice_assets.model.pages import Page

PAGE_NUMBER = re.compile(
    r"\b(?:page|seite|blatt|p[aá]g(?:ina)?|pagina|strona|strana|sida|side|sivu|blad)\.?(?: no\.?)?:? ?(\d{1,3})\b",
    re.IGNORECASE,
)
LETTERHEAD_CELLS = 8
COPY_SHARE = 0.8


@dataclass(frozen=True)
class Opening:
    """What a page says of the document that it belongs to."""

    sheet: Sheet
    number: str | None
    type: str | None
    page_number: int | None
    has_total: bool
    has_buyer: bool
    letterhead: frozenset[str]
    texts: frozenset[str]


def split_pages(pages: Sequence[Page]) -> list[Sheet]:
    """A later page that shows a specimen bill belongs to no part."""
    if len(pages) == 1:
        return [Sheet(pages)]
    groups: list[list[Opening]] = []
    for sheet in (Sheet([page]) for page in pages):
        if groups and any(cell.label_share > 0.9 for cell, _ in sheet.labelled("specimen")):
            continue
        opening = _opening(sheet)
        if not groups or _starts_anew(opening, groups[-1]):
            groups.append([])
        groups[-1].append(opening)
    return [Sheet([o.sheet.pages[0] for o in group]) if len(group) > 1 else group[0].sheet for group in groups]


def _opening(sheet: Sheet) -> Opening:
    titles = [title for title in find_titles(sheet) if title.score >= CLEAR_TITLE]
    kind = titles[0].type if titles else None
    numbers = [c for c in number_candidates(sheet, kind == "credit_note") if c.score >= TRUSTED_SCORE]
    printed = (PAGE_NUMBER.search(row.text) for row in sheet.rows)
    totals = sheet.labelled("gross", "total", "due")
    return Opening(
        sheet=sheet,
        number=squeezed(numbers[0].value) if numbers else None,
        type=kind,
        page_number=next((int(found[1]) for found in printed if found), None),
        has_total=any(number.is_money for cell, _ in totals for number in sheet.rows[cell.row].numbers),
        has_buyer=bool(sheet.labelled("buyer")),
        letterhead=frozenset(cell.text for cell in sheet.cells[:LETTERHEAD_CELLS] if cell.label_share < 0.5),
        texts=frozenset(cell.text for cell in sheet.cells),
    )


def _starts_anew(page: Opening, earlier: list[Opening]) -> bool:
    if not page.texts or not any(opening.texts for opening in earlier):
        return False
    number = next((opening.number for opening in earlier if opening.number), None)
    kind = next((opening.type for opening in earlier if opening.type), None)
    is_finished = any(opening.has_total for opening in earlier)
    if page.page_number and page.page_number > 1:
        # A batch may be numbered straight through.
        return bool(page.number and number and page.number != number and is_finished and page.type and page.has_buyer)
    if page.number and number and page.number != number:
        return is_finished or page.type is not None
    if page.page_number == 1 and any(opening.page_number for opening in earlier):
        return True
    if page.type and kind and page.type != kind:
        return True
    if len(page.texts & earlier[0].texts) >= COPY_SHARE * len(page.texts | earlier[0].texts):
        return True
    is_addressed_anew = page.has_buyer or not page.letterhead & earlier[0].texts
    return bool(is_finished and page.type and page.has_total and is_addressed_anew and not (page.number and number))

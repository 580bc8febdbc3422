"""The terms of payment that a page prints."""

from invoice_assets.extraction.layout.sentences import Prose
from invoice_assets.values.terms import printed_terms


def find_terms(prose: Prose) -> str | None:
    """In a sentence, or beside or under a caption that stands alone."""
    sheet = prose.sheet
    captioned = (
        f"{cell.text} {value.text}"
        for cell, label in sheet.labelled("terms")
        if len(cell.text) - (label.end - label.start) <= 1 and cell.text.lower().strip(":") not in ("net", "netto")
        for value in (sheet.right_of(cell), sheet.under(cell))
        if value
    )
    return printed_terms([*(sentence.text for sentence in prose.sentences), *captioned])

"""The words that a supplier prints on every invoice, by which its layout is known again."""

from pydantic import BaseModel, field_serializer
from rapidfuzz import fuzz, process

from invoice_assets.extraction.layout.sheet import Cell, Sheet
from invoice_assets.learning.spots import SAME_CAPTION, caption_key, printing_at, words_of
from invoice_assets.model.invoice import Invoice

# The rest may be remarks, names and delivery addresses.
SHARE_THAT_STAYS = 0.5
LARGE = 1.3
# "Total" is inside "Subtotal", but nothing this long is inside another caption by chance.
LONG = 12
# In words. The reader may weigh a whole sentence as a title, and those change.
LONGEST_TITLE, LONGEST_RIVAL = 8, 4
NEVER_INVOICE = ("proforma_title", "disclaimer", "void")
NO_INVOICE = ("other_title", "other_title_opening", *NEVER_INVOICE)


class Landmarks(BaseModel, frozen=True):
    words: frozenset[str]
    titles: frozenset[str]
    """The words that may say what kind of document it is."""
    marks: frozenset[str]
    """Its signs of currency."""
    decimal_mark: str | None

    def has(self, caption: str) -> bool:
        """A caption may be a part of a line."""
        key = caption_key(caption)
        return _is_among(key, self.words) or any(
            each.startswith(key) or (len(key) > LONG and key in each) for each in self.words
        )

    @field_serializer("words", "titles", "marks")
    def _in_order(self, keys: frozenset[str]) -> list[str]:
        """So that the same lesson is stored alike by every process."""
        return sorted(keys)

    def are_within(self, other: "Landmarks") -> bool:
        return sum(_is_among(key, other.words) for key in self.words) >= SHARE_THAT_STAYS * max(len(self.words), 1)

    def has_titles_of(self, other: "Landmarks") -> bool:
        """OCR gives the size of type only roughly, so a title need not be one on both."""
        pairs = ((self, other), (other, self))
        return all(_is_made_of(title, one.words, two.words) for one, two in pairs for title in one.titles)


def landmarks_of(sheet: Sheet, invoice: Invoice) -> Landmarks:
    items, ends = item_rows(sheet, invoice), (sheet.pages[0].view.number, sheet.pages[-1].view.number)
    keys = {cell: caption_key(words_of(cell.text)) for cell in sheet.cells if cell.row not in items}
    rivals = [(each.evidence, LONGEST_RIVAL) for each in invoice.runners_up.get("document_type", ())]
    typed = [
        (printing_at(sheet, each), most)
        for each, most in ((invoice.evidence.get("document_type"), LONGEST_TITLE), *rivals)
    ]
    titles = {each.cell for each, most in typed if each and len(words_of(each.cell.text).split()) <= most}
    titles |= {cell for cell, _ in sheet.labelled("credit_title", *NO_INVOICE) if _is_title(cell)}
    titles |= {cell for cell in keys if cell.page == ends[0] and cell.height > LARGE * sheet.text_height}
    return Landmarks(
        words=frozenset(
            key for cell, key in keys.items() if key and (cell.page in ends or cell.numbers or cell in titles)
        ),
        titles=frozenset(key for cell in titles if len(key := keys.get(cell, "")) > 2),
        marks=frozenset(filter(None, sheet.marks)),
        decimal_mark=sheet.decimal_mark,
    )


def item_rows(sheet: Sheet, invoice: Invoice) -> range:
    """From the first item to the last."""
    ends = (printing_at(sheet, invoice.evidence.get(f"lines.{number}")) for number in (1, len(invoice.lines)))
    rows = [printing.cell.row for printing in ends if printing]
    return range(min(rows), max(rows) + 1) if rows else range(0)


def _is_title(cell: Cell) -> bool:
    return cell.label_share > 0.5 and ("other_title" not in cell.concepts or len(cell.text.split()) <= LONGEST_RIVAL)


def _is_made_of(title: str, own: frozenset[str], keys: frozenset[str]) -> bool:
    """Neighbours may be one cell on one page, and two on the next."""
    halves = (title[:cut] in keys and title[cut:] in keys for cut in range(1, len(title)))
    joins = (title + key in keys or key + title in keys for key in own)
    return _is_among(title, keys) or any(halves) or any(joins)


def _is_among(key: str, keys: frozenset[str]) -> bool:
    return key in keys or process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=SAME_CAPTION) is not None

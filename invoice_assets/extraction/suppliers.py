"""The names on a page, ranked by how much each looks like the supplier's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from invoice_assets.extraction.blocks import PARTIES, Block, labelled_blocks, lines_under
from invoice_assets.extraction.countries import is_country
from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.labelled_values import is_caption
from invoice_assets.extraction.layout import Cell, Sheet
from invoice_assets.extraction.names import (
    has_legal_form,
    is_same_entity,
    is_same_name,
    is_sender_line,
    looks_like_address,
    looks_like_name,
    name_in,
    name_key,
)
from invoice_assets.extraction.vocabulary import squeezed

DOMAIN = re.compile(r"(?:@|www\.|https?://(?:www\.)?)((?:[\w-]+\.)+)[a-zA-Z]{2,}")
BANK = re.compile(r"(?i)bank\b|\bban(?:que|co|ca)\b|sparkasse|amtsgericht")
COPYRIGHT = re.compile(r"^(?:©|\(c\)|Copyright)[\s©\d-]*")
ON_BEHALF = re.compile(r"(?i:for(?: and on behalf of)?)[ ,:]+(.+)")
CAPITALISED = re.compile(r"(?<![\w@./])[A-Z]\w{3,}")
TITLES = frozenset({"invoice_title", "credit_title", "other_title", "receipt_title", "proforma_title"})
REGISTRATION = frozenset({"tax_id", "other_number", "bank"})
# As shares of the page's height.
TOP, HEADING, FOOTER = 0.12, 0.3, 0.85


class Clue(Enum):
    """Each with its full weight, and the words that explain it to a person."""

    LABELLED = 7.0, "it is labelled as the supplier"
    HEADS_PAGE = 3.5, "it heads the page"
    PAYEE = 3.0, "payment goes to it"
    DOMAIN = 3.0, "the web address matches it"
    REGISTERED = 2.8, "the footer gives its registration"
    LEGAL_FORM = 2.5, "it has a legal form"
    SENDER_LINE = 2.5, "it opens the sender's line"
    LARGE = 2.2, "it is set large"
    IN_LOGO = 2.2, "the logo shows it"
    IN_FOOTER = 1.5, "it is in the footer"
    ADDRESS = 1.2, "an address follows it"
    CONTACT = 1.0, "contact details follow it"
    REPEATED = 0.7, "it is repeated"
    BARE_WORD = -1.0, "a word by itself"
    PICTURE = -1.5, "read from a picture on a page of text"
    IN_TITLE = -2.0, "part of the title"
    SHORT_FORM = -2.0, "short for another name"
    ADDRESSEE = -2.5, "where a letter's addressee stands"
    FIELD_VALUE = -2.5, "another field's value"
    TOWN = -3.0, "the end of an address"
    BANK_OR_MONOGRAM = -3.0, "a bank or a monogram"
    BUYER = -8.0, "the buyer's"

    def __init__(self, weight: float, words: str) -> None:
        self.weight = weight
        self.words = words


@dataclass(eq=False)
class Mention:
    name: str
    cell: Cell
    clues: dict[Clue, float] = field(default_factory=dict)
    """How far each holds, up to 1."""

    @property
    def score(self) -> float:
        return sum(clue.weight * share for clue, share in self.clues.items())

    @property
    def reason(self) -> str:
        strongest = sorted(self.clues, key=lambda clue: -clue.weight * self.clues[clue])
        return "; ".join(clue.words for clue in strongest[:3] if clue.weight * self.clues[clue] > 0.5).capitalize()


def supplier_mentions(sheet: Sheet, table_rows: set[int], recipients: Sequence[Block]) -> list[Mention]:
    """Each name once, with the clues of all the places that it is printed in; the likeliest first."""
    taken = {cell for block in recipients for cell in block.cells}
    pages = {sheet.cells[0].page, sheet.cells[-1].page}
    cells = [cell for cell in sheet.cells if cell.page in pages and cell.row not in table_rows and cell not in taken]
    printed = [Mention(name, cell, dict(_clues(sheet, cell, name))) for cell in cells if (name := _name(cell))]
    _join_wrapped(sheet, printed)
    printed += _signatories(sheet)
    for concept, clue in (("supplier", Clue.LABELLED), ("payee", Clue.PAYEE)):
        blocks = labelled_blocks(sheet, concept)
        printed += [Mention(name, cell, {clue: 1}) for block in blocks for cell, name in block.names[:1]]
    by_key = _merged(printed)
    domains = {squeezed(part) for cell in cells for domain in DOMAIN.findall(cell.text) for part in domain.split(".")}
    buyers = [name for block in recipients for _, name in block.names[:1]]
    for key, mention in by_key.items():
        holds = {
            Clue.LEGAL_FORM: has_legal_form(mention.name),
            Clue.DOMAIN: any(_is_domain_of(domain, key) for domain in domains),
            Clue.BUYER: any(is_same_entity(mention.name, buyer) for buyer in buyers),
        }
        mention.clues |= {clue: 1 for clue in holds if holds[clue]}
    for mention in _named_by_domains(cells, domains):
        by_key.setdefault(name_key(mention.name), mention)
    for key in by_key:
        _credit_full_name(key, by_key)
    _mark_addressees(list(by_key.values()))
    return sorted(by_key.values(), key=lambda mention: -mention.score)


def _name(cell: Cell) -> str | None:
    if cell.letters < 2:
        return None
    text = COPYRIGHT.sub("", cell.text)
    if cell.labels and cell.labels[-1].concepts & TITLES and cell.labels[-1].end == len(cell.text):
        before = cell.text[: next(label.start for label in cell.labels if label.concepts & TITLES)].strip(" /")
        text = before if " " in before else ""  # "Acme Ltd Invoice", but not "Medical Invoice"
    name = name_in(text)
    if not looks_like_name(name) or is_country(name):
        return None
    return name if has_legal_form(name) or not (cell.dates or (text == cell.text and _is_wording(cell))) else None


def _join_wrapped(sheet: Sheet, printed: list[Mention]) -> None:
    """A name may end on a second line: one as large as the first, or one that could not stand alone."""
    for first in [mention for mention in printed if mention.name == mention.cell.text]:
        below = next(iter(lines_under(sheet, first.cell)), None)
        whole = name_in(f"{first.name} {below.text}") if below else ""
        if below is None or has_legal_form(first.name) or not has_legal_form(whole):
            continue
        is_as_large = first.clues.get(Clue.LARGE, 0) > 0.3 and abs(below.height / first.cell.height - 1) < 0.1
        is_fragment = first.name.endswith(("&", " and")) or name_key(whole) == name_key(first.name)
        if (is_as_large or is_fragment) and not name_key(below.text).startswith(name_key(first.name)):
            first.name = whole
            printed[:] = [mention for mention in printed if mention.cell is not below]


def _signatories(sheet: Sheet) -> Iterator[Mention]:
    """As in "For Acme Traders" over "Authorised signatory"."""
    for signature, _ in sheet.labelled("signatory"):
        cell = sheet.over(signature, lines=7)
        if cell and (found := ON_BEHALF.fullmatch(cell.text)) and looks_like_name(name_in(found[1])):
            yield Mention(name_in(found[1]), cell, {Clue.LABELLED: 1})


def _is_wording(cell: Cell) -> bool:
    """The form's own words, as opposed to what was filled in."""
    if not cell.labels:
        return False
    first = cell.labels[0]
    is_pleasantry = "pleasantry" in first.concepts and cell.opens_with(first)
    is_translated = "/" in cell.text and not cell.concepts.isdisjoint(TITLES | PARTIES)
    is_title = cell.opens_with(first) and not first.concepts.isdisjoint(TITLES - {"other_title"}) and len(first.key) > 4
    return is_title or is_caption(cell) or cell.label_share > 0.75 or is_pleasantry or is_translated


def _clues(sheet: Sheet, cell: Cell, name: str) -> Iterator[tuple[Clue, float]]:
    yield from _prominence(sheet, cell, name)
    under = lines_under(sheet, cell)
    above, left = sheet.over(cell, lines=3), sheet.left_of(cell)
    is_tight = above is not None and cell.box.top - above.box.bottom < 1.2 * cell.height
    holds = {
        Clue.SENDER_LINE: is_sender_line(cell.text),
        Clue.ADDRESS: not is_sender_line(cell.text) and any(looks_like_address(line.text) for line in under[:2]),
        Clue.CONTACT: any(line.concepts & {"tax_id", "other_number"} or DOMAIN.search(line.text) for line in under),
        Clue.PICTURE: cell.is_ocr and not under and not sheet.cells[len(sheet.cells) // 2].is_ocr,
        Clue.IN_TITLE: not cell.concepts.isdisjoint(TITLES) and not has_legal_form(name),
        Clue.BARE_WORD: " " not in name and not under,
        Clue.TOWN: above
        and is_tight
        and len(above.text) < 35
        and looks_like_address(above.text)
        and not has_legal_form(name),
        Clue.ADDRESSEE: above and is_sender_line(above.text) and not is_same_name(name_in(above.text), name),
        Clue.FIELD_VALUE: left and _awaits_value(left) and cell.box.left - left.box.right < 120,
        Clue.BANK_OR_MONOGRAM: BANK.search(name) or len(squeezed(name)) < 3 + (cell.is_ocr and name.islower()),
    }
    yield from ((clue, 1) for clue in holds if holds[clue])


def _prominence(sheet: Sheet, cell: Cell, name: str) -> Iterator[tuple[Clue, float]]:
    depth = cell.box.top / cell.view.height
    growth = cell.height / sheet.text_height - (1.15 if cell.is_ocr else 1.03)
    if growth > 0:
        yield Clue.LARGE, min(growth / 0.55, 1)
    if cell.page == sheet.cells[0].page and depth < HEADING:
        is_first = cell.row < 2 and depth < TOP
        yield Clue.HEADS_PAGE, 0.7 + 0.3 * is_first - 1.4 * depth - 0.04 * min(cell.row, 8)
    elif depth > FOOTER:
        near = (other for row in sheet.rows[max(cell.row - 3, 0) : cell.row + 5] for other in row.cells)
        is_registered = has_legal_form(name) and any(other.concepts & REGISTRATION for other in near)
        yield Clue.REGISTERED if is_registered else Clue.IN_FOOTER, 1


def _awaits_value(cell: Cell) -> bool:
    return is_caption(cell) and not any(map(str.isdigit, cell.text))


def _merged(printed: list[Mention]) -> dict[str, Mention]:
    """A name is given as it is printed with its legal form, or else most prominently."""
    by_key: dict[str, Mention] = {}
    for mention in sorted(printed, key=lambda mention: (not has_legal_form(mention.name), -mention.score)):
        first = by_key.setdefault(name_key(mention.name), mention)
        if first.cell is not mention.cell and first.cell.page == mention.cell.page:
            first.clues[Clue.REPEATED] = 1
        for clue, share in mention.clues.items():
            if clue.weight > 0:
                first.clues[clue] = max(share, first.clues.get(clue, share))
    return by_key


def _named_by_domains(cells: list[Cell], domains: set[str]) -> Iterator[Mention]:
    """A name inside a sentence, as in "Thanks for using Chartwell", that the web address repeats."""
    for cell in cells if domains else ():
        for word in CAPITALISED.findall(cell.text):
            if squeezed(word) in domains:
                yield Mention(word, cell, {Clue.DOMAIN: 0.9})


def _is_domain_of(domain: str, key: str) -> bool:
    short, long = sorted((domain, key), key=len)
    if len(short) <= 3:
        return len(long) == 3 and short == long
    return long.startswith(short) or (len(short) > 6 and short in long) or short[:9] == long[:9]


def _credit_full_name(key: str, by_key: dict[str, Mention]) -> None:
    """A logo shows only a word or two of the name."""
    short = by_key[key]
    is_whole = Clue.LEGAL_FORM in short.clues or (Clue.ADDRESS in short.clues and Clue.LARGE not in short.clues)
    for longer, full in by_key.items() if len(key) > 2 and not is_whole else ():
        is_full = full.clues.keys() & {Clue.LEGAL_FORM, Clue.ADDRESS, Clue.SENDER_LINE} and Clue.BUYER not in full.clues
        if key != longer and (longer.startswith(key) or longer.endswith(key)) and is_full:
            full.clues[Clue.IN_LOGO] = max(short.clues.get(Clue.LARGE, 0), 0.3)
            short.clues[Clue.SHORT_FORM] = 1


def _mark_addressees(mentions: list[Mention]) -> None:
    """A name with nothing but an address is the addressee, if another has the letterhead or the footer."""
    letterheads = [m for m in mentions if m.clues.get(Clue.HEADS_PAGE, 0) > 0.72 and m.score > 3 and " " in m.name]
    has_footer = any(Clue.REGISTERED in mention.clues for mention in mentions)
    for mention in mentions:
        is_plain = mention.clues.keys() <= {Clue.HEADS_PAGE, Clue.ADDRESS, Clue.LEGAL_FORM, Clue.LARGE}
        higher = [other for other in letterheads if mention.cell.box.top > other.cell.box.bottom]
        is_apart = (higher or has_footer) and not any(_continues(other.cell, mention.cell) for other in higher)
        if is_plain and is_apart and mention.clues.get(Clue.LARGE, 0) < 0.25:
            mention.clues[Clue.ADDRESSEE] = 1


def _continues(above: Cell, below: Cell) -> bool:
    is_under = overlap(above.box.left, above.box.right, below.box.left, below.box.right) > 0
    return is_under and below.box.top - above.box.bottom < 2 * below.height

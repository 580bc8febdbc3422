"""Who sends the invoice and who is billed."""

import re
from dataclasses import dataclass, field

from invoice_assets.extraction.accounts import is_same_tax_id, tax_ids
from invoice_assets.extraction.blocks import Block, labelled_blocks, lines_under
from invoice_assets.extraction.countries import is_country, likeliest_country
from invoice_assets.extraction.geometry import overlap
from invoice_assets.extraction.labelled_values import Found, is_caption
from invoice_assets.extraction.layout import Cell, Sheet
from invoice_assets.extraction.names import (
    has_legal_form,
    is_same_name,
    is_sender_line,
    looks_like_address,
    looks_like_name,
    name_in,
    name_key,
)
from invoice_assets.extraction.vocabulary import squeezed
from invoice_assets.model.invoice import Buyer

DOMAIN = re.compile(r"(?:@|www\.|https?://(?:www\.)?)((?:[\w-]+\.)+)[a-zA-Z]{2,}")
BANK = re.compile(r"(?i)bank\b|\bban(?:que|co|ca)\b|sparkasse|amtsgericht")
TITLES = frozenset({"invoice_title", "credit_title", "other_title", "receipt_title"})
TRUSTED_SCORE = 3.0
LEAST_SCORE = 1.0
SURE_CONFIDENCE = 0.6


@dataclass
class Mention:
    """A name, and each reason to think it the supplier's."""

    name: str
    cell: Cell
    reasons: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(self.reasons.values())


@dataclass(frozen=True)
class Parties:
    supplier: Found[str] | None
    buyer_cells: set[Cell]
    supplier_country: str | None
    buyer_country: str | None
    wrong_buyer: str | None


def find_parties(sheet: Sheet, table_rows: set[int], company: Buyer) -> Parties:
    # On a remittance slip at the foot of the page, "To" is the supplier.
    end = max(table_rows, default=len(sheet.rows))
    billed = [b for b in labelled_blocks(sheet, "buyer") if b.cells[0].row < end or len(b.cells[0].labels[0].key) > 3]
    recipients = [*billed, *labelled_blocks(sheet, "ship_to")]
    mentions = _mentions(sheet, table_rows, recipients)
    others = [mention for mention in mentions if not _is_company(mention.name, company)]
    best = others[0] if others and others[0].score >= LEAST_SCORE else None
    unlabelled = [] if billed else _addressees(sheet, mentions, best)
    own = [
        _block_from(sheet, cell) for cell in sheet.cells if company.names and _is_company(name_in(cell.text), company)
    ]
    buyer_cells = {cell for block in (*recipients, *unlabelled, *own) for cell in block.cells}
    buyer_cells -= {best.cell} if best else set()
    buyer_cells |= {cell for cell, _ in sheet.labelled("buyer_tax_id")}
    heading = [cell for cell in sheet.cells if cell.row not in table_rows and cell not in buyer_cells]
    letterhead = [best.cell, *lines_under(sheet, best.cell)] if best else []
    return Parties(
        supplier=Found(best.name, best.cell.evidence(_reason(best)), _doubt(best, others[1:])) if best else None,
        buyer_cells=buyer_cells,
        supplier_country=likeliest_country(c.text for c in letterhead) or likeliest_country(c.text for c in heading),
        buyer_country=likeliest_country(cell.text for cell in buyer_cells),
        wrong_buyer=_wrong_buyer(sheet, company, billed or unlabelled, mentions),
    )


def _is_company(name: str, company: Buyer) -> bool:
    return any(is_same_name(name, own) for own in company.names)


def _block_from(sheet: Sheet, cell: Cell) -> Block:
    return Block((cell, *lines_under(sheet, cell)), ((cell, name_in(cell.text)),))


def _mentions(sheet: Sheet, table_rows: set[int], recipients: list[Block]) -> list[Mention]:
    """Each name once, with the reasons of all the places that it is printed in; the likeliest supplier first."""
    recipient_cells = {cell for block in recipients for cell in block.cells}
    recipient_names = [name for block in recipients for _, name in block.names[:1]]
    pages = {sheet.cells[0].page, sheet.cells[-1].page}
    cells = [c for c in sheet.cells if c.page in pages and c.row not in table_rows and c not in recipient_cells]
    printed = [mention for cell in cells if (mention := _mention(sheet, cell))]
    for concept, reason, weight in (
        ("supplier", "it is labelled as the supplier", 7),
        ("payee", "payment goes to it", 3),
    ):
        for block in labelled_blocks(sheet, concept):
            printed += [Mention(name, cell, {reason: weight}) for cell, name in block.names[:1]]
    merged: dict[str, Mention] = {}
    for mention in sorted(printed, key=lambda mention: (not has_legal_form(mention.name), -mention.score)):
        first = merged.setdefault(name_key(mention.name), mention)
        if first.cell is not mention.cell and first.cell.page == mention.cell.page:
            first.reasons["it is repeated"] = 0.7
        for reason, weight in mention.reasons.items():
            first.reasons[reason] = max(weight, first.reasons.get(reason, weight))
    domains = [squeezed(part) for cell in cells for domain in DOMAIN.findall(cell.text) for part in domain.split(".")]
    for key, mention in merged.items():
        if has_legal_form(mention.name):
            mention.reasons["it has a legal form"] = 2.5
        if any(_is_domain_of(domain, key) for domain in domains):
            mention.reasons["the web address matches it"] = 3.0
        if any(_is_same_entity(mention.name, name) for name in recipient_names):
            mention.reasons["the buyer's"] = -8
    for mention in merged.values():
        _credit_full_name(mention, merged)
    _mark_addressee(list(merged.values()))
    return sorted(merged.values(), key=lambda mention: -mention.score)


def _credit_full_name(short: Mention, by_key: dict[str, Mention]) -> None:
    """A logo shows only a word or two of the name."""
    key = name_key(short.name)
    if (
        len(key) < 3
        or has_legal_form(short.name)
        or "an address follows it" in short.reasons
        and "it is set large" not in short.reasons
    ):
        return
    for longer, full in by_key.items():
        is_full = has_legal_form(full.name) or full.reasons.keys() & {
            "an address follows it",
            "it opens the sender's line",
        }
        if (
            key != longer
            and (longer.startswith(key) or longer.endswith(key))
            and is_full
            and "the buyer's" not in full.reasons
        ):
            full.reasons["the logo shows it"] = max(short.reasons.get("it is set large", 0), 0.7)
            short.reasons["a short form"] = -2


def _mark_addressee(mentions: list[Mention]) -> None:
    """A name with nothing but an address, set lower than one in the letterhead, is where a letter's addressee is."""
    headed = [m for m in mentions if m.reasons.get("it heads the page", 0) > 2.5 and len(m.name.split()) > 1]
    for mention in mentions:
        is_plain = mention.reasons.keys() <= {
            "it heads the page",
            "an address follows it",
            "it has a legal form",
            "it is set large",
        }
        is_lower = any(mention.cell.box.top > other.cell.box.bottom for other in headed if other.score > 3)
        is_lower |= any(other is not mention and other.reasons.get("it is in the footer", 0) > 2 for other in mentions)
        if is_plain and is_lower and mention.reasons.get("it is set large", 0) < 0.5 and not _is_under(mention, headed):
            mention.reasons["the addressee"] = -2


def _is_under(mention: Mention, others: list[Mention]) -> bool:
    box = mention.cell.box
    return any(
        0 <= box.top - o.cell.box.bottom < 2 * mention.cell.height
        and overlap(box.left, box.right, o.cell.box.left, o.cell.box.right) > 0
        for o in others
    )


def _is_same_entity(one: str, other: str) -> bool:
    """Sister companies may differ only in their legal forms."""
    if has_legal_form(one) and has_legal_form(other):
        return squeezed(one).replace("limited", "ltd") == squeezed(other).replace("limited", "ltd")
    return name_key(one) == name_key(other)


def _is_domain_of(domain: str, key: str) -> bool:
    short, long = sorted((domain, key), key=len)
    return len(short) > 3 and (long.startswith(short) or (len(short) > 6 and short in long) or short[:9] == long[:9])


def _mention(sheet: Sheet, cell: Cell) -> Mention | None:
    if cell.letters < 2:
        return None
    name = name_in(_without_title(cell))
    is_label = (
        is_caption(cell)
        or cell.label_share > 0.75
        or (
            "pleasantry" in cell.concepts
            and cell.opens_with(cell.labels[0])
            and "pleasantry" in cell.labels[0].concepts
        )
    )
    if not looks_like_name(name) or (is_label and not has_legal_form(name) and name == name_in(cell.text)):
        return None
    if is_country(name) or (cell.dates and not has_legal_form(name)):
        return None
    depth = cell.box.top / cell.view.height
    is_first_page = cell.page == sheet.cells[0].page
    reasons = {
        "it is set large": min(max(cell.height / sheet.text_height - (1.15 if cell.is_ocr else 1.03), 0) * 4, 2.2)
    }
    if is_first_page and depth < 0.3:
        reasons["it heads the page"] = 2.5 - 5 * depth + (cell.row < 2 and depth < 0.12) - 0.15 * min(cell.row, 8)
    elif depth > 0.85:
        near = [other for row in sheet.rows[max(cell.row - 3, 0) : cell.row + 5] for other in row.cells]
        has_details = any(
            other.concepts & {"tax_id", "other_number", "bank"} for other in near if other.page == cell.page
        )
        reasons["it is in the footer"] = 2.8 if has_details and has_legal_form(name) else 1.5
    under = lines_under(sheet, cell)
    if is_sender_line(cell.text):
        reasons["it opens the sender's line"] = 2.5
    elif any(looks_like_address(line.text) for line in under[:2]):
        reasons["an address follows it"] = 1.2
    if any(line.concepts & {"tax_id", "other_number"} or DOMAIN.search(line.text) for line in under):
        reasons["contact details follow it"] = 1.0
    above, left = sheet.over(cell, lines=1.2), sheet.left_of(cell)
    if above and looks_like_address(above.text) and len(above.text) < 35 and not has_legal_form(name):
        reasons["a town"] = -3
    sender = sheet.over(cell, lines=3)
    if sender and is_sender_line(sender.text) and depth < 0.35 and not is_same_name(name_in(sender.text), name):
        reasons["the addressee"] = -3
    if left and is_caption(left) and cell.box.left - left.box.right < 120 and not any(map(str.isdigit, left.text)):
        reasons["another field's value"] = -2.5
    if " " not in name and not under:
        reasons["only a logo"] = -1
    if BANK.search(name) or len(squeezed(name)) < 3 + (cell.is_ocr and not name.isupper()):
        reasons["a bank or a monogram"] = -3
    return Mention(name, cell, reasons)


def _without_title(cell: Cell) -> str:
    """The name in "Acme Ltd Invoice" or "Invoice from Acme Ltd"."""
    last = cell.labels[-1] if cell.labels else None
    if last and last.concepts & TITLES and last.end == len(cell.text) and last.start > 8 and "/" not in cell.text:
        return cell.text[: last.start]
    return re.sub(r"^(?:©|\(c\)|Copyright)[\s©\d-]*", "", cell.text)


def _reason(mention: Mention) -> str:
    reasons = [reason for reason, weight in sorted(mention.reasons.items(), key=lambda r: -r[1]) if weight > 0.5]
    return "; ".join(reasons[:3]).capitalize()


def _doubt(best: Mention, others: list[Mention]) -> str | None:
    if best.score < TRUSTED_SCORE:
        return f"Little marks {best.name} as the supplier"
    for other in others[:1]:
        if (
            other.score > best.score - 0.7
            and has_legal_form(other.name)
            and name_key(other.name)[:5] != name_key(best.name)[:5]
        ):
            return f"The supplier may be {best.name} or {other.name}"
    is_confirmed = "the web address matches it" in best.reasons or "it is repeated" in best.reasons
    is_unclear = best.cell.is_cut_off or (best.cell.line.confidence < SURE_CONFIDENCE and not is_confirmed)
    return "The supplier's name is hard to read" if is_unclear else None


def _addressees(sheet: Sheet, mentions: list[Mention], supplier: Mention | None) -> list[Block]:
    """A letter has no "Bill to": the buyer is the other name with an address, high on the first page."""
    letterhead = (
        lines_under(sheet, supplier.cell) if supplier and "it opens the sender's line" not in supplier.reasons else []
    )
    return [
        _block_from(sheet, mention.cell)
        for mention in mentions
        if mention is not supplier
        and "an address follows it" in mention.reasons
        and mention.cell.box.top < 0.4 * mention.cell.view.height
        and mention.cell not in letterhead[:2]
        and not (supplier and name_key(mention.name)[:5] == name_key(supplier.name)[:5])
    ][:1]


def _wrong_buyer(sheet: Sheet, company: Buyer, billed: list[Block], mentions: list[Mention]) -> str | None:
    """A person's name or a department's is not clearly someone else: only another company or tax ID is."""
    if not (company.names or company.tax_ids) or not billed:
        return None
    cells = {cell for block in billed for cell in block.cells}
    ids = [found.value for cell, found in tax_ids(sheet) if cell in cells or "buyer_tax_id" in cell.concepts]
    keys = [name_key(name) for name in company.names]
    is_named = any(key in name_key(cell.text) or _is_company(cell.text, company) for key in keys for cell in cells)
    if is_named or any(is_same_tax_id(printed, own) for printed in ids for own in company.tax_ids):
        return None
    names = [name for block in billed for _, name in block.names]
    is_own_invoice = bool(mentions) and _is_company(mentions[0].name, company) and mentions[0].score >= TRUSTED_SCORE
    if (ids and company.tax_ids) or (names and is_own_invoice):
        return names[0] if names else ids[0]
    return next((name for name in names if has_legal_form(name)), None) if company.names else None

"""Who sends the invoice and who is billed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from invoice_assets.extraction.candidates.spans import Candidate
from invoice_assets.extraction.header.countries import likeliest_country
from invoice_assets.extraction.header.tax_ids import tax_ids
from invoice_assets.extraction.layout.places import is_caption
from invoice_assets.extraction.layout.sheet import Cell
from invoice_assets.extraction.ranking.choice import Choice, first_choice, no_choice
from invoice_assets.extraction.ranking.odds import DERIVED, POSSIBLE
from invoice_assets.extraction.ranking.ranking import NEGLIGIBLE, Option, Ranking
from invoice_assets.extraction.ranking.roles import TITLES
from invoice_assets.model.invoice import Buyer
from invoice_assets.values.names import LEGAL_FORM, has_legal_form, is_same_name, name_key
from invoice_assets.values.tax_ids import is_same_tax_id

MOST_NAME_LINES = 3
CONJUNCTION = re.compile(r"(?:&|and|und|et|y|e|en|of) ")
SENTENCE = re.compile(r" [a-z]+ [a-z]+ ")
# A name that is this share of another is that name cut short or misread, and no rival to it.
SAME_SHARE = 0.6


@dataclass(frozen=True)
class Parties:
    supplier: Choice[str]
    buyer_cells: set[Cell]
    supplier_country: str | None
    buyer_country: str | None
    wrong_buyer: str | None


def choose_parties(ranking: Ranking, table_rows: set[int], company: Buyer) -> Parties:
    sheet = ranking.sheet
    names = [name for name in ranking.likely("supplier", above=NEGLIGIBLE) if not _is_something_else(ranking, name)]
    own = [name for name in names if _is_company(name.text, company)]
    supplier = choose_supplier(ranking, [name for name in names if not any(name.cell is o.cell for o in own)])
    buyer_cells = {
        c for c in ranking.cells("buyer_block") if ranking.odds(c, "buyer_block") > ranking.odds(c, "supplier_block")
    }
    buyer_cells |= {cell for cell, _ in sheet.labelled("buyer_tax_id")}
    buyer_cells = (buyer_cells | {name.cell for name in own}) - {supplier.candidate and supplier.candidate.cell}
    letterhead = ranking.cells("supplier_block") - buyer_cells
    others = (cell for cell in sheet.cells if cell.row not in table_rows and cell not in buyer_cells)
    return Parties(
        supplier=supplier,
        buyer_cells=buyer_cells,
        supplier_country=likeliest_country(cell.text for cell in letterhead)
        or likeliest_country(c.text for c in others),
        buyer_country=likeliest_country(cell.text for cell in buyer_cells),
        wrong_buyer=_wrong_buyer(
            ranking, company, buyer_cells, any(ranking.odds(name, "supplier") > 0 for name in own)
        ),
    )


def _is_something_else(ranking: Ranking, name: Candidate) -> bool:
    """A title never names the supplier. Another label, the buyer or an item may, but not as a last resort."""
    labels = [label for label in name.cell.labels if label.start <= name.start and name.end <= label.end]
    if ranking.odds(name, "supplier") > 0:
        return any(not label.concepts.isdisjoint(TITLES) for label in labels)
    others = (ranking.odds(name, "buyer"), *(ranking.odds(name.cell, role) for role in ("buyer_block", "description")))
    is_titled = name.is_cell and "invoice_title" in name.cell.concepts
    return bool(labels) or is_titled or max(others) > DERIVED / 2


def choose_supplier(ranking: Ranking, names: Sequence[Candidate]) -> Choice[str]:
    def whole(name: Candidate) -> str:
        return _whole_name(ranking, name)

    ranking = ranking.favouring([name for name in names if has_legal_form(name.text)], "supplier", DERIVED)
    options = _merged(ranking.options("supplier", lambda name: name_key(whole(name)), names), ranking)
    if not options:
        return replace(no_choice(options, whole), doubt="The page does not name the supplier")
    choice = first_choice(ranking, "supplier", options, whole, ("supplier", "payee"))
    doubt = "The supplier's name runs off the edge of the image" if options[0].candidate.cell.is_cut_off else None
    is_formal = has_legal_form(choice.value or "")
    if not (is_formal or choice.is_repeated or choice.is_labelled) and (firm := _other_firm(ranking, choice, names)):
        doubt = f"{choice.value} may be a slogan or a brand of {firm.text}"
    return replace(choice, doubt=doubt, is_confirmed=is_formal)


def _other_firm(ranking: Ranking, choice: Choice[str], names: Sequence[Candidate]) -> Candidate | None:
    """A company that stands alone on a line and is not the buyer, where the chosen name is a phrase unlike it."""
    words = (choice.value or "").split()
    firms = (name for name in names if name.is_cell and has_legal_form(name.text) and len(words) > 2)
    possible = (name for name in firms if ranking.odds(name, "supplier") > max(POSSIBLE, ranking.odds(name, "buyer")))
    return next((name for name in possible if name_key(words[0]) not in name_key(name.text)), None)


def _whole_name(ranking: Ranking, name: Candidate) -> str:
    lines, cell = [name.text], name.cell
    first = cell.text[: name.start].removesuffix(" ")
    if (
        first.isalpha()
        and first.istitle()
        and first not in name.text
        and not any(each.start == 0 for each in cell.labels)
    ):
        lines[:0] = [first]  # a lone word that is no caption opens the name
    is_end = name.start == 0 and (ranking.odds(cell, "name_end") > 0 or CONJUNCTION.match(name.text))
    above = ranking.sheet.over(cell, lines=1.2) if is_end else None
    lines[:0] = [above.text] if above and not is_caption(above) else []
    while len(lines) < MOST_NAME_LINES and name.end == len(name.cell.text) and ranking.odds(name, "supplier") > -5:
        below = ranking.sheet.under(cell, lines=1.2)
        if below is None or has_legal_form(" ".join(lines)):
            break
        # A legal form cannot stand alone.
        form = LEGAL_FORM.match(f"a {below.text}", 2)
        if not form and ranking.odds(below, "name_end") <= 0:
            break
        lines.append(form[0] if form else below.text)
        cell = below
    # A logo may stand just over the name that it opens.
    return " ".join(lines[1:] if lines[1:] and name_key(lines[1]).startswith(name_key(lines[0])) else lines)


def _merged(options: Sequence[Option], ranking: Ranking) -> list[Option]:
    """A name is given as it is printed with its legal form, if that is at all likely."""
    merged: dict[str, Option] = {}
    for option in options[:12]:
        key = name_key(_whole_name(ranking, option.candidate))
        alike = next((other for other in merged if _is_alike(key, other)), key)
        first = merged.get(alike, Option(option.candidate, 0.0, 0))
        merged[alike] = Option(first.candidate, first.chance + option.chance, first.printings + option.printings)
    possible = (name for name in ranking.likely("supplier", above=-DERIVED) if ranking.odds(name, "buyer") < 0)
    formal = [n for n in possible if has_legal_form(n.text) and not SENTENCE.search(LEGAL_FORM.sub("", n.text))]
    formal.sort(key=lambda name: len(name.text))
    for key, option in merged.items():
        if not has_legal_form(_whole_name(ranking, option.candidate)):
            same = (name for name in formal if len(key) > 2 and name_key(name.text).startswith(key))
            merged[key] = option._replace(candidate=next(same, option.candidate))
    return sorted(merged.values(), key=lambda option: -option.chance)


def _is_alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return (short in long and len(short) >= SAME_SHARE * len(long)) or is_same_name(one, other)


def _is_company(name: str, company: Buyer) -> bool:
    return any(is_same_name(name, own) for own in company.names)


def _wrong_buyer(ranking: Ranking, company: Buyer, cells: set[Cell], is_own_invoice: bool) -> str | None:
    """A person's name or a department's is not clearly someone else: only another company or tax ID is."""
    billed = sorted(ranking.likely("buyer"), key=lambda name: -ranking.odds(name, "buyer"))
    names = [name.text for name in billed]
    if not (company.names or company.tax_ids):
        return None
    if is_own_invoice and names and not any(_is_company(name, company) for name in names):
        return names[0]
    ids = [found.value for cell, found in tax_ids(ranking.sheet) if cell in cells]
    # The company may be named only as where the goods go, beside the one that is billed.
    block = [
        c
        for c in cells
        if not billed or (c.page == billed[0].cell.page and abs(c.box.left - billed[0].cell.box.left) < 60)
    ]
    keys = [name_key(name) for name in company.names]
    is_named = any(key in name_key(cell.text) or _is_company(cell.text, company) for key in keys for cell in block)
    if is_named or any(is_same_tax_id(printed, own) for printed in ids for own in company.tax_ids):
        return None
    if ids and company.tax_ids:
        return names[0] if names else ids[0]
    return next((name for name in names if has_legal_form(name)), None) if company.names else None

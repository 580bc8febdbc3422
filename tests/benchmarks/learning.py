"""Corrects the first invoice of each supplier that is misread or held, and scores its later ones.

python -m tests.benchmarks.learning --suppliers 150
python -m tests.benchmarks.learning --keys FOLDER...     for real invoices with answer keys, by supplier
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import count, takewhile
from pathlib import Path
from random import Random

from babel.numbers import get_territory_currencies

from invoice_assets.evaluation.comparison import wrong_fields
from invoice_assets.evaluation.gold import AnswerKey
from invoice_assets.evaluation.scores import HEADER_FIELDS, MONEY_FIELDS
from invoice_assets.model.changes import Corrections
from invoice_assets.model.corrections import apply_corrections
from invoice_assets.model.pages import Content, Reading
from invoice_assets.model.totals import check_totals
from invoice_assets.values.currency_marks import meanings
from invoice_assets.values.names import name_key
from tests.learning.office import Office, holds_of
from tools.drawing.documents import Document
from tools.drawing.house_style import HouseStyle
from tools.drawing.parties import Party
from tools.drawing.scanning import Scanner
from tools.fitting.corpus import read_folders

LATER = 5
# None of these seeds draws a page that the model was fitted on.
FIRST_SEED = 10**9
CHARGES = {"shipping": "shipping", "fees": "fee", "discount": "discount"}
VARYING = {"any_amount", "_item", "other_date", "prose", "_description"}


class Habit(HouseStyle):
    """Makes the same choices on each invoice, by drawing each from where it is asked for. Only the values change."""

    def __init__(self, seed, month):
        self.habit, self.month, self.asked = seed, month, Counter()
        super().__init__(seed)
        self.today += timedelta(month * 33)
        self.fake.random = self

    def random(self):
        frame, site = sys._getframe(), []
        while frame := frame.f_back:
            site += [(frame.f_code.co_name, frame.f_lasti)] * frame.f_globals["__name__"].startswith("tools.drawing")
        self.asked[site := tuple(site)] += 1
        is_varying = not VARYING.isdisjoint(name for name, _ in site)
        return Random(str((self.habit, site, self.asked[site], self.month * is_varying))).random()

    def seed(self, *_):
        """Faker seeds the source of chance that it was last given."""

    def pick(self, weights):
        is_item_count = all(isinstance(each, int) for each in weights) and 30 in weights and len(weights) > 5
        return (
            Random(f"{self.habit} {self.month}").choices(*zip(*weights.items(), strict=True))[0]
            if is_item_count
            else super().pick(weights)
        )

    def code(self, is_invoices=False):
        code = super().code(is_invoices)
        end = max((index + 1 for index, each in enumerate(code) if each.isdigit()), default=0)
        if not (end and (is_invoices or self.chance(0.5))):
            return code
        return f"{code[: end - 1]}{(int(code[end - 1]) + self.month) % 10}{code[end:]}"


def drawn(seed, month, layout_seed, is_scan):
    """None unless it is a plain bill, with a number and a date, that nobody need query."""
    style = Habit(seed, month)
    supplier, buyer = Party(style, "supplier"), Party(style, "buyer")
    style.habit = layout_seed
    document = Document(style, "invoice_title", supplier, buyer)
    pages, bill = document.draw(), document.bill
    scanner = Scanner(seed + month)
    scanner.is_ocr, scanner.noise, scanner.slope = is_scan, 0.1 * is_scan, 0.002 * is_scan
    roles = [(run.text, run.roles) for page in pages for run in page.runs]
    pieces = [[(c, own) for c, own in zip(*run, strict=True) if "invoice_id" in own] for run in roles]
    first, *later = list(filter(None, pieces)) or [[]]
    ends = takewhile(lambda piece: "wrapped" in piece[0][1], later)
    number = " ".join("".join(c for c, _ in piece) for piece in (first, *ends))
    is_sound = all(
        item.amount == style.rounded(item.quantity * item.price * (100 - item.discount_pct) / 100)
        for item in bill.items
    )
    is_plain = document.way in ("plain", "bare", "summary") and bill.due == bill.gross and bill.goods == bill.of_items
    is_sound &= any(style.digits(bill.gross, 0 if bill.gross % 1 == 0 else 2) in text for text, _ in roles)
    if not (number and document.heading.date and is_plain and is_sound and style.mark in meanings()):
        return None
    expected = {"invoice_id": number, "invoice_date": style.today, "gross": bill.gross, "document_type": "invoice"}
    codes = meanings()[style.mark]
    expected |= {
        "supplier_name": supplier.name,
        "currency": next((each for each in get_territory_currencies(style.locale[-2:]) if each in codes), codes[0]),
    }
    charges = {name: abs(bill.charges.get(role, 0)) or None for name, role in CHARGES.items()}
    amounts = charges | {"subtotal": bill.goods - bill.tax * bill.is_inclusive, "tax": bill.tax or None}
    reading = Reading((Content(tuple(scanner.read(page, index)[0] for index, page in enumerate(pages, 1))),))
    return reading, AnswerKey(f"{seed}-{month}", 1, expected, remarks=amounts)


def drawn_suppliers(first_seed):
    """Each fifth changes its layout after the first invoice, and each one's last invoice is a scan."""
    for seed in count(first_seed):
        if first := drawn(seed, 0, seed, False):
            yield (
                first,
                lambda is_changed, seed=seed: [
                    drawn(seed, month, -seed if is_changed else seed, month == LATER) for month in range(1, LATER + 1)
                ],
            )


def keyed_suppliers(folders, cache):
    by_supplier = defaultdict(list)
    for document in read_folders(folders, cache):
        answer = document.answer
        if (
            not answer.should_hold
            and answer.is_bookable
            and answer.expected.get("supplier_name")
            and answer.document_type != "other"
        ):
            by_supplier[document.layout, name_key(answer.expected["supplier_name"])].append((document.reading, answer))
    for own in (own for own in by_supplier.values() if len(own) > 1):
        for first in own:
            yield first, lambda _, first=first, own=own: [each for each in own if each is not first]


def wrong(answer, invoice):
    return {each.field for each in wrong_fields(answer, invoice)} & HEADER_FIELDS


def correct(office, name, answer):
    """As a clerk would: what is wrong is typed in, and what is in doubt is confirmed."""
    invoice, known = office.first[name], answer.remarks | answer.expected
    doubted = {doubt.field.replace("payable", "gross") for doubt in invoice.doubts} & HEADER_FIELDS
    values = {field: known.get(field, getattr(invoice, field)) for field in wrong(answer, invoice) | doubted}
    if check_totals(apply_corrections(invoice, Corrections(**values))).mismatch:
        values |= {field: known[field] for field in ("subtotal", "tax", *CHARGES) if field in known}
    office.correct(name, **values)
    return apply_corrections(invoice, Corrections(**values))


def outcome(answer, invoice):
    if holds_of(invoice):
        return "held"
    fields = wrong(answer, invoice)
    return "wrongly trusted" if fields & MONEY_FIELDS else "wrong in a name or date" if fields else "right and unheld"


def measure(suppliers, most, folder, may_change, show):
    tallies, taught, unsettled = defaultdict(Counter), 0, 0
    for (reading, answer), later in suppliers:
        office = Office(folder)
        first, is_changed = office.receive("first", reading), may_change and taught % 5 == 4
        if outcome(answer, first) == "right and unheld" or not all(invoices := later(is_changed)):
            continue
        if outcome(answer, correct(office, "first", answer)) != "right and unheld":
            unsettled += 1
            continue
        for number, (reading, _) in enumerate(invoices):
            office.receive(str(number), reading)
        office.run()
        for number, (reading, answer) in enumerate(invoices):
            is_scan = any(line.source == "ocr" for page in reading.pages for line in page.lines) and may_change
            kind = "changed layout" if is_changed else "same layout, scanned" if is_scan else "same layout"
            before, after = (outcome(answer, each) for each in (office.first[str(number)], office[str(number)]))
            tallies[f"{kind}, before"][before] += 1
            tallies[f"{kind}, after"][after] += 1
            if show and after != "right and unheld":
                print(
                    answer.document_id,
                    kind,
                    after,
                    sorted(office.examples[0].decisions),
                    wrong(answer, office[str(number)]),
                    holds_of(office[str(number)]),
                )
        if (taught := taught + 1) == most:
            break
    print(f"{taught} corrected invoices; {unsettled} more are left out, as correcting their fields did not clear them")
    for kind, tally in sorted(tallies.items()):
        print(
            f"  {kind}: "
            + ", ".join(f"{size} {name} ({size / tally.total():.1%})" for name, size in tally.most_common())
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suppliers", type=int, default=150)
    parser.add_argument("--skip", type=int, default=0, help="start this many seeds further on, for other suppliers")
    parser.add_argument("--keys", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "readings-of-keys")
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    suppliers = keyed_suppliers(given.keys, given.cache) if given.keys else drawn_suppliers(FIRST_SEED + given.skip)
    with tempfile.TemporaryDirectory() as folder:
        measure(suppliers, None if given.keys else given.suppliers, Path(folder), not given.keys, given.misses)


if __name__ == "__main__":
    main()

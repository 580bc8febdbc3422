"""A random history of a company, through the real reader, rules, decisions and export.

The world knows which bill each file really is, so it can tell a second payment whatever the product read.
For a long search: HISTORY_SEEDS=20 HISTORY_ROUNDS=15 pytest tests/review/test_never_twice.py -s
"""

import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import pytest

from fixtures.bill import Bill, Line
from fixtures.drawing import draw_pdf
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import Invoice
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.orchestration import steps, tasks
from invoice_assets.publishing import freshness
from invoice_assets.publishing.export import export_cleared, void_batch
from invoice_assets.publishing.generations import current_generation
from invoice_assets.records.batches import batch_invoices, exports_table, list_batches
from invoice_assets.records.decision_log import decisions_on, in_force
from invoice_assets.review.case import Case
from invoice_assets.review.decider import Decider
from invoice_assets.review.snapshot import Snapshot

SEEDS = int(os.environ.get("HISTORY_SEEDS", "1"))
ROUNDS = int(os.environ.get("HISTORY_ROUNDS", "2"))
PRICE = "12.50"


def without_prefix(reading, buyer):
    return [replace(each, invoice_id=each.invoice_id.lstrip("INV-")) for each in extract_invoices(reading, buyer)]


def losing_first_sendings(reading, buyer):
    is_resent = any("Sent again" in line.text for page in reading.pages for line in page.lines)
    return extract_invoices(reading, buyer) if is_resent else [Invoice(error="This extractor cannot read it")]


class World:
    def __init__(self, company, spark, monkeypatch, seed):
        self.company, self.spark, self.monkeypatch = company, spark, monkeypatch
        self.random = random.Random(seed)
        self.decider = Decider(company, "ap", "At random")
        self.bills = {}  # by file
        self.posted = []
        self.ordered = {"PO-4501": 30, "PO-4502": 60}
        self.supplier_id = "S1"
        self.happened = Counter()
        self.write_tables()

    def play_round(self):
        changes = [self.resend] * 3 + [self.edit_order, self.renumber, self.post, self.tidy_inbox, self.new_extractor]
        for change in [self.arrive, self.arrive, *self.random.choices([*changes, self.void, self.lose_output], k=3)]:
            change()
        self.export()  # with the report out of date
        steps.run_steps(self.company, self.spark)
        if self.random.random() < 0.7:
            self.decide()
            self.export()
            steps.run_steps(self.company, self.spark)
        if self.random.random() < 0.8:
            self.export()
            self.export()

    def play_worst_rounds(self):
        """What chance seldom arranges. Two bills overrun an order together. Then every exported bill comes again,
        with room on its order, just as only its frozen values can tell it."""
        self.ordered["PO-4599"] = 10
        self.write_tables()
        self.new_extractor(extract_invoices)
        for quantity in (6, 7):
            self.send("PO-4599", quantity, PRICE)
        steps.run_steps(self.company, self.spark)
        self.export()

        for name in exports_table(self.company)["document_id"].to_pylist():
            self.resend(name)
        self.ordered = dict.fromkeys(self.ordered, 1000)
        self.renumber()
        self.new_extractor(losing_first_sendings)
        steps.run_steps(self.company, self.spark)
        self.export()

    def arrive(self):
        price = self.random.choice([PRICE] * 3 + ["13.00"])
        self.send(self.random.choice(list(self.ordered)), self.random.randint(3, 14), price)

    def send(self, po, quantity, price):
        count, lines = len(self.bills), (Line("Hex bolts M8", quantity, price, "HB-M8"),)
        day = date(2026, 1, 13) + timedelta(count * 3)
        bill = Bill(number=f"INV-0{4100 + 37 * count}", po=po, lines=lines, invoice_date=day, due_date=None)
        self.drop(bill, draw_pdf(bill))

    def resend(self, name=None):
        name = name or self.random.choice(list(self.bills))
        bill, path = self.bills[name], self.company.inbox / name
        number = self.random.choice([bill.number, bill.number.replace("-0", ""), f"{bill.number}-A"])
        redrawn = draw_pdf(replace(bill, number=number, notes=(f"Sent again, {len(self.bills)}",)))
        self.drop(bill, path.read_bytes() if path.exists() and self.random.random() < 0.3 else redrawn)

    def drop(self, bill, content):
        name = f"{self.random.randrange(10**6)}.pdf"
        self.bills[name] = bill
        (self.company.inbox / name).write_bytes(content)

    def tidy_inbox(self):
        self.random.choice(sorted(self.company.inbox.iterdir())).unlink()

    def edit_order(self):
        po = self.random.choice(list(self.ordered))
        self.ordered[po] = max(self.ordered[po] + self.random.randint(-15, 40), 5)
        self.write_tables()

    def renumber(self):
        self.supplier_id += "0"
        self.write_tables()

    def post(self):
        """The ERP's register gains a bill, exported or keyed in there."""
        self.posted.append(self.random.choice(list(self.bills.values())))
        self.write_tables()

    def new_extractor(self, extractor=None):
        version = f"test {self.random.random()}"
        for module in (steps, freshness):
            self.monkeypatch.setattr(module, "EXTRACTOR_VERSION", version)
        extractors = [extract_invoices, extract_invoices, without_prefix, losing_first_sendings]
        self.monkeypatch.setattr(tasks, "extract_invoices", extractor or self.random.choice(extractors))
        self.happened["extractors"] += 1

    def void(self):
        if live := [batch for batch in list_batches(self.company) if not batch.voided_at]:
            void_batch(self.company, self.random.choice(live).number, made_by="ap", reason="Refused")
            self.happened["voids"] += 1

    def lose_output(self):
        shutil.rmtree(self.company.output)

    def decide(self):
        """Careless about orders, but never vouches that a second sending is a new bill."""
        snapshot = Snapshot(self.company, current_generation(self.company))
        for row in snapshot.table(RECONCILIATION).to_pylist():
            case, roll = Case(snapshot, row), self.random.random()
            bill = self.bills[row["document_id"]]
            is_alone = list(self.bills.values()).count(bill) == 1 and bill not in self.posted
            with suppress(UserError):
                if roll < 0.1:
                    self.decider.undo(row["document_id"], None)
                elif roll < (0.7 if row["duplicate_of"] else 0.2):
                    self.decider.reject(case)
                elif roll < 0.3:
                    self.decider.correct(case, {"due_date": f"2026-12-{self.random.randint(10, 28)}"})
                elif roll < 0.7 and (is_alone or not case.duplicate_holds):
                    self.decider.release(case, row["values_digest"], case.hold_digests)
                    self.happened["releases"] += 1

    def export(self):
        try:
            written = export_cleared(self.company, "ap")
        except UserError:
            self.happened["refused exports"] += 1
            return
        for batch, _ in written:
            self.check(batch_invoices(self.company, batch.number)["document_id"].to_pylist())

    def check(self, new):
        self.happened["exported"] += len(new)
        exported = exports_table(self.company)["document_id"].to_pylist()
        numbers = Counter(self.bills[name].number for name in exported)
        assert max(numbers.values()) == 1, f"Exported twice: {numbers.most_common(1)}"
        assert not any(self.bills[name] in self.posted for name in new), "Exported although it is in the register"
        unexcused = [name for name in exported if not self.is_released_beyond_order(name)]
        for po in {self.bills[name].po for name in new if name in unexcused}:
            billed = sum(self.bills[name].lines[0].quantity for name in unexcused if self.bills[name].po == po)
            assert billed <= self.ordered[po], f"{po} is billed beyond its balance"

    def is_released_beyond_order(self, name):
        releases = [each for each in in_force(decisions_on(self.company, name)) if each.action == "release"]
        return bool(releases) and "po_overbilled" in releases[-1].details["holds"]

    def write_tables(self):
        supplier = self.supplier_id
        self.write("suppliers", "supplier_id,name,tax_id", [f"{supplier},{Bill.supplier},{Bill.tax_id}"])
        orders = [f"{po},{supplier},GBP,1,HB-M8,Hex bolts M8,{count},{PRICE}" for po, count in self.ordered.items()]
        self.write(
            "purchase_orders", "po_id,supplier_id,currency,line,item_code,description,quantity,unit_price", orders
        )
        if posted := dict.fromkeys(f"{supplier},{bill.number},GBP,{bill.gross}" for bill in self.posted):
            self.write("posted_invoices", "supplier_id,invoice_id,currency,gross_amount", posted)

    def write(self, table, heading, rows):
        (self.company.root / f"{table}.csv").write_text("\n".join([heading, *rows]))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_history_exports_a_bill_twice_or_overbills_an_order(company, spark, monkeypatch, seed):
    world = World(company, spark, monkeypatch, seed)
    for _ in range(ROUNDS):
        world.play_round()
    world.play_worst_rounds()
    print(f"{len(world.bills)} files, {dict(world.happened)}")
    assert world.happened["exported"] and world.happened["refused exports"]

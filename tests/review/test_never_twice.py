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
from fixtures.electronic import write_xml
from invoice_assets.extraction.rows import extraction_rows
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.orchestration import tasks
from invoice_assets.orchestration.assets import documents
from invoice_assets.orchestration.running import run_company
from invoice_assets.publishing import freshness
from invoice_assets.publishing.export import export_cleared, void_batch
from invoice_assets.publishing.generations import current_generation
from invoice_assets.records.actions import (
    Release,
)
from invoice_assets.records.batches import batch_invoices, exports_table, list_batches
from invoice_assets.records.decision_log import actions_of, decisions_on, in_force
from invoice_assets.review.case import Case
from invoice_assets.review.decider import Decider
from invoice_assets.review.snapshot import Snapshot
from tests.publishing.bills import exported as exported_rows
from tests.review.extractors import losing_first_sendings, without_prefix

SEEDS = int(os.environ.get("HISTORY_SEEDS", "1"))
ROUNDS = int(os.environ.get("HISTORY_ROUNDS", "2"))
PRICE = "12.50"
OWN_ACCOUNTS = ({}, {"iban": None, "notes": ("Sort code 12-34-56 Account no. 98765432",)})
OTHER_ACCOUNTS = (
    {"iban": "GB33BUKB20201555555555"},
    {"iban": None, "notes": ("Sort code 40-11-62 Account no. 51837204",)},
)
REGISTER_SPELLINGS = (
    str,
    str.lower,
    lambda number: number[4:],
    lambda number: number[:6],
    lambda _: "Bolts, see e-mail",
)


class World:
    def __init__(self, company, monkeypatch, seed):
        self.company, self.monkeypatch = company, monkeypatch
        self.random = random.Random(seed)
        self.decider = Decider(company, "ap", "At random")
        self.bills = {}  # by file
        self.debts = {}  # by file, the number of the bill that was first sent for the same goods
        self.forged = set()
        self.posted = {}  # what the clerk typed for each bill
        self.ordered = {"PO-4501": 30, "PO-4502": 60}
        self.order_line = "1,HB-M8,Hex bolts M8"
        self.supplier_id = "S1"
        self.backup = None
        self.happened = Counter()
        self.write_tables()

    def play_round(self):
        sendings = [self.resend, self.resend, self.send_xml, self.send_replacement, self.forge]
        edits = [self.edit_order, self.reword_order, self.renumber, self.post, self.tidy_inbox]
        mishaps = [self.new_extractor, self.void, self.lose_output, self.back_up, self.restore, self.restore]
        for change in [self.arrive, self.arrive, *map(self.random.choice, (sendings, sendings, edits, edits, mishaps))]:
            change()
            self.happened[change.__name__] += 1
        self.export()  # with the report out of date
        run_company(self.company)
        if self.random.random() < 0.7:
            self.decide()
            self.export()
            run_company(self.company)
        if self.random.random() < 0.8:
            self.export()
            self.export()
        if self.random.random() < 0.6:
            self.recall()

    def play_worst_rounds(self):
        """What chance seldom arranges. Two bills overrun an order together. Then every exported bill comes again,
        with room on its order, just as only its frozen values can tell it."""
        self.ordered["PO-4599"] = 10
        self.write_tables()
        self.new_extractor(extraction_rows)
        for quantity in (6, 7):
            self.send("PO-4599", quantity, PRICE)
        run_company(self.company)
        self.export()
        self.recall(undo_chance=1)

        for name in exports_table(self.company)["document_id"].to_pylist():
            self.resend(name)
        self.ordered = dict.fromkeys(self.ordered, 1000)
        self.renumber()
        self.new_extractor(losing_first_sendings)
        run_company(self.company)
        self.export()

    def arrive(self):
        price = self.random.choice([PRICE] * 3 + ["13.00"])
        self.send(self.random.choice(list(self.ordered)), self.random.randint(3, 14), price)

    def new_bill(self, po, quantity, price):
        count, (_, code, description) = len(self.bills), self.order_line.split(",")
        day, lines = date(2026, 1, 13) + timedelta(count * 3), (Line(description, quantity, price, code),)
        bill = Bill(number=f"INV-0{4100 + 37 * count}", po=po, lines=lines, invoice_date=day, due_date=None)
        return replace(bill, **self.random.choice(OWN_ACCOUNTS))

    def send(self, po, quantity, price):
        bill = self.new_bill(po, quantity, price)
        self.drop(bill, draw_pdf(bill), bill.number)

    def forge(self):
        bill = replace(self.new_bill("PO-4502", 1, PRICE), **self.random.choice(OTHER_ACCOUNTS))
        self.forged.add(self.drop(bill, draw_pdf(bill), bill.number))

    def resend(self, name=None):
        name = name or self.any_true_file()
        bill, path = self.bills[name], self.company.inbox / name
        number = self.random.choice([bill.number, bill.number.replace("-0", ""), f"{bill.number}-A"])
        redrawn = draw_pdf(replace(bill, number=number, notes=(*bill.notes, f"Sent again, {len(self.bills)}")))
        self.drop(
            bill, path.read_bytes() if path.exists() and self.random.random() < 0.3 else redrawn, self.debts[name]
        )

    def send_xml(self):
        """The sender's portal writes the number without its series, or gives its own, and words the lines its way."""
        bill = self.bills[name := self.any_true_file()]
        lines = tuple(replace(line, description=f"{line.description}, zinc plated") for line in bill.lines)
        stated = replace(bill, number=self.random.choice([bill.number[4:], f"P{len(self.bills)}"]), lines=lines)
        self.drop(bill, write_xml(stated, self.random.choice(["ubl", "cii"])), self.debts[name])

    def send_replacement(self):
        old = self.bills[name := self.any_true_file()]
        new = self.new_bill(old.po, old.lines[0].quantity + 1, PRICE)
        words = self.random.choice(["This invoice replaces invoice no. {}.", "Supersedes invoice {}"])
        new = replace(new, notes=(*new.notes, words.format(old.number)))
        self.drop(new, draw_pdf(new), self.debts[name])

    def any_true_file(self):
        return self.random.choice([name for name in self.bills if name not in self.forged])

    def drop(self, bill, content, debt):
        name = f"{self.random.randrange(10**6)}.pdf"
        self.bills[name], self.debts[name] = bill, debt
        (self.company.inbox / name).write_bytes(content)
        return name

    def tidy_inbox(self):
        self.random.choice(sorted(self.company.inbox.iterdir())).unlink()

    def edit_order(self):
        po = self.random.choice(list(self.ordered))
        self.ordered[po] = max(self.ordered[po] + self.random.randint(-15, 40), 5)
        self.write_tables()

    def reword_order(self):
        count = len(self.bills)
        self.order_line = f"{count}0,FX-{count},Fixings grade {count}"
        self.write_tables()

    def renumber(self):
        self.supplier_id += "0"
        self.write_tables()

    def post(self):
        """The ERP's register gains a bill, exported or keyed in there."""
        bill = self.bills[self.any_true_file()]
        self.posted.setdefault(bill, self.random.choice(REGISTER_SPELLINGS)(bill.number))
        self.write_tables()

    def new_extractor(self, extractor=None):
        version = f"test {self.random.random()}"
        self.monkeypatch.setattr(documents, "EXTRACTOR_VERSION", version)
        self.monkeypatch.setattr(freshness, "code_version", lambda: version)
        extractors = [extraction_rows, extraction_rows, without_prefix, losing_first_sendings]
        self.monkeypatch.setattr(tasks, "extraction_rows", extractor or self.random.choice(extractors))

    def void(self):
        if live := [batch for batch in list_batches(self.company) if not batch.voided_at]:
            void_batch(self.company, self.random.choice(live).number, made_by="ap", reason="Refused")

    def recall(self, undo_chance=0.3):
        """On a report that may be from before the last export."""
        snapshot = Snapshot(self.company, current_generation(self.company))
        cases = (Case(snapshot, row) for row in snapshot.table(RECONCILIATION).to_pylist())
        if exported := sorted((case for case in cases if case.status == "exported"), key=lambda case: case.name):
            decision = self.decider.recall(self.random.choice(exported))
            self.happened["recalls"] += 1
            if self.random.random() < undo_chance:
                self.decider.undo(decision.binding.document_id, decision.number)

    def lose_output(self):
        shutil.rmtree(self.company.output)

    def back_up(self):
        self.backup = (self.company.records / "records.sqlite").read_bytes()

    def restore(self):
        """An old database is put back. Once an export is refused for it, the latest is found again."""
        path = self.company.records / "records.sqlite"
        if self.backup:
            latest, batches = path.read_bytes(), list_batches(self.company)
            path.write_bytes(self.backup)
            try:
                assert list_batches(self.company) == batches or not self.company.output.joinpath("RECORDS").exists()
            except UserError:
                self.happened["refused restores"] += 1
            path.write_bytes(latest)
        self.back_up()

    def decide(self):
        """Careless about orders, but never vouches for a second sending or a forged account."""
        snapshot = Snapshot(self.company, current_generation(self.company))
        for row in snapshot.table(RECONCILIATION).to_pylist():
            case, roll = Case(snapshot, row), self.random.random()
            name = row["document_id"]
            is_alone = list(self.debts.values()).count(self.debts[name]) == 1 and self.bills[name] not in self.posted
            is_suspected = any(hold["hold"] == "possible_duplicate" for hold in case.holds)
            with suppress(UserError):
                if roll < 0.1:
                    self.decider.undo(row["document_id"], None)
                elif roll < (0.7 if row["duplicate_of"] else 0.2):
                    self.decider.reject(case)
                elif roll < 0.3:
                    self.decider.correct(case, {"due_date": f"2026-12-{self.random.randint(10, 28)}"})
                elif roll < 0.7 and name not in self.forged and (is_alone or not is_suspected):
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
        numbers = Counter(self.debts[name] for name in exported)
        assert max(numbers.values()) == 1, f"Exported twice: {numbers.most_common(1)}"
        in_files = [row["document_id"] for row in exported_rows(self.company, "-invoices.csv")]
        assert len(in_files) == len(set(in_files)) and set(new) <= set(in_files) <= set(exported), "A stale file"
        assert not any(self.bills[name] in self.posted for name in new), "Exported although it is in the register"
        assert self.forged.isdisjoint(new), "Exported with a forged account"
        unexcused = [name for name in exported if not self.is_released_beyond_order(name)]
        for po in {self.bills[name].po for name in new if name in unexcused}:
            billed = sum(self.bills[name].lines[0].quantity for name in unexcused if self.bills[name].po == po)
            assert billed <= self.ordered[po], f"{po} is billed beyond its balance"

    def is_released_beyond_order(self, name):
        releases = actions_of(in_force(decisions_on(self.company, name)), Release)
        return bool(releases) and "po_overbilled" in releases[-1].holds

    def write_tables(self):
        supplier = self.supplier_id
        listed = f"{supplier},{Bill.supplier},{Bill.tax_id},12345698765432"
        self.write("suppliers", "supplier_id,name,tax_id,bank_account", [listed])
        orders = [f"{po},{supplier},GBP,{self.order_line},{count},{PRICE}" for po, count in self.ordered.items()]
        self.write(
            "purchase_orders", "po_id,supplier_id,currency,line,item_code,description,quantity,unit_price", orders
        )
        if posted := [
            f'{supplier},"{typed}",GBP,{bill.gross},{bill.invoice_date}' for bill, typed in self.posted.items()
        ]:
            self.write("posted_invoices", "supplier_id,invoice_id,currency,gross_amount,invoice_date", posted)

    def write(self, table, heading, rows):
        (self.company.root / f"{table}.csv").write_text("\n".join([heading, *rows]))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_history_exports_a_bill_twice_or_overbills_an_order(company, monkeypatch, seed):
    world = World(company, monkeypatch, seed)
    for _ in range(ROUNDS):
        world.play_round()
    world.play_worst_rounds()
    print(f"{len(world.bills)} files, {dict(world.happened)}")
    assert world.happened["exported"] and world.happened["refused exports"] and world.happened["recalls"]

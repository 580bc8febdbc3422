"""Random months, compared with a plain model of the rules and with what must hold whatever the model says."""

import os
import pickle
import random
import subprocess
import sys
from dataclasses import dataclass
from itertools import combinations

import pytest

from tests.matching import plain_rules
from tests.matching.books import Books, Report, line
from tests.matching.plain_rules import PRICE, Account, Bill, are_twins
from tests.matching.scenarios import Case

pytestmark = pytest.mark.xdist_group("matching_properties")

ACCOUNTS = 120
# No two are a slip or a suffix apart.
NUMBERS = (1111, 2222, 3333, 4444, 5555, 6666, 7777, 8888, 9999)
SPELLINGS = ("INV-{}", "inv {:06d}", "INV/0{}")
PAYABLE = ("match", "exported")


@dataclass
class Month:
    accounts: list[tuple[Case, Account]]
    expected: dict[str, str]
    report: Report

    def found(self):
        return {row["document_id"]: row["status"] for row in self.report.tables["reconciliation"]}


def open_account(books, rng):
    ordered = [rng.randint(4, 16) for _ in range(rng.randint(1, 3))]
    account, case = Account(ordered, [quantity + rng.choice((0, 0, 0, 2, -3)) for quantity in ordered]), Case(books)
    lines = (line(f"Part {index}", quantity, PRICE, f"P{index}") for index, quantity in enumerate(ordered))
    case.order(*lines, received=account.received)
    return case, account


def send_bills(case, account, arrival, rng):
    for _ in range(rng.randint(1, 3)):
        sign, lines = rng.choice((1, 1, 1, 1, -1)), range(len(account.ordered))
        quantities = {index: sign * rng.randint(1, 6) for index in rng.sample(lines, rng.randint(1, len(lines)))}
        name, day = f"{rng.randrange(10**9)}", rng.choice((0, 1, 2, 400))
        bill = Bill(
            name, rng.choice(NUMBERS), arrival, day, quantities, rng.choice([PRICE] * 7 + [6]), rng.random() < 0.1
        )
        account.bills.append(bill)
        case.invoice(
            name,
            *(line(f"Lot {name}", quantity, bill.price, f"P{index}") for index, quantity in quantities.items()),
            invoice_id=rng.choice(SPELLINGS).format(bill.number),
            payment_notice="Paid" if bill.is_paid else None,
            arrival=arrival,
            day=day,
        )


def settle_some(case, account, rng):
    for bill in account.bills:
        if case.row(bill.name)["is_cleared"] and not bill.is_credit and rng.random() < 0.5:
            bill.is_exported = True
            case.export(bill.name)
        elif rng.random() < 0.25:
            bill.is_rejected = True
            case.reject(bill.name, at_arrival=3)


@pytest.fixture(scope="module")
def history(spark):
    """A first arrival; a second; then a third, with exports and rejections."""
    rng, books, months = random.Random(5), Books(), []
    accounts = [open_account(books, rng) for _ in range(ACCOUNTS)]
    for arrival in (1, 2, 3):
        for case, account in accounts:
            if arrival == 3:
                settle_some(case, account, rng)
            send_bills(case, account, arrival, rng)
        report, expected = books.run(spark), {}
        for case, account in accounts:
            case.report = report
            expected |= {case.id(name): status for name, status in plain_rules.statuses(account).items()}
        months.append(Month(accounts, expected, report))
    return books, months


def test_statuses_are_those_of_the_plain_rules(history):
    _, months = history
    for month in months:
        assert len(month.report.tables["reconciliation"]) == len(month.expected)
        assert month.found() == month.expected
    assert len(set(months[-1].expected.values())) == 8


def test_cleared_invoices_never_exceed_an_order_or_its_receipts(history):
    for month in history[1]:
        found = month.found()
        for case, account in month.accounts:
            payable = [bill for bill in account.bills if found.get(case.id(bill.name)) in PAYABLE]
            for index, limits in enumerate(zip(account.ordered, account.received, strict=True)):
                assert sum(bill.quantities.get(index, 0) for bill in payable if bill.price == PRICE) <= min(limits)


def test_no_two_copies_are_both_cleared(history):
    for month in history[1]:
        found = month.found()
        for case, account in month.accounts:
            payable = [bill for bill in account.bills if found.get(case.id(bill.name)) in PAYABLE]
            assert not any(are_twins(a, b) for a, b in combinations(payable, 2))


def test_a_later_arrival_holds_a_cleared_invoice_only_as_a_duplicate(history):
    """Or as the duplicate of a credit note, which then no longer gives back the balance that the invoice needed."""
    first, second, _ = history[1]
    before, after = first.found(), second.found()
    for case, account in first.accounts:
        fallen = [
            bill for bill in account.bills if before.get(case.id(bill.name)) == "match" != after[case.id(bill.name)]
        ]
        if not any(bill.is_credit for bill in fallen):
            assert all(after[case.id(bill.name)] == "duplicate_invoice" for bill in fallen)
    assert any(status == "match" != after[name] for name, status in before.items())


RERUN = """
import pickle, sys
from invoice_assets.model.engine import spark_session
with spark_session() as spark:
    pickle.dump(pickle.load(sys.stdin.buffer).run(spark, shuffled_by=1).tables, sys.stdout.buffer)
"""


def test_row_order_partitions_and_a_cluster_change_nothing(history, pytestconfig):
    books, months = history
    engine = {
        "SAIL_MODE": "local-cluster",
        "SAIL_EXECUTION__DEFAULT_PARALLELISM": "3",
        "SAIL_EXECUTION__BATCH_SIZE": "64",
    }
    rerun = subprocess.run(
        [sys.executable, "-c", RERUN],
        input=pickle.dumps(books),
        stdout=subprocess.PIPE,
        env=os.environ | engine,
        cwd=pytestconfig.rootpath,
        check=True,
    )
    for name, rows in pickle.loads(rerun.stdout).items():
        assert sorted(map(repr, rows)) == sorted(map(repr, months[-1].report.tables[name])), name

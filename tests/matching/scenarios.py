"""Many scenarios in one run of the rules, whose cost is mostly fixed.

A scenario is a generator. It fills in a `Case`, and each `yield` runs the rules. Scenarios advance together, kept
apart by their suppliers and orders, so those of one company cost as many runs as the longest has yields.
"""

import zlib
from datetime import timedelta
from itertools import count

import pytest

from tests.matching.books import DAY, Books

NUMBERS, GROUPS = count(100), count()


class Case:
    """One supplier's corner of the books. Documents go by short names; an invoice cites the latest order."""

    def __init__(self, books):
        self.books, self.report, self.po_ids = books, None, ()
        self.number = next(NUMBERS)
        self.supplier_id, self.name, self.tax_id = (
            f"S{self.number}",
            f"Firm {self.number} Ltd",
            f"GB777000{self.number}",
        )
        self.listing = books.supplier(self.supplier_id, self.name, tax_id=self.tax_id, po_required=False)

    def id(self, name):
        return f"{self.number}/{name}"

    def order(self, *lines, po_id=None, supplier_id=None, **row):
        po_id = po_id or f"PO-{self.number}{next(NUMBERS)}"
        self.books.order(po_id, supplier_id or self.supplier_id, *lines, **row)
        self.po_ids = (po_id,)
        return po_id

    def rows(self, table, **cells):
        return [row for row in self.books.rows[table] if cells.items() <= row.items()]

    def invoice(self, name, *lines, day=0, **stated):
        usual = {
            "supplier_name": self.name,
            "supplier_tax_id": self.tax_id,
            "invoice_id": f"N{zlib.crc32(self.id(name).encode())}",
            "invoice_date": DAY + timedelta(day),
            "po_ids": self.po_ids,
        }
        return self.books.invoice(self.id(name), *lines, **usual | stated)

    def keyed(self, name, invoice_id, gross, **row):
        return self.books.keyed(self.id(name), row.pop("supplier_id", self.supplier_id), invoice_id, gross, **row)

    def posted(self, invoice_id, gross, **row):
        return self.books.posted(row.pop("supplier_id", self.supplier_id), invoice_id, gross, **row)

    def decide(self, name, **decision):
        self.books.decide(self.id(name), **decision)

    def reject(self, name, **decision):
        self.books.reject(self.id(name), **decision)

    def release(self, name):
        self.books.release(self.id(name), self.report)

    def export(self, name, **changes):
        self.books.export(self.id(name), self.report, **changes)

    def row(self, name, part=1):
        return self.report.row(self.id(name), part)

    def of(self, table, name):
        return self.report.of(table, self.id(name))

    def holds(self, name, code=None):
        return self.report.holds(self.id(name), code)

    def hold(self, name, code):
        (only,) = self.holds(name, code)
        return only

    def expect(self, **statuses):
        found = {name: self.row(name)["status"] for name in statuses}
        assert found == statuses, [(name, hold["detail"]) for name in statuses for hold in self.holds(name)]


class Scenarios:
    def __init__(self, **company):
        self.company, self.scenarios, self.failures = company, {}, None
        self.group = f"scenarios_{next(GROUPS)}"  # so that only one worker plays them

    def __call__(self, scenario):
        """Turns a scenario into a test."""
        self.scenarios[scenario.__name__] = scenario

        def test(spark):
            if self.failures is None:
                self.failures = self._play(spark)
            if failure := self.failures.get(scenario.__name__):
                raise failure

        return pytest.mark.xdist_group(self.group)(test)

    def _play(self, spark):
        books, failures = Books(**self.company), {}
        cases = {name: Case(books) for name in self.scenarios}
        playing = {name: scenario(cases[name]) for name, scenario in self.scenarios.items()}
        while True:
            for name in list(playing):
                try:
                    next(playing[name])
                except StopIteration:
                    del playing[name]
                except Exception as error:  # noqa: BLE001 - raised again by the scenario's own test
                    failures[name] = error
                    del playing[name]
            if not playing:
                return failures
            try:
                report = books.run(spark)
            except Exception as error:  # noqa: BLE001 - or each test would play them all again
                return failures | dict.fromkeys(playing, error)
            for case in cases.values():
                case.report = report


scenario = Scenarios()

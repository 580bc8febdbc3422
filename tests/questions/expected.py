"""Answers worked out in plain Python from the ledger's rows, with none of the product's code.

An answer is a list of rows, each the values that one row of the reply must hold.
"""

import statistics
from collections import defaultdict
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from tests.questions.ledger import DIGITS, draw_ledger

TABLES = draw_ledger()
REFUSAL = None


class Rows(list):
    def where(self, test):
        return Rows(row for row in self if test(row))

    def of(self, *names):
        return self.where(lambda row: row["supplier_name"].startswith(names))

    def but(self, *names):
        return self.where(lambda row: not row["supplier_name"].startswith(names))

    def having(self, **values):
        return self.where(lambda row: all(row.get(name) == value for name, value in values.items()))

    def item(self, *starts):
        return self.where(lambda row: row["description"].startswith(starts))

    def dated(self, first="2000", last="2100", field="invoice_date"):
        """Both ends are included, and each is a year, a month or a day in ISO form."""
        return self.where(lambda row: first <= row[field].isoformat() <= last + "~")

    def during(self, period):
        return self.dated(period, period)

    def due(self, first="2000", last="2100"):
        return self.dated(first, last, "due_date")

    def over(self, amount, field="gross"):
        return self.where(lambda row: row[field] is not None and row[field] > amount)

    def under(self, amount, field="gross"):
        return self.where(lambda row: row[field] is not None and row[field] < amount)

    def held(self, hold=None):
        return self.where(lambda row: hold in row["holds"] if hold else row["holds"])

    def invoices(self):
        documents = {row["document_id"] for row in self}
        return INVOICES.where(lambda row: row["document_id"] in documents)

    def count(self, by=None, top=None, lowest=False):
        return self._summary(len, "part", by, top, lowest, is_money=False)

    def distinct(self, field, by=None):
        return self._summary(lambda values: len(set(values)), field, by, None, False, is_money=False)

    def units(self, by=None, top=None, lowest=False, how=sum):
        return self._summary(how, "quantity", by, top, lowest, is_money=False)

    def total(self, field="gross", by=None, top=None, lowest=False):
        return self._summary(sum, field, by, top, lowest)

    def mean(self, field="gross", by=None, top=None, lowest=False):
        return self._summary(statistics.mean, field, by, top, lowest)

    def mean_of_totals(self, by):
        totals = {code: self.having(currency=code).total(by=by) for code in DIGITS}
        return [[_rounded(statistics.mean(row[1] for row in rows), code)] for code, rows in totals.items()]

    def median(self, field="gross", by=None):
        return self._summary(statistics.median, field, by, None, False)

    def most(self, field="gross", by=None):
        return self._summary(max, field, by, None, False)

    def least(self, field="gross", by=None):
        return self.having(document_type="invoice")._summary(min, field, by, None, False)

    def top(self, count, field="gross", lowest=False):
        return self._summary(sum, field, "invoice_id", count, lowest)

    def listed(self, field="invoice_id"):
        return [[row[field]] for row in self]

    def names(self, field="supplier_name"):
        return [[name] for name in {row[field] for row in self}]

    def _summary(self, combine, field, by, top, lowest, is_money=True):
        groups = defaultdict(lambda: defaultdict(list))
        for row in self:
            if row.get(field) is not None:
                label = tuple(row[name] for name in (by or "").split())
                groups[row["currency"] if is_money else None][label].append(row[field])
        answer = []
        for currency, values in groups.items():
            results = [[*label, _rounded(combine(found), currency)] for label, found in values.items()]
            answer += sorted(results, key=lambda result: result[-1], reverse=not lowest)[:top]
        return answer or ([] if by else [[0]])


def percentage(part, whole):
    return _rounded(part[0][0] * 100 / whole[0][0], None)


def _rounded(value, currency):
    return Decimal(value).quantize(Decimal(1).scaleb(-DIGITS.get(currency, 2)), ROUND_HALF_UP)


def _in_major_units(row):
    amounts = {name.removesuffix("_minor"): value for name, value in row.items() if name.endswith("_minor")}
    scale = 10 ** DIGITS[row["currency"]]
    return row | {name: None if value is None else Decimal(value) / scale for name, value in amounts.items()}


def _invoice(row):
    day = row["invoice_date"]
    return _in_major_units(row) | {
        "holds": [hold["hold"] for hold in TABLES["holds"] if hold["document_id"] == row["document_id"]],
        "month": f"{day:%Y-%m}",
        "quarter": f"{day.year}-Q{(day.month + 2) // 3}",
        "year": str(day.year),
    }


INVOICES = Rows(map(_invoice, TABLES["invoices"]))
_BY_DOCUMENT = {row["document_id"]: row for row in INVOICES}
LINES = Rows(_BY_DOCUMENT[row["document_id"]] | _in_major_units(row) for row in TABLES["invoice_lines"])
OWED = INVOICES.where(lambda row: row["status"] != "exported" and not {"already_paid", "wrong_buyer"} & {*row["holds"]})
OVERDUE = OWED.due(last="2026-07-14")
ORDERS = Rows(map(_in_major_units, TABLES["po_balances"]))
DOCUMENTS = Rows(TABLES["reconciliation"])
COPIES = DOCUMENTS.where(lambda row: row.get("duplicate_of"))


def verdict(answer, wanted):
    """right, refused or wrong."""
    if answer.refused:
        return "right" if wanted is REFUSAL else "refused"
    if wanted is REFUSAL or len(answer.rows) != len(wanted):
        return "wrong"
    cells = [[_comparable(value) for value in row.values()] for row in answer.rows]
    is_found = all(any(all(_comparable(value) in row for value in values) for row in cells) for values in wanted)
    return "right" if is_found else "wrong"


def _comparable(value):
    return value.isoformat() if isinstance(value, date) else value

"""Literal invoices with lines and taxes, and the files that they are exported to."""

import csv
from decimal import Decimal

from tests.review.literal_reports import invoice

SETTINGS = """
[export]
tax_codes = { "20" = "T20", "8.25" = "TX", "5" = "T5", "0" = "T0" }
"""
SUPPLIER = {"supplier_id": "S1", "name": "Acme Tools", "account_code": "400"}


def line(description, amount, rate=20, quantity=1, **values):
    stated = {"description": description, "quantity": Decimal(quantity), "amount": Decimal(amount)}
    return stated | {"tax_rate_pct": Decimal(rate)} | values


def bill(document_id, *lines, **values):
    lines = lines or [line("Bolts", "100")]
    rates = {each["tax_rate_pct"] for each in lines}
    bases = {rate: sum(each["amount"] for each in lines if each["tax_rate_pct"] == rate) for rate in rates}
    taxes = [{"rate_pct": rate, "base": base, "amount": round(base * rate / 100, 2)} for rate, base in bases.items()]
    tax = sum(each["amount"] for each in taxes)
    gross = sum(bases.values()) + tax + values.get("shipping", 0) + values.get("rounding", 0)
    stated = {"lines": list(lines), "taxes": taxes, "tax": tax, "has_all_lines": True}
    kind = {"document_type": "credit_note", "due_date": None} if gross < 0 else {}
    return invoice(document_id, gross_minor=int(gross * 100), **stated | kind | values)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def exported(company, suffix):
    return [row for path in sorted(company.records.glob(f"batches/*/*{suffix}")) for row in rows_of(path)]

from dataclasses import replace
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.model.invoice import Invoice, InvoiceLine, TaxLine
from invoice_assets.model.money import to_minor
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.publishing.export.bill_lines import balanced_amounts


def stated(*amounts, rates=(), taxes=(), names=(), **figures):
    lines = tuple(
        InvoiceLine(
            description=dict(names).get(index, "Goods"), amount=Decimal(amount), tax_rate_pct=dict(rates).get(index)
        )
        for index, amount in enumerate(amounts)
    )
    printed = tuple(TaxLine(*(value and Decimal(value) for value in tax)) for tax in taxes)
    figures = {name: Decimal(value) for name, value in figures.items()}
    return Invoice(lines=lines, has_all_lines=bool(lines), taxes=printed, **figures)


def balanced(invoice, currency="EUR"):
    amounts = [to_minor(line.amount, currency) for line in invoice.lines]
    read = [
        {"line": number, "description": line.description, "amount_minor": amount, "net_minor": amount, "po_line": None}
        for number, (line, amount) in enumerate(zip(invoice.lines, amounts, strict=True), 1)
    ]
    return balanced_amounts(invoice, currency, read)


def rows(invoice):
    return [
        (line["kind"], line["net_minor"], line["tax_rate_pct"], line["tax_minor"])
        for line in balanced(invoice)["bill_lines"]
    ]


def test_shipping_gives_the_same_rows_wherever_it_is_stated():
    totals = {"tax": 22, "gross": 132}
    below_subtotal = stated(100, subtotal=100, shipping=10, **totals)
    inside_subtotal = stated(100, subtotal=110, shipping=10, taxes=[(20, 110, 22)], **totals)
    as_a_line = stated(100, 10, names={1: "Carriage"}, subtotal=110, shipping=10, **totals)
    for invoice in (below_subtotal, inside_subtotal, as_a_line):
        assert rows(invoice) == [("item", 10000, 20, 2000), ("shipping", 1000, 20, 200)]
        assert (balanced(invoice)["subtotal_minor"], balanced(invoice)["shipping_minor"]) == (10000, 1000)


def test_withholding_is_the_same_before_or_after_the_total():
    for invoice in (stated(100, tax=21, withholding=15, gross=106), stated(100, tax=21, gross=121, deductions=15)):
        assert rows(invoice) == [("item", 10000, 21, 2100)]
        assert (balanced(invoice)["payable_minor"], balanced(invoice)["withheld_minor"]) == (10600, 1500)


def test_fees_discount_and_rounding_are_lines():
    invoice = stated(100, fees=5, discount="10.35", tax="18.93", gross="113.58", final_rounding="0.42")
    assert rows(invoice) == [
        ("item", 10000, 20, 2000),
        ("fee", 500, 20, 100),
        ("discount", -1035, 20, -207),
        ("rounding", 42, None, 0),
    ]


def test_lines_that_include_tax_lose_it():
    assert rows(stated(119, "59.50", tax="28.50", gross="178.50")) == [
        ("item", 10000, 19, 1900),
        ("item", 5000, 19, 950),
    ]


def test_the_sums_tell_each_lines_rate():
    invoice = stated(30, 100, 8, 70, taxes=[(19, None, "24.70"), (7, None, "4.90")], tax="29.60", gross="237.60")
    assert [row[2:] for row in rows(invoice)] == [(19, 570), (19, 1900), (0, 0), (7, 490)]


def test_two_taxes_on_one_base_are_one_rate():
    assert rows(stated(60, 40, taxes=[(9, None, 9), (9, None, 9)], tax=18, gross=118))[0] == ("item", 6000, 18, 1080)


def test_a_discount_on_the_whole_is_shared_between_the_rates():
    taxes = [(20, 90, 18), (5, 180, 9)]
    invoice = stated(100, 200, rates={0: 20, 1: 5}, discount=30, taxes=taxes, tax=27, gross=297)
    assert rows(invoice)[2:] == [("discount", -1000, 20, -200), ("discount", -2000, 5, -100)]


def test_lines_not_read_whole_or_of_no_clear_rate_give_way_to_one_a_rate():
    invoice = stated(50, 50, taxes=[(20, 50, 10), (10, 50, 5)], tax=15, gross=115)
    partial = replace(stated(12, taxes=[(20, 50, 10), (10, 50, 5)], tax=15, gross=115), has_all_lines=False)
    assert rows(invoice) == rows(partial) == [("unitemised", 5000, 20, 1000), ("unitemised", 5000, 10, 500)]


AMOUNTS = st.decimals(-5000, 5000, places=3)
TAXES = st.lists(
    st.builds(TaxLine, st.sampled_from([None, *map(Decimal, (0, 5, 20))]), st.none() | AMOUNTS, AMOUNTS), max_size=3
)


@given(
    st.lists(AMOUNTS, max_size=5),
    st.dictionaries(st.sampled_from(AMOUNT_FIELDS), AMOUNTS),
    AMOUNTS,
    TAXES,
    st.sampled_from(["EUR", "JPY", "KWD"]),
)
def test_whatever_was_released_balances(amounts, figures, gross, taxes, currency):
    figures = {"tax": sum(tax.amount for tax in taxes)} | figures | {"gross": gross}
    result = balanced(replace(stated(*amounts, **figures), taxes=tuple(taxes)), currency)
    lines = result["bill_lines"]
    whole = result["payable_minor"] + result["withheld_minor"] + result["prepaid_minor"]
    assert sum(line["net_minor"] + line["tax_minor"] for line in lines) == whole
    assert sum(line["tax_minor"] for line in lines) == result["tax_minor"]
    added = sum(result[f"{name}_minor"] or 0 for name in ("subtotal", "shipping", "tax", "rounding"))
    assert added - (result["discount_minor"] or 0) == whole
    assert len({line["line"] for line in lines}) == len(lines)

"""A bad row is kept with its problem, and the others are read."""

from datetime import date

import pytest

from invoice_assets.model.errors import UserError

LINES = "po_id,supplier_id,currency,line,description,quantity,unit_price\n"
AMOUNTS = "po_id,supplier_id,currency,gross_amount\n"
REGISTER = "supplier_id,invoice_id,currency,gross_amount\n"


def test_a_bad_row_keeps_what_could_be_read(load):
    result = load("purchase_orders", LINES + "P1,S1,EUX,1,Bolt,5,2\nP2,S1,EUR,1,Nut,5,2\n")
    assert result.kept("po_id currency quantity problem") == [
        ("P1", None, 5, "purchase_orders.csv row 2: currency 'EUX' is not an ISO 4217 code, such as USD"),
        ("P2", "EUR", 5, None),
    ]


@pytest.mark.parametrize("key", ["", "#N/A", "4.5E+09"])
def test_rows_without_a_readable_order_stay_with_a_null_key(load, key):
    result = load("purchase_orders", f"{LINES}P1,S1,EUR,1,Bolt,5,2\n{key},S1,EUR,2,Nut,5,2\n{key},S2,EUR,2,Nut,5,2\n")
    assert result.kept("po_id supplier_id") == [("P1", "S1"), (None, "S1"), (None, "S2")]
    assert [row for row, _ in result.problems] == [3, 4]


def test_a_return_without_its_order_is_not_taken_for_a_total(load):
    result = load("goods_receipts", "po_id,line,quantity\nP1,1,10\n,,-4\n")
    assert result.kept("po_id quantity") == [("P1", 10), (None, -4)]
    assert result.problems == [(3, "po_id is empty; line is empty")]


def test_an_identifier_that_a_spreadsheet_damaged_is_not_trusted(load, workbook):
    rows = [REGISTER.strip().split(","), ["S1", date(2026, 3, 12), "EUR", 5], ["S1", 12345678901234567, "EUR", 5]]
    result = load("posted_invoices", workbook(rows))
    assert result.kept("invoice_id") == [None, None]
    assert len(result.problems) == 2


def test_a_row_with_too_many_cells_keeps_only_its_first(load):
    result = load("posted_invoices", REGISTER + "S1,A,EUR,5\nS2,B,EUR,1,250.00\nS3,C,EUR,5\n")
    assert result.kept("supplier_id gross_amount") == [("S1", 5), ("S2", None), ("S3", 5)]
    assert [row for row, _ in result.problems] == [3]


def test_half_a_suppliers_name_is_not_taken_for_the_supplier(load):
    assert load("posted_invoices", REGISTER + "Smith, Jones LLP,A,EUR,5\n").kept("supplier_id") == [None]


def test_a_shifted_row_in_an_export_without_line_numbers_is_the_only_problem(load):
    text = "po_id,supplier_id,currency,description,quantity,unit_price\nP1,S1,EUR,Bolt,5,2\nP1,S1,EUR,Nut, big,5,2\n"
    result = load("purchase_orders", text)
    assert result.kept("po_id line") == [("P1", "1"), ("P1", "2")]
    assert [row for row, _ in result.problems] == [3]


def test_a_row_pasted_with_another_separator_is_not_taken_for_a_note(load):
    result = load("posted_invoices", REGISTER + "S1,A,EUR,5\nAcme Trading Ltd;B;EUR;7\n")
    assert result.kept("supplier_id") == ["S1", None]
    assert result.problems == [(3, "its cells are not separated as the header's are")]


def test_a_file_that_stops_in_a_row_says_so(load):
    result = load("suppliers", "supplier_id,name,iban\nS1,Acme,GB01\nS2,Bolt")
    assert result.problems == [(3, "the file ends in the middle of this row")]


def test_identical_suppliers_collapse_and_others_conflict(load):
    rows = "S1,Acme,NO93 8601 1117 947\nS1,Acme,no9386011117947\nS2,Bolt,GB02\nS2,Nut,GB03\n"
    result = load("suppliers", f"supplier_id,name,iban\n{rows}")
    assert result.kept("supplier_id aliases ibans problem") == [
        ("S1", [], ["NO9386011117947"], None),
        ("S2", ["Nut"], ["GB02"], "suppliers.csv row 5: it repeats row 4 with another name and iban"),
    ]


def test_identical_order_rows_collapse_and_others_conflict(load):
    result = load("purchase_orders", LINES + "P1,S1,EUR,010,Bolt,5,2\nP1,S1,EUR,10,Bolt,5.0,2\nP1,S1,EUR,10,Bolt,5,3\n")
    assert result.kept("line") == ["10"]
    assert result.problems == [(4, "it repeats row 2 with another unit_price")]
    result = load("purchase_orders", AMOUNTS + "P1,S1,EUR,5\nP1,S1,EUR,5\nP2,S1,EUR,5\nP2,S1,EUR,6\n")
    assert [(po, bool(problem)) for po, problem in result.kept("po_id problem")] == [("P1", False), ("P2", True)]


def test_an_orders_lines_must_agree_on_its_supplier(load):
    result = load("purchase_orders", LINES + "P1,S1,EUR,1,Bolt,5,2\nP1,S2,EUR,2,Nut,5,2\n")
    assert result.problems == [(3, "this order has another supplier_id in row 2")]


def test_an_order_cannot_have_both_lines_and_another_amount(load):
    text = LINES.replace("\n", ",net_amount\n") + "P1,S1,EUR,1,Bolt,5,2,\n"
    assert load("purchase_orders", text + "P1,S1,EUR,,,,,10\n").values("line") == ["1"]
    assert [row for row, _ in load("purchase_orders", text + "P1,S1,EUR,,,,,99\n").problems] == [3]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("P1,S1,EUR,1,Bolt,,2", "quantity is empty"),
        ("P1,S1,EUR,1,Bolt,5,", "unit_price is empty"),
        ("P1,S1,EUR,1,,5,2", "it has neither an item_code nor a description"),
        ("P1,,EUR,1,Bolt,5,2", "supplier_id is empty"),
        ("P1,S1,EUR,see below,Bolt,5,2", "line 'see below' is not a line number"),
        ("P1,S1,EUR,1,Bolt,99999999999,99999999999", "its amount is too large"),
        ("P1,S1,EUR,,,,", "it has neither a quantity and unit_price nor a net_amount or gross_amount"),
    ],
)
def test_an_incomplete_order_line_is_a_problem(load, row, cause):
    assert load("purchase_orders", f"{LINES}{row}\n").problems == [(2, cause)]


def test_an_unknown_status_is_not_taken_for_open(load):
    ((_, cause),) = load("purchase_orders", AMOUNTS.replace("\n", ",Status\n") + "P1,S1,EUR,5,Storniert\n").problems
    assert "not known to mean open or closed" in cause


def test_structured_invoices_need_a_number_an_amount_and_one_set_of_values(load):
    rows = "a,S1,,EUR,5\nb,S1,B,EUR,\nc,S1,C,EUR,5\nc,S1,C,EUR,5.00\nd,S1,D,EUR,5\nd,S1,D,EUR,6\n"
    result = load("invoices", f"document_id,{REGISTER}{rows}")
    assert result.kept("document_id problem") == [
        ("a", "invoices.csv row 2: invoice_id is empty"),
        ("b", "invoices.csv row 3: gross_amount is empty"),
        ("c", None),
        ("d", "invoices.csv row 7: it repeats row 6 with another gross_amount"),
    ]


def test_a_register_of_negative_bills_is_refused_until_settings_say(load):
    text = REGISTER + "S1,A,EUR,-5\nS1,B,EUR,-6\nS1,C,EUR,-7\nS1,CN,EUR,2\n"
    with pytest.raises(UserError, match="3 of 4 rows would be credits"):
        load("posted_invoices", text)
    assert load("posted_invoices", text, columns={"ledger_amount": "gross_amount"}).values("gross_amount") == [
        5,
        6,
        7,
        -2,
    ]


def test_defaults(load):
    order = load("purchase_orders", "po_id,supplier_id,currency,description,quantity,unit_price\nP1,S1,EUR,Bolt,5,2\n")
    assert order.values("line receipt_required received_quantity billing shipping_allowance is_closed") == [
        ("1", True, None, "single", 0, False)
    ]
    assert load("suppliers", "supplier_id,name,tax_id,iban\nS1,Acme,n/a,-\n").values("po_required tax_id ibans") == [
        (None, None, [])
    ]
    assert load("intake", "file\nmarch\\a  b.pdf\n").values("file document_id") == [("march/a  b.pdf",) * 2]

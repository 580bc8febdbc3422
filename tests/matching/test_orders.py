from decimal import Decimal

from tests.matching.books import line
from tests.matching.scenarios import scenario

BOLTS, NUTS = line("Hex bolt M8 zinc", 10, 2, "B8"), line("Wing nut", 20, "0.5", "N1")


def bolts(quantity, price=2):
    return line("Hex bolt M8 zinc", quantity, price, "B8")


def figures(hold):
    return hold["expected"], hold["found"], hold["difference"]


@scenario
def test_order_numbers_are_found_as_suppliers_print_them(case):
    spellings = {"PO-0088001": "po 88001", "PO-88002": "88002", "0088003": "PO#88003", "PO-2026-088": "PO2026088"}
    spellings |= {"LF-88005": "PO LF-88005", "PO-88006": "Order No. 88006", "PO88109": "P088lO9"}
    for index, (po_id, printed) in enumerate(spellings.items()):
        case.order(po_id=po_id, gross_amount=index + 1)
        case.invoice(po_id, gross=index + 1, po_ids=(printed,))
    for po_id in ("PO-88007", "A-88008", "B-88008"):
        case.order(po_id=po_id, gross_amount=9)
    case.invoice("other_prefix", gross=9, po_ids=("SO-88007",))
    case.invoice("ambiguous", gross=9, po_ids=("88008",))
    yield
    case.expect(**dict.fromkeys(spellings, "match"), other_prefix="missing_po", ambiguous="missing_po")
    assert [case.row(po_id)["po_id"] for po_id in spellings] == list(spellings)


@scenario
def test_a_missing_order_is_suggested_but_never_assumed(case):
    case.listing["po_required"] = True
    likely = case.order(BOLTS)
    case.order(gross_amount=1), case.order(gross_amount=2)
    closed = case.order(gross_amount=3, is_closed=True)
    case.invoice("unnamed", BOLTS, po_ids=("N/A",))
    case.invoice("closed", gross=3, po_ids=(closed,))
    yield
    case.expect(unnamed="missing_po", closed="missing_po")
    assert case.hold("unnamed", "missing_po")["remedy"].endswith(f"It may be for {likely}.")
    case.decide("unnamed", corrections={"po_ids": [likely]})
    yield
    case.expect(unnamed="match")


@scenario
def test_a_choice_of_order_outranks_intake_which_outranks_the_page(case):
    first, second = case.order(gross_amount=5), case.order(gross_amount=6)
    case.invoice("a", gross=5, po_ids=("PO-0",), intake={"po_id": first})
    case.invoice("b", gross=6, po_ids=(), intake={"po_id": first})
    case.decide("b", corrections={"po_ids": [second]})
    yield
    case.expect(a="match", b="match")


@scenario
def test_the_order_must_be_this_suppliers_and_in_this_currency(case):
    case.invoice("anothers", BOLTS, po_ids=(case.order(BOLTS, supplier_id="Somebody Else"),))
    case.invoice("by_name", BOLTS, po_ids=(case.order(BOLTS, supplier_id=case.name.replace("Ltd", "Limited")),))
    case.invoice("pounds", bolts(10, 3), po_ids=(case.order(BOLTS, currency="GBP"),))
    yield
    case.expect(anothers="po_supplier_mismatch", by_name="match", pounds="currency_mismatch")
    assert len(case.holds("pounds")) == 1


@scenario
def test_lines_pair_by_code_then_description_then_likeness(case):
    ordered = [BOLTS, NUTS, line("Bracket stainless steel", 1, 9), line("Drill", 1, 50, "DX-200")]
    po_id = case.order(*ordered, line("Cable tie black", 5, 1), line("Cable tie black long", 5, 1))
    case.invoice(
        "a",
        line("Long black cable ties", 5, 1),
        line("Ties, cable, black", 5, 1),
        line("Cordless DX-200", 1, 50),
        line("Stainl. steel bracket", 1, 9),
        line("WINGNUT", 20, "0.5", "THEIRS-7"),
        line("Whatever they call it", 10, 2, "b-8"),
        line("Free sample", 1, 0),
    )
    yield
    case.expect(a="match")
    lines = sorted(case.of("invoice_lines", "a"), key=lambda row: row["line"])
    assert [row["po_line"] for row in lines] == ["6", "5", "4", "3", "2", "1", None]
    assert lines[0]["po_id"] == po_id


@scenario
def test_another_size_or_thing_at_the_same_price_is_not_on_the_order(case):
    case.order(
        line("Hex bolt M8 zinc", 50, 2),
        line("Safety goggles", 50, 2),
        line("Paint red", 9, 2),
        line("Paint blue", 9, 2),
    )
    others = ("Hex bolt M10 zinc", "Safety gloves", "Paint", "Shipping labels")
    for name in others:
        case.invoice(name, line(name, 1, 2))
    yield
    case.expect(**dict.fromkeys(others, "line_not_on_po"))
    assert case.hold("Paint", "line_not_on_po")["line"] == 1


@scenario
def test_an_invoice_without_all_its_lines_never_clears_against_lines(case):
    po_id = case.order(BOLTS)
    case.invoice("none", subtotal=20, tax=4, gross=24)
    case.invoice("some", bolts(5), has_all_lines=False)
    case.keyed("keyed", "K", 20, po_id=po_id)
    yield
    case.expect(none="line_not_on_po", some="line_not_on_po", keyed="line_not_on_po")


@scenario
def test_net_unit_prices_are_compared_however_they_are_printed(case):
    case.order(line("Washer", 9000, "0.1234"), line("Pump", 90, 90), line("Mug", 900, "8.33"))
    case.invoice("per_100", line("Washer", 1000, "12.34", amount="123.40"))
    case.invoice("per_100_dear", line("Washer", 1000, "12.35", amount="123.50"))
    case.invoice("discounted", line("Pump", 2, 100, amount=180))
    case.invoice("discounted_whole", line("Pump", 3, 100), discount=30)
    case.invoice("no_quantity", line("Pump", None, 90, amount=360))
    case.invoice("a_cent_more", line("Pump", 1, "90.01"))
    case.invoice("a_cent_less", line("Pump", 1, "89.99"))
    case.invoice("with_tax", line("Mug", 30, 10, net=250))
    case.invoice("with_tax_dear", line("Mug", 30, "10.01", net="250.25"))
    case.invoice("barcode", line("Pump", 5012345678900, None, amount=95))
    yield
    case.expect(**dict.fromkeys(("per_100", "discounted", "discounted_whole", "no_quantity", "with_tax"), "match"))
    case.expect(
        **dict.fromkeys(("per_100_dear", "a_cent_more", "a_cent_less", "with_tax_dear", "barcode"), "price_mismatch")
    )
    assert figures(case.hold("a_cent_more", "price_mismatch")) == ("90.00", "90.01", Decimal("0.01"))


@scenario
def test_one_item_on_several_order_lines_is_billed_across_them(case):
    po_id = case.order(bolts(10), bolts(10), bolts(5, 3))
    case.invoice("a", bolts(8), bolts(5, 3))
    case.invoice("b", bolts(3), bolts(4), day=1)
    case.invoice("c", bolts(6), day=2)
    yield
    case.expect(a="match", b="match", c="po_overbilled")
    assert [row["billed_quantity"] for row in case.report.balances(po_id)] == [10, 11, 5]


@scenario
def test_the_allowance_for_shipping_covers_the_whole_order(case):
    case.order(bolts(100), shipping_allowance=15)
    case.invoice("a", bolts(1), shipping=6, fees=2)
    case.invoice("as_a_line", bolts(2), line("Shipping & handling", 1, 7), day=1)
    case.invoice("beyond", bolts(3), shipping="0.01", day=2)
    case.order(BOLTS, shipping_allowance=9)
    case.invoice("goods", BOLTS)
    case.invoice("freight_alone", line("Freight", 1, 9), day=1)
    case.order(bolts(100))
    case.invoice("unnamed", bolts(4), subtotal=18, tax=0, gross=18)
    case.invoice("misadded", bolts(5), subtotal=10, tax=0, gross=19)
    yield
    case.expect(a="match", as_a_line="match", beyond="unexpected_charge", freight_alone="match")
    assert [hold["hold"] for name in ("unnamed", "misadded") for hold in case.holds(name)] == ["total_mismatch"] * 2


@scenario
def test_an_order_with_only_an_amount_is_compared_gross_or_net_as_it_is_given(case):
    for name, order in {
        "gross": {"gross_amount": 30},
        "a_cent_over": {"gross_amount": "29.99"},
        "a_cent_under": {"gross_amount": "30.01"},
        "net": {"net_amount": 20, "shipping_allowance": 5},
        "net_with_shipping": {"net_amount": 20},
    }.items():
        case.invoice(name, BOLTS, shipping=5, po_ids=(case.order(**order),))
    yield
    case.expect(gross="match", a_cent_over="amount_mismatch", a_cent_under="amount_mismatch")
    case.expect(net="match", net_with_shipping="unexpected_charge")
    assert [figures(hold) for hold in case.holds("a_cent_over")] == [("29.99", "30.00", Decimal("0.01"))]


@scenario
def test_an_order_too_large_to_store_clears_nothing(case):
    case.invoice("a", gross=5, po_ids=(case.order(gross_amount=10**17),))
    yield
    case.expect(a="amount_mismatch")


@scenario
def test_several_orders_on_one_invoice(case):
    first, second = case.order(BOLTS), case.order(BOLTS, NUTS)
    case.invoice("lines", BOLTS, BOLTS, NUTS, po_ids=(second, first))
    case.invoice("amounts", gross=60, po_ids=tuple(case.order(gross_amount=amount) for amount in (10, 20, 30)))
    case.invoice("a_cent_more", gross="60.01", po_ids=tuple(case.order(gross_amount=20) for _ in range(3)))
    case.invoice("mixed", bolts(5), line("Fitting", 1, 70), po_ids=(case.order(BOLTS), case.order(net_amount=70)))
    blankets = tuple(case.order(net_amount=100, billing="partial") for _ in range(2))
    case.invoice("named", line("Work", 1, 90, po_id=blankets[0]), line("Work", 1, 5, po_id=blankets[1]), po_ids=())
    case.invoice("unnamed", line("Work", 1, 4), po_ids=blankets, day=1)
    case.invoice("one_missing", bolts(1), po_ids=(case.order(BOLTS), "PO-404"))
    yield
    case.expect(lines="match", amounts="match", a_cent_more="amount_mismatch", mixed="match", named="match")
    case.expect(unnamed="line_not_on_po", one_missing="missing_po")
    assert case.row("lines")["po_id"] == f"{first}, {second}"
    assert [case.of("order_usage", "named")[index]["amount_minor"] for index in (0, 1)] in ([9000, 500], [500, 9000])


@scenario
def test_partial_invoices_are_tested_against_the_earlier_ones(case):
    po_id = case.order(BOLTS, received=[12])
    case.invoice("dear", bolts(10, 3))
    case.invoice("paid", bolts(6), payment_notice="Paid", day=1)
    case.invoice("b", bolts(3), day=2)
    case.invoice("later_arrival", bolts(2), day=-30, arrival=2)
    yield
    case.expect(dear="price_mismatch", paid="already_paid", b="match", later_arrival="po_overbilled")
    assert figures(case.hold("later_arrival", "po_overbilled")) == ("1", "2", 1)
    (balance,) = case.report.balances(po_id)
    assert (balance["ordered_quantity"], balance["received_quantity"], balance["billed_quantity"]) == (10, 12, 11)
    assert (balance["received_not_invoiced_minor"], balance["remaining_minor"]) == (200, -200)


@scenario
def test_blanket_and_single_orders_run_out(case):
    case.order(net_amount=100, billing="partial")
    for day, amount in enumerate((58, 42, "0.01")):
        case.invoice(f"part{day}", line("Work", 1, amount), day=day)
    case.order(gross_amount=50)
    case.invoice("first", gross=50)
    case.invoice("second", gross=50, day=1)
    yield
    case.expect(part0="match", part1="match", part2="po_overbilled", first="match", second="po_overbilled")


@scenario
def test_less_than_nothing_is_never_left_to_bill(case):
    case.order(BOLTS, received=[4])
    for day, name in enumerate("abc"):
        case.invoice(name, BOLTS, day=day)
    yield
    endings = [hold["detail"].rpartition(", but ")[2] for hold in case.holds("a") + case.holds("c")]
    assert {"receipts leave 4 to bill", "receipts leave nothing to bill", "the order has nothing left to bill"} <= {
        *endings
    }


@scenario
def test_waiting_for_goods_clears_by_itself_and_a_return_counts(case):
    po_id = case.order(BOLTS)
    case.books.add("goods_receipts", po_id=po_id, line="001", quantity=-2)
    case.invoice("a", BOLTS)
    case.invoice("service", BOLTS, po_ids=(case.order(BOLTS, received=None, receipt_required=False),))
    yield
    case.expect(a="awaiting_receipt", service="match")
    assert figures(case.hold("a", "awaiting_receipt")) == ("8", "10", 2)
    case.books.add("goods_receipts", po_id=po_id, line="1", quantity=2)
    yield
    case.expect(a="match")


@scenario
def test_a_credit_note_takes_its_invoices_order_and_gives_back_goods(case):
    case.listing["po_required"] = True
    po_id = case.order(BOLTS)
    case.invoice("a", BOLTS, invoice_id="A-1")
    case.invoice("credit", bolts(-4), cited_invoice_id="A1", po_ids=(), day=1)
    case.invoice("again", bolts(4), day=2)
    case.invoice("more", bolts(1), day=3)
    yield
    case.expect(a="match", credit="match", again="match", more="po_overbilled")
    assert case.row("credit")["po_id"] == po_id


@scenario
def test_a_price_credit_returns_no_quantity(case):
    po_id = case.order(BOLTS)
    case.invoice("a", BOLTS, invoice_id="A-1")
    case.invoice("credit", bolts(-10, "0.25"), cited_invoice_id="A-1", day=1)
    yield
    (balance,) = case.report.balances(po_id)
    assert (case.row("credit")["status"], balance["billed_quantity"], balance["billed_minor"]) == ("match", 10, 1750)


@scenario
def test_a_credit_gives_back_only_when_cleared_and_only_what_was_used(case):
    case.order(BOLTS)
    case.invoice("a", BOLTS)
    case.invoice("held_credit", bolts(-5), wrong_buyer="Others", day=1)
    case.invoice("dear", bolts(5, 3), invoice_id="DEAR", day=2)
    case.invoice("credit_of_dear", bolts(-5, 3), cited_invoice_id="DEAR", day=3)
    case.invoice("b", bolts(5), day=4)
    case.order(net_amount=100, billing="partial")
    case.invoice("early_credit", line("Work", -1, 50))
    case.invoice("c", line("Work", 1, 120), day=1)
    yield
    case.expect(credit_of_dear="match", b="po_overbilled", early_credit="match", c="po_overbilled")


@scenario
def test_a_returned_deposit_is_a_negative_line(case):
    for name, deposit in {
        "agreed": (-5, 3),
        "negative_price": (5, -3),
        "short": (-5, "2.9"),
        "charged": (5, 3),
    }.items():
        case.order(BOLTS, line("Crate deposit", 5, -3), received=[10, 0])
        case.invoice(name, BOLTS, line("Crate deposit", *deposit))
    yield
    case.expect(agreed="match", negative_price="match", short="price_mismatch", charged="price_mismatch")


@scenario
def test_a_posted_bill_uses_balance_once(case):
    with_document = case.order(BOLTS)
    case.posted("P-1", "14.40", po_id=with_document)
    case.invoice("posted", bolts(6), invoice_id="P-1", day=9)
    case.invoice("rest", bolts(4))
    case.invoice("too_much", bolts(1), day=1)
    without = case.order(gross_amount=100, billing="partial")
    case.posted("P-2", 60, po_id=without), case.posted("P-2", 60, po_id=without)
    case.invoice("fits", gross=40)
    case.invoice("does_not", gross=1, day=1)
    case.posted("P-3", 36, po_id=case.order(BOLTS, NUTS))
    case.invoice("billed_already", NUTS)
    yield
    expected = {"rest": "match", "too_much": "po_overbilled", "fits": "match", "does_not": "po_overbilled"}
    case.expect(posted="already_posted", billed_already="po_overbilled", **expected)
    case.reject("posted")
    yield
    case.expect(**expected)


@scenario
def test_bad_rows_hold_only_the_invoices_that_depend_on_them(case):
    case.invoice("bad_order", BOLTS, po_ids=(case.order(BOLTS, problem="purchase_orders.csv, row 9: no price"),))
    po_id = case.order(BOLTS, NUTS)
    case.books.add("goods_receipts", po_id=po_id, line="2", problem="goods_receipts.csv, row 4: 'two' is no number")
    case.invoice("bad_receipt", NUTS)
    case.invoice("other_line", BOLTS)
    yield
    case.expect(bad_order="needs_review", bad_receipt="needs_review", other_line="match")
    assert "row 4" in case.hold("bad_receipt", "needs_review")["detail"]


@scenario
def test_what_the_erp_shows_as_billed_is_not_accrued(case):
    billed, waiting = case.order(line("Oil", 3, 7), is_billed=True, is_closed=True), case.order(line("Oil", 3, 7))
    yield
    assert [case.report.balances(each)[0]["received_not_invoiced_minor"] for each in (billed, waiting)] == [0, 2100]


@scenario
def test_a_supplier_that_needs_no_order_may_print_another_kind_of_number(case):
    case.order(line("Oil", 3, 7), supplier_id="Another")
    for gross, printed in enumerate(("WEB-5521", "PO-99", "5521"), 1):
        case.invoice(printed, gross=gross, po_ids=[printed])
    yield
    case.expect(**{"WEB-5521": "no_po_required", "PO-99": "missing_po", "5521": "missing_po"})

"""What people said once, and what a supplier usually does."""

from dataclasses import replace
from decimal import Decimal

import pytest

from invoice_assets.model.settings import Settings
from invoice_assets.values.units import conversion
from tests.matching.books import line
from tests.matching.scenarios import Scenarios, scenario

if_ordered = Scenarios(settings=Settings(company={"po_required": "if_ordered"}))


def pair(description, order_description, po_id, **more):
    said = {"number": 1, "is_forgotten": False, "line": 1, "po_id": po_id, "po_line": "1"}
    return said | {"description": description, "order_description": order_description} | more


def bill(case, name, gross, day, **more):
    case.invoice(name, gross=gross, day=day, arrival=day + 1, **more)


@scenario
def test_a_pair_holds_for_the_item_on_later_orders_of_that_supplier_alone(case):
    first = case.order(line("Ear plugs", 400, "0.10"))
    case.invoice("taught", line("EP-CARTON", 2, 20))
    case.decide("taught", pairs=[pair("EP-CARTON", "Ear plugs", first, factor=200.0)])
    later = case.order(line("Gloves", 5, 3), line("Ear plugs", 600, "0.10"))
    case.invoice("next", line("ep carton", 3, 20), day=30)
    case.order(line("Ear plugs", 600, "0.10"))
    case.invoice("dear", line("EP-CARTON", 3, 22), day=60)
    case.order(line("Ear plugs", 600, "0.10"))
    case.invoice("more", line("EP-CARTON", 4, 20), day=90)
    case.order(line("EP-CARTON", 5, 20))
    case.invoice("by_carton", line("EP-CARTON", 5, 20), day=120)
    other = case.books.supplier(f"X{case.number}", f"Other {case.number} Ltd")
    case.order(line("Ear plugs", 600, "0.10"), supplier_id=other["supplier_id"])
    case.invoice("stranger", line("EP-CARTON", 3, 20), supplier_name=other["name"], supplier_tax_id=None)
    yield
    case.expect(taught="match", next="match", dear="price_mismatch", more="po_overbilled", by_carton="match")
    case.expect(stranger="line_not_on_po")
    assert [row["billed_quantity"] for row in case.report.balances(later)] == [0, 600]
    assert case.of("invoice_lines", "next")[0]["quantity"] == 3 and not case.row("next")["is_touched"]
    case.decide("taught", pairs=[pair("EP-CARTON", "Ear plugs", first, factor=200.0, is_forgotten=True)])
    yield
    case.expect(taught="match", next="line_not_on_po")


@scenario
def test_pieces_are_billed_against_boxes_ordered(case):
    po_id = case.order(line("Pens", 5, 18))
    case.invoice("a", line("Pens", 60, "1.50"))
    case.decide("a", pairs=[pair("Pens", "Pens", po_id, factor=1 / 12)])
    yield
    case.expect(a="match")


@scenario
def test_standard_units_convert_by_themselves(case):
    def bill_in(name, day, ordered, order_unit, billed, unit):
        po_id = case.order(ordered)
        case.rows("purchase_orders", po_id=po_id)[0]["unit"] = order_unit
        case.invoice(name, replace(billed, unit=unit), day=day)

    bill_in("tonnes", 0, line("Sand", 2500, "0.04"), "kg", line("Sand", "2.5", 40), "TNE")
    bill_in("dozens", 20, line("Eggs", 3, 6), "Doz.", line("Eggs", 36, "0.50"), None)
    bill_in("packs", 40, line("Masks", 100, 2), None, line("Masks", 4, 50), "Pack of 25")
    bill_in("as_ordered", 60, line("Masks", 4, 52), None, line("Masks", 4, 52), "Pack of 25")
    bill_in("kilos_at_the_tonnes_price", 80, line("Salt", 3, 90), "t", line("Salt", 3, 90), "kg")
    bill_in("pack_at_25_times", 100, line("Masks (25)", 100, 3), None, line("Masks (25)", 4, 75), "Pack of 25")
    yield
    case.expect(tonnes="match", dozens="match", packs="match", as_ordered="match")
    case.expect(kilos_at_the_tonnes_price="price_mismatch", pack_at_25_times="price_mismatch")


@pytest.mark.parametrize(
    ("billed", "ordered", "factor"),
    [
        ("hl", "Litres", 100),
        ("g", "KGM", "0.001"),
        ("box/6", "dozen", "0.5"),
        ("box of 6", "box", None),
        ("kg", "l", None),
        ("ton", "kg", None),
    ],
)
def test_only_units_of_one_measure_convert(billed, ordered, factor):
    assert conversion(billed, ordered) == (factor and Decimal(factor))


@scenario
def test_bills_far_above_the_register_are_held_until_one_is_released(case):
    for month in range(4):
        case.posted(f"R{month}", 900 + month)
    bill(case, "double", 1900, 0)
    bill(case, "huge", 9100, 30)
    bill(case, "again", 9500, 65)
    bill(case, "dollars", 9700, 100, currency="USD")
    case.order(gross_amount=20000)
    bill(case, "ordered", 20000, 140)
    yield
    case.expect(double="no_po_required", huge="unusual_amount", again="unusual_amount")
    case.expect(dollars="no_po_required", ordered="match")
    assert "10 times the EUR 903.00" in case.hold("huge", "unusual_amount")["detail"]
    case.release("huge")
    yield
    case.expect(huge="released", again="no_po_required")
    case.decide("huge", hold_reason="Disputed after all")
    yield
    case.expect(huge="on_hold", again="unusual_amount")


@scenario
def test_a_second_bill_ten_times_the_first_is_held(case):
    bill(case, "first", 2100, 0)
    bill(case, "second", 21500, 31)
    yield
    case.expect(first="no_po_required", second="unusual_amount")
    case.decide("second", hold_reason="Disputed")
    bill(case, "third", 21900, 64)
    yield
    case.expect(first="no_po_required", third="unusual_amount")


@scenario
def test_a_small_bill_is_never_unusual(case):
    case.posted("R1", 12)
    bill(case, "a", 240, 0)
    yield
    case.expect(a="no_po_required")


@scenario
def test_a_hold_stands_until_it_is_released_and_a_later_one_stands_again(case):
    bill(case, "a", 50, 0)
    case.decide("a", hold_reason="Decision 1: damaged")
    yield
    case.expect(a="on_hold")
    case.release("a")
    yield
    case.expect(a="released")
    case.decide("a", hold_reason="Decision 3: damaged")
    yield
    case.expect(a="on_hold")


@scenario
def test_an_exemption_covers_the_supplier_but_not_an_order_that_is_given(case):
    case.listing["po_required"] = True
    bill(case, "a", 50, 0)
    bill(case, "b", 70, 30)
    bill(case, "cites", 90, 60, po_ids=("PO-0",))
    yield
    case.expect(a="missing_po", b="missing_po")
    case.decide("a", exempts_supplier=True)
    yield
    case.expect(a="no_po_required", b="no_po_required", cites="missing_po")
    case.decide("a", exempts_supplier=False)
    yield
    case.expect(a="no_po_required", b="missing_po")


@if_ordered
def test_an_order_is_needed_once_the_supplier_has_had_one_unless_its_row_says(case):
    case.listing["po_required"] = None
    bill(case, "a", 50, 0)
    yield
    case.expect(a="no_po_required")
    case.posted("OLD", 60, po_id="PO-GONE")
    yield
    case.expect(a="missing_po")
    case.listing["po_required"] = False
    yield
    case.expect(a="no_po_required")


@if_ordered
def test_an_order_in_the_export_makes_one_needed(case):
    case.listing["po_required"] = None
    bill(case, "a", 50, 0)
    case.order(gross_amount=10)
    yield
    case.expect(a="missing_po")

from datetime import date

from invoice_assets.model.record_tables import DISPUTED
from tests.matching.books import line
from tests.matching.scenarios import scenario

CLEAR, DUPLICATE, POSSIBLE = "no_po_required", "duplicate_invoice", "possible_duplicate"
OIL = line("Cutting oil", 4, 25)
REFUND = line("Cutting oil", -4, 25)


@scenario
def test_twins_are_all_held_until_the_copies_are_rejected(case):
    case.invoice("z_first", OIL, invoice_id="INV-0042")
    case.invoice("soft_hyphen", OIL, invoice_id="inv\u00ad42", arrival=2)
    case.invoice("revised", gross=99, invoice_id="INV 042", arrival=2, day=200)
    yield
    case.expect(z_first=DUPLICATE, soft_hyphen=DUPLICATE, revised=DUPLICATE)
    originals = [case.row(name)["duplicate_of"] for name in ("z_first", "soft_hyphen", "revised")]
    assert originals == [None, case.id("z_first"), case.id("z_first")]
    assert case.of("invoices", "z_first") and not case.of("invoices", "revised")
    assert not case.of("invoice_lines", "soft_hyphen")
    case.reject("soft_hyphen", at_arrival=2)
    case.reject("revised", at_arrival=2)
    yield
    case.expect(z_first=CLEAR, soft_hyphen="rejected")
    assert not case.hold("revised", DUPLICATE)["is_open"]


@scenario
def test_rejecting_the_original_makes_the_next_one_the_original(case):
    case.invoice("a", OIL, invoice_id="2026-007")
    case.invoice("b", OIL, invoice_id="2026007")
    yield
    case.expect(a=DUPLICATE, b=DUPLICATE)
    case.reject("a")
    yield
    case.expect(a="rejected", b=CLEAR)


@scenario
def test_not_a_duplicate_works_from_either_side_but_never_for_equal_bytes(case):
    case.invoice("a", gross=1, invoice_id="7")
    case.invoice("b", gross=2, invoice_id="7")
    case.invoice("c", gross=3, sha256="c" * 64)
    case.invoice("d", gross=3, sha256="c" * 64)
    yield
    for name in "ad":
        case.decide(name, distinct_from=[case.hold(name, DUPLICATE)["other_key"]])
    case.decide("d", corrections={"invoice_id": "Something else"})
    yield
    case.expect(a=CLEAR, b=CLEAR, c=DUPLICATE, d=DUPLICATE)


@scenario
def test_a_number_may_come_round_again_only_after_300_days_with_another_amount(case):
    for name, number, gross, day in [
        *(("a", "1", 10, 0), ("restarted", "1", 11, 301)),
        *(("b", "2", 20, 0), ("too_soon", "2", 21, 300)),
        *(("c", "3", 30, 0), ("across_year_end", "3", 30, 700)),
    ]:
        case.invoice(name, gross=gross, invoice_id=number, day=day)
    case.invoice("d", gross=40, invoice_id="4")
    case.invoice("undated", gross=41, invoice_id="4", invoice_date=None)
    yield
    case.expect(a=CLEAR, restarted=CLEAR, too_soon=DUPLICATE, across_year_end=DUPLICATE, undated=DUPLICATE)


@scenario
def test_credit_notes_are_checked_against_credit_notes_only(case):
    case.invoice("invoice", OIL, invoice_id="55")
    case.invoice("credit", REFUND, invoice_id="55")
    case.invoice("first", gross=-5, invoice_id="CN-1")
    case.invoice("again", gross=-5, invoice_id="CN1")
    yield
    case.expect(invoice=CLEAR, credit=CLEAR, first=DUPLICATE, again=DUPLICATE)


@scenario
def test_placeholders_are_not_numbers(case):
    case.invoice("a", gross=10, invoice_id="NA")
    case.invoice("b", gross=11, invoice_id="N/A")
    case.posted("N/A", 12, invoice_date=date(2026, 3, 10))
    case.invoice("same_day", gross=12)
    case.invoice("other_day", gross=12, day=3)
    yield
    assert {hold["hold"] for name in "ab" for hold in case.holds(name)} == {"extraction_error"}
    case.expect(same_day=POSSIBLE, other_day=CLEAR)


@scenario
def test_a_changed_number_with_the_same_total_holds_the_later_one(case):
    changes = [
        "INV-48213-A",
        "INV-48213/1",
        "INV-48213 COPY",
        "48213",
        "INV-48231",
        "INV-4813",
        "INV-482I3",
        "INV-78213",
    ]
    for index, number in enumerate(changes):
        case.invoice(f"{index}a", gross=index + 1, invoice_id=f"INV-{index + 1}48213")
        changed = number.replace("INV-", f"INV-{index + 1}") if "INV" in number else f"{index + 1}{number}"
        case.invoice(f"{index}b", gross=index + 1, invoice_id=changed, arrival=2)
    yield
    case.expect(**{f"{index}{side}": status for index in range(8) for side, status in (("a", CLEAR), ("b", POSSIBLE))})
    assert case.hold("0b", POSSIBLE)["other_document_id"] == case.id("0a")
    assert case.row("0b")["duplicate_of"] is None


@scenario
def test_a_new_number_for_the_same_lines_delivery_or_period_is_held(case):
    wax = line("Wax", 1, 7)
    case.invoice("a", OIL, wax)
    case.invoice("same_lines", wax, OIL, day=17)
    case.invoice("b", gross=1, delivery_ids=("DN-5",))
    case.invoice("same_delivery", gross=1, delivery_ids=("DN 005",), day=40)
    case.invoice("c", gross=2, billing_period="March 2026")
    case.invoice("same_period", gross=2, billing_period="march 2026", day=31)
    yield
    case.expect(a=CLEAR, b=CLEAR, c=CLEAR, same_lines=POSSIBLE, same_delivery=POSSIBLE, same_period=POSSIBLE)


@scenario
def test_consecutive_invoices_of_one_day_and_amount_are_held_unless_told_apart(case):
    for index, number in enumerate(("INV-10098", "INV-10099", "INV-10100")):
        case.keyed(f"keyed{index}", number, 5, invoice_date=date(2026, 3, 10))
        case.invoice(f"meter{index}", OIL, site_ids=(f"Meter {index}",))
        case.invoice(f"period{index}", line("Rent", 1, 9), billing_period=f"Week {index}")
        case.invoice(f"unit{index}", line(f"Rent of unit {index}", 1, 8), billing_period="March")
    yield
    case.expect(**{f"{kind}{index}": CLEAR for kind in ("meter", "period", "unit") for index in range(3)})
    case.expect(keyed0=CLEAR, keyed1=POSSIBLE, keyed2=POSSIBLE)


@scenario
def test_the_same_lines_for_another_order_are_another_bill(case):
    for name in "ab":
        case.order(OIL)
        case.invoice(name, OIL)
    yield
    case.expect(a="match", b="match")


@scenario
def test_regular_bills_clear_and_a_second_one_in_a_period_does_not(case):
    rent, cleaning, licence = line("Rent", 1, 900), line("Cleaning", 1, 80), line("Licence", 1, 30)
    for name, month, day in (("jan", 1, 2), ("feb", 2, 1), ("mar", 3, 3), ("may", 5, 1)):
        case.invoice(name, rent, invoice_date=date(2026, month, day))
    for week in range(4):
        case.invoice(f"week{week}", cleaning, day=7 * week)
    for name, month, day in (("first", 1, 1), ("second", 2, 1), ("extra", 2, 15), ("third", 3, 1)):
        case.invoice(name, licence, invoice_date=date(2026, month, day))
    yield
    case.expect(**dict.fromkeys(("jan", "feb", "mar", "may", "week1", "week2", "week3", "first", "second"), CLEAR))
    case.expect(extra=POSSIBLE, third=CLEAR)


@scenario
def test_a_reissue_clears_only_once_after_a_full_credit(case):
    case.invoice("a", OIL, invoice_id="A-1")
    case.invoice("reissue", OIL, day=2)
    case.invoice("part", line("Cutting oil", -1, 25), cited_invoice_id="A-1", day=1)
    yield
    case.expect(reissue=POSSIBLE)
    case.invoice("rest", line("Cutting oil", -3, 25), cited_invoice_id="a1", arrival=2)
    case.invoice("once_more", OIL, day=3, arrival=2)
    yield
    case.expect(a=CLEAR, rest=CLEAR, reissue=CLEAR, once_more=POSSIBLE)


@scenario
def test_a_credit_that_cites_nothing_makes_room_for_one_reissue(case):
    case.invoice("a", OIL)
    case.invoice("credit", REFUND, day=1)
    case.invoice("reissue", OIL, day=2)
    yield
    case.expect(a=CLEAR, credit=CLEAR, reissue=CLEAR)
    case.invoice("once_more", OIL, day=3, arrival=2)
    yield
    case.expect(reissue=CLEAR, once_more=POSSIBLE)


@scenario
def test_equal_deliveries_clear_when_the_order_and_receipts_cover_both(case):
    po_id = case.order(line("Cutting oil", 8, 25), received=[4])
    case.invoice("a", OIL)
    case.invoice("b", OIL, day=2)
    yield
    case.expect(a="match", b=POSSIBLE)
    case.books.add("goods_receipts", po_id=po_id, line="1", quantity=4)
    yield
    case.expect(a="match", b="match")


@scenario
def test_room_on_a_blanket_order_excuses_instalments_but_not_a_suffix(case):
    case.order(net_amount=1000, billing="partial")
    case.invoice("a", OIL, invoice_id="B-500")
    case.invoice("instalment", OIL, day=2)
    case.invoice("suffix", OIL, invoice_id="B-500-A", day=3)
    yield
    case.expect(a="match", instalment="match", suffix=POSSIBLE)


@scenario
def test_a_suffix_is_seen_though_the_original_lacks_its_prefix(case):
    case.order(net_amount=1000, billing="partial")
    case.invoice("a", OIL, invoice_id="04322")
    case.invoice("suffix", OIL, invoice_id="INV-04322-A", arrival=2)
    yield
    case.expect(a="match", suffix=POSSIBLE)


@scenario
def test_two_records_of_one_company_share_duplicates_and_orders(case):
    case.books.supplier("BRANCH", "Northern Depot", tax_id=case.tax_id)
    case.invoice("a", gross=1, invoice_id="1")
    case.invoice("b", gross=1, invoice_id="1", supplier_name="Northern Depot")
    case.order(OIL, supplier_id="BRANCH")
    case.invoice("on_its_order", OIL)
    yield
    case.expect(a=DUPLICATE, b=DUPLICATE, on_its_order="match")
    assert case.row("b")["supplier_id"] == "BRANCH"


@scenario
def test_the_same_number_and_total_from_another_supplier_depends_on_who_that_is(case):
    case.listing["ibans"] = ["GB44TEST0004"]
    others = {
        "unrelated": {"tax_id": "GB555666777"},
        "no_tax_id": {},
        "same_account": {"tax_id": "GB555666778", "ibans": ["GB44TEST0004"]},
    }
    case.invoice("a", gross=77, invoice_id="9001")
    for name, listed in others.items():
        case.books.supplier(name, f"{name} Ltd", po_required=False, **listed)
        case.keyed(name, "9001", 77, supplier_id=name, arrival=2)
    case.posted("9002", 78, supplier_id="OLD-NUMBER")
    case.invoice("renumbered", gross=78, invoice_id="9002")
    yield
    case.expect(a=CLEAR, unrelated=CLEAR, no_tax_id=CLEAR, same_account=POSSIBLE, renumbered=POSSIBLE)


@scenario
def test_a_supplier_entered_twice_without_a_tax_id_is_told_by_its_name_or_lines(case):
    names = {"a": "Carter", "twice": "Carter Haulage", "b": "Dealer A", "c": "Dealer B", "d": "Eaves", "e": "Roofers"}
    for name, listed in names.items():
        case.books.supplier(listed, listed, po_required=False)
        lines, total = ([OIL], 120) if name in "de" else ([], 5)
        case.invoice(name, *lines, gross=total, invoice_id="1", supplier_name=listed, supplier_tax_id=None)
    yield
    case.expect(a=CLEAR, twice=POSSIBLE, b=CLEAR, c=CLEAR, d=CLEAR, e=POSSIBLE)


@scenario
def test_an_invoice_sent_again_after_rejection_is_held(case):
    case.invoice("a", OIL, invoice_id="R-1")
    case.reject("a")
    case.invoice("again", OIL, invoice_id="R-1", arrival=2)
    yield
    case.expect(a="rejected", again=POSSIBLE)


@scenario
def test_rejecting_a_disputed_invoice_frees_nothing_and_holds_nothing_that_was_free(case):
    for day, name in enumerate(("earlier_alike", "earlier_twin", "disputed", "later_alike")):
        case.invoice(name, OIL, day=day, **{"invoice_id": "D-1"} if day in (1, 2) else {})
    case.reject("disputed", at_arrival=DISPUTED)
    yield
    against = {
        name: case.id("disputed") in [hold["other_document_id"] for hold in case.holds(name, POSSIBLE)]
        for name in ("earlier_alike", "earlier_twin", "later_alike")
    }
    assert against == {"earlier_alike": False, "earlier_twin": True, "later_alike": True}


@scenario
def test_the_register_is_matched_by_the_key_of_duplicates(case):
    case.books.supplier("100234", "Padded Ltd", po_required=False)
    case.posted("INV-001", 10)
    case.posted("INV-2", 20, supplier_id=case.name.upper())
    case.posted("INV-3", 30, supplier_id="0000100234")
    case.posted("INV-4", 40, invoice_date=date(2024, 1, 1))
    case.posted("INV-7005", 50)
    case.invoice("by_id", gross=10, invoice_id="inv1")
    case.invoice("by_name", gross=20, invoice_id="INV-2")
    case.keyed("padded", "INV-3", 30, supplier_id="100234")
    case.invoice("restarted", gross=41, invoice_id="INV-4")
    case.invoice("suffix", gross=50, invoice_id="INV-7005A")
    yield
    case.expect(**dict.fromkeys(("by_id", "by_name", "padded"), "already_posted"), restarted=CLEAR, suffix=POSSIBLE)
    case.decide("by_id", distinct_from=[case.hold("by_id", "already_posted")["other_key"]])
    case.release("by_name")
    yield
    case.expect(by_id=CLEAR, by_name="already_posted")


@scenario
def test_a_register_that_names_suppliers_tells_namesakes_apart_if_it_can(case):
    case.books.supplier("NAMESAKE-UK", "Namesake Ltd", tax_id="GB121212121", po_required=False)
    case.books.supplier("NAMESAKE-US", "Namesake Inc", tax_id="34-3434343", po_required=False)
    for number, (name, total) in enumerate({"Namesake Inc.": 61, "Namesake": 62}.items()):
        case.posted(f"N-{number}", total, supplier_id=name)
        for country in ("UK", "US"):
            case.keyed(f"{country}{number}", f"N-{number}", total, supplier_id=f"NAMESAKE-{country}")
    yield
    case.expect(UK0=CLEAR, US0="already_posted", UK1="already_posted", US1="already_posted")


@scenario
def test_a_run_of_numbers_at_one_price_has_no_slips(case):
    for index in range(25):
        case.invoice(f"n{index}", gross=15, invoice_id=f"INV-{1200 + index}", day=index)
    yield
    case.expect(**{f"n{index}": CLEAR for index in range(25)})


@scenario
def test_a_bad_row_of_the_register_holds_what_it_could_be(case):
    case.posted(None, 1010, problem="posted_invoices.csv, row 2: no number", invoice_date=date(2020, 1, 1))
    case.posted("ONLY-THIS", None, supplier_id=None, problem="posted_invoices.csv, row 3: no supplier")
    case.invoice("same_total", gross=1010)
    case.invoice("same_number", gross=11, invoice_id="only this")
    case.invoice("neither", gross=12)
    yield
    case.expect(same_total="needs_review", same_number="needs_review", neither=CLEAR)


@scenario
def test_copies_are_found_among_many_bills_of_one_total(case):
    for index in range(40):
        case.invoice(f"copy{index}", gross=1, invoice_id="MANY", day=-index, arrival=1 + index)
        case.invoice(f"site{index}", line(f"Site {index}", 1, 50), day=index)
    case.invoice("late", line("Site 0", 1, 50), day=45)
    yield
    assert {case.row(f"copy{index}")["duplicate_of"] for index in range(1, 40)} == {case.id("copy0")}
    assert len(case.holds("copy20")) == 1
    case.expect(late=POSSIBLE, **{f"site{index}": CLEAR for index in range(40)})


@scenario
def test_the_register_holds_by_total_and_date_whatever_its_number(case):
    case.posted("March hire, see e-mail", 41, invoice_date=date(2026, 3, 10))
    case.invoice("same_day", gross=41)
    case.invoice("next_week", gross=41, day=7)
    case.posted("H-5001", 120, invoice_date=date(2026, 3, 10))
    case.invoice("posted", OIL, invoice_id="H-5001")
    case.invoice("other_goods", line("Grease", 2, 50))
    yield
    case.expect(same_day=POSSIBLE, next_week=CLEAR, posted="already_posted", other_goods=CLEAR)


@scenario
def test_a_page_and_its_xml_are_one_bill_however_they_word_it(case):
    march = {"period_start": date(2026, 3, 1), "period_end": date(2026, 3, 31)}
    case.invoice("a_page", OIL, billing_period="March 2026", delivery_ids=["DN 0071"], **march)
    xml = {"first_page": 0, "last_page": 0, "site_ids": ["4000001000005"], "delivery_ids": ["71"]}
    case.invoice("b_xml", line("Oil, cutting", 4, 25), billing_period="2026-03-01 to 2026-03-31", **march, **xml)
    case.invoice("c_april", OIL, period_start=date(2026, 3, 31), period_end=date(2026, 4, 30))
    yield
    case.expect(a_page=CLEAR, b_xml=POSSIBLE, c_april=CLEAR)


@scenario
def test_a_posted_bill_stays_its_suppliers_when_the_id_is_reused(case):
    case.posted("R-900", 77, supplier_id="Reused", supplier_name=case.name, supplier_tax_id=case.tax_id)
    case.books.supplier("Reused", "Newcomer Trading Ltd", tax_id="GB555000111", po_required=False)
    case.invoice("resent", gross=77, invoice_id="R-900")
    case.invoice("theirs", gross=5, invoice_id="R-900", supplier_name="Newcomer Trading Ltd", supplier_tax_id=None)
    yield
    case.expect(resent="already_posted", theirs=CLEAR)

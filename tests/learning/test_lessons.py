from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from fixtures.typeset import typeset
from invoice_assets.model.document_tables import EXTRACTED_INVOICES
from invoice_assets.model.input_tables import PURCHASE_ORDERS, SUPPLIERS
from invoice_assets.model.pages import Reading
from tests.learning.office import Office, holds_of

HEAD = "^Corvane Tools Ltd\n4 Mill Road\nLeeds LS2 7HT, United Kingdom\nVAT No: GB 311 2200 45"
FACTS = "Invoice No  {number}\nDate  {day}"
TOTALS = "Subtotal  £{net}\nVAT 20%  £{tax}\nTotal  £{gross}"


def page(
    number="C1001",
    day="17 March 2026",
    items=2,
    *,
    head=HEAD,
    title="INVOICE",
    facts=FACTS,
    totals=TOTALS,
    foot="",
    headings="Description|Qty|Price|Amount",
    **options,
):
    prices = [Decimal("12.50") + 3 * index for index in range(items)]
    net = 2 * sum(prices)
    values = {"number": number, "day": day, "net": net, "tax": round(net / 5, 2), "gross": round(net * 6 / 5, 2)}
    values |= {"share": values["gross"] - 10}

    def block(text, at):
        pairs = (row.format(**values).partition("  ") for row in text.splitlines())
        return [f"{'':{at}}{caption:24}  {value:>12}" for caption, _, value in pairs]

    rows = [
        *head.splitlines(),
        "",
        f"{'':60}^{title}",
        "",
        *block(facts, 55),
        "",
        "Bill to:",
        "Larkfield Instruments Ltd",
        "2 Meridian Park",
        "",
    ]
    rows += ["{:50}{:>10}{:>16}{:>17}".format(*headings.split("|"))]
    rows += [
        f"{'Steel bracket type ' + 'ABCDEFGHJKLMNPQRSTUVWXYZ'[index]:50}{2:>10}{price:>16}{2 * price:>17}"
        for index, price in enumerate(prices)
    ]
    return Reading((typeset("\n".join([*rows, "", *block(totals, 55), "", "", foot]), **options),))


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


def taught(office, first, later, **values):
    office.receive("first", first)
    office.correct("first", **values)
    office.receive("later", later)
    return office.run()["later"]


TWO_NUMBERS = "Invoice No  {other}\nJob  {{number}}\nDate  {{day}}".format


def test_a_number_is_read_under_the_caption_that_was_corrected_and_says_so(office):
    first, later = (
        page("J20417", facts=TWO_NUMBERS(other="77120")),
        page("J20533", items=9, facts=TWO_NUMBERS(other="77120")),
    )
    invoice = taught(office, first, later, invoice_id="J20417")
    assert (office.first["later"].invoice_id, invoice.invoice_id, holds_of(invoice)) == ("77120", "J20533", [])
    assert invoice.evidence["invoice_id"].reason == "Read after “Job”, as corrected on first"
    office.examples.clear()
    assert office.run()["later"].invoice_id == "77120"


def test_it_applies_to_that_supplier_alone_and_only_its_invoices_are_read_again(office):
    facts = TWO_NUMBERS(other="77120")
    office.receive(
        "stranger", page("J20600", facts=facts, head=HEAD.replace("Corvane", "Aldous").replace("311", "422"))
    )
    taught(office, page("J20417", facts=facts), page("J20533", facts=facts), invoice_id="J20417")
    assert (office["stranger"].invoice_id, office.read_count, office.run().read_count) == ("77120", 2, 0)


@pytest.mark.parametrize(
    ("facts", "options"),
    [
        ("Invoice No  77120\nJob  Phase two\nDate  {day}", {}),
        (TWO_NUMBERS(other="77120"), {"source": "ocr", "alternatives": {"J20533": ["J20583"]}}),
    ],
    ids=["another shape", "an unclear scan"],
)
def test_the_same_mistake_is_held_where_the_lesson_cannot_be_trusted(office, facts, options):
    first = page("J20417", facts=TWO_NUMBERS(other="77120"))
    invoice = taught(office, first, page("J20533", facts=facts, **options), invoice_id="J20417")
    assert [doubt.field for doubt in invoice.doubts] == ["invoice_id"]


def test_a_new_caption_beside_the_learnt_one_is_held_and_not_overruled(office):
    first = page("J20417", facts="Customer  77120\nOur ref  {number}\nDate  {day}")
    later = page("J20533", facts="Invoice number  88001\nOur ref  {number}\nDate  {day}")
    invoice = taught(office, first, later, invoice_id="J20417")
    assert invoice.invoice_id == "88001" and "J20533" in invoice.doubts[0].reason


def test_a_language_without_labels_is_read_after_one_correction(office):
    foreign = {
        "title": "INVOYSI", "headings": "Incazelo|Inani|Intengo|Isamba", "source": "ocr",
        "facts": "Ikhasimende  4410923\nInombolo  {number}\nUsuku  {day}",
        "totals": "Ngaphambi kwentela  £{net}\nIntela 20%  £{tax}\nKonke  £{gross}",
    }  # fmt: skip
    first, later = page("7731002", "17.03.2026", **foreign), page("7731950", "21.04.2026", 20, **foreign)
    said = {"invoice_id": "7731002", "invoice_date": "2026-03-17", "gross": "67.20", "document_type": "invoice"}
    invoice = taught(office, first, later, **said)
    assert (invoice.invoice_id, invoice.invoice_date, invoice.gross) == (
        "7731950",
        date(2026, 4, 21),
        Decimal("1968.00"),
    )
    assert holds_of(invoice) == []
    office.receive("other title", page("7731951", "22.04.2026", **foreign | {"title": "ISIKWELETU"}))
    assert holds_of(office.run()["other title"])


def test_a_series_that_is_printed_apart_is_joined(office):
    facts = "Depot  {}\nInvoice No  {{number}}\nDate  {{day}}".format
    invoice = taught(
        office, page("000412", facts=facts("LS2")), page("000519", facts=facts("LS4")), invoice_id="LS2/000412"
    )
    assert invoice.invoice_id == "LS4/000519"


def test_the_order_of_day_and_month_holds_for_the_due_date_too(office):
    facts = (FACTS + "\nDue date  {}").replace("{number}", "C1").replace("{day}", "{}").format
    first, later = page(facts=facts("02/03/2026", "04/03/2026")), page(facts=facts("05/06/2026", "07/06/2026"))
    invoice = taught(office, first, later, invoice_date="2026-02-03")
    assert (invoice.invoice_date, invoice.due_date) == (date(2026, 5, 6), date(2026, 7, 6))


def test_a_total_under_an_odd_caption_follows_the_table_and_must_add_up(office):
    totals = TOTALS + "\nLandlord's part  £10.00\nYour part  £{share}"
    invoice = taught(office, page(totals=totals), page("C1002", items=14, totals=totals), gross="57.20", discount="10")
    assert (invoice.gross, invoice.discount, holds_of(invoice)) == (Decimal("1065.20"), 10, [])
    office.receive("wrong", page("C1003", totals=totals.replace("£10.00", "£25.00")))
    assert holds_of(office.run()["wrong"])


def test_a_tax_that_is_not_printed_is_worked_out_at_the_same_rate_only(office):
    totals = "Subtotal  £{net}\nTotal  £{gross}"
    assert taught(office, page(totals=totals), page("C2", items=3, totals=totals), tax="11.20").tax == Decimal("18.60")
    office.receive("dearer", page("C3", totals="Subtotal  £{net}\nTotal  £70.00"))
    assert holds_of(office.run()["dearer"])


def test_an_order_number_that_is_not_ours_is_dropped_and_one_of_ours_is_not(office):
    facts = (FACTS + "\nYour order  ").__add__
    office.add(SUPPLIERS, supplier_id="S1", name="Corvane Tools Ltd")
    office.add(PURCHASE_ORDERS, po_id="W-70001", supplier_id="S1")
    for name, po_id in {"ours": "W-70001", "other shape": "PO-4410"}.items():
        office.receive(name, page(name, facts=facts(po_id)))
    assert taught(office, page(facts=facts("W-10457")), page("C2", facts=facts("W-10900")), po_ids=()).po_ids == ()
    assert (office["ours"].po_ids, office["other shape"].po_ids) == (("W-70001",), ("PO-4410",))


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("INVOICE", {"gross": "60.00", "due_date": "2026-09-01"}),
        ("INVOICE", {"document_type": "credit_note"}),
        ("PRO FORMA INVOICE", {"document_type": "invoice"}),
        ("INVOICE", {"payment_method": "card"}),
    ],
)
def test_an_exception_teaches_nothing(office, title, values):
    assert taught(office, page(title=title), page("C1002", title=title), **values) == office.first["later"]


def test_a_confirmed_sign_settles_the_next_unless_the_page_names_another_currency(office):
    bare = {"head": "^Corvane Tools Ltd", "totals": TOTALS.replace("£", "$")}
    invoice = taught(office, page(**bare), page("C1002", **bare), currency="NZD")
    office.receive("stated", page("C1003", **bare | {"totals": TOTALS.replace("£", "USD ")}))
    assert (invoice.currency, holds_of(invoice), office.run()["stated"].currency) == ("NZD", [], "USD")


def test_an_exported_invoice_stays_as_it_was_read_whatever_is_learnt_or_forgotten(office):
    facts = TWO_NUMBERS(other="77120")
    office.receive("before", page("J20001", facts=facts))
    office.run().export("before")
    taught(office, page("J20417", facts=facts), page("J20533", facts=facts), invoice_id="J20417")
    office.export("later")
    office.examples.clear()
    office.readings = office.readings[:0]
    assert [office.run()[name].invoice_id for name in ("before", "later")] == ["77120", "J20533"]


@pytest.mark.parametrize(
    ("foot", "is_found"),
    [
        ("Corvane Tools Limited, 4 Mill Road, Leeds", True),
        ("FastFix is a trading name of Corvane Tools Ltd.", True),
        ("Registered in England | GB 311 2200 45", True),
        ("Shipped with Corvane Tools Ltd, VAT GB 311 2200 45", False),
        ("Carrier:\nCorvane Tools Ltd", False),
        ("Haulier  Corvane Tools Ltd", False),
    ],
)
def test_a_listed_supplier_is_found_anywhere_on_the_page_but_not_by_a_mention(office, foot, is_found):
    office.add(SUPPLIERS, supplier_id="S1", name="Corvane Tools Ltd", tax_id="GB311220045")
    office.receive("a", page(head="^FastFix Direct\n9 Dock Street\nHull HU1 3DZ", foot=foot))
    invoice = office.run()["a"]
    assert (invoice.supplier_name.startswith("Corvane") and not invoice.doubts) == is_found


def test_an_open_order_of_that_supplier_is_found_without_a_caption(office):
    office.add(SUPPLIERS, supplier_id="S1", name="Corvane Tools Ltd")
    for po_id, supplier_id, is_closed in (
        ("LK-20931", "S1", False),
        ("LK-20555", "S1", True),
        ("LK-20777", "S2", False),
    ):
        office.add(PURCHASE_ORDERS, po_id=po_id, supplier_id=supplier_id, is_closed=is_closed)
    office.receive("a", page(foot="As agreed under LK 20931, after LK-20555 and LK-20777."))
    assert office.run()["a"].po_ids == ("LK-20931",)


def test_earlier_numbers_cast_doubt_only_where_the_page_has_one_like_them(office):
    office.add(SUPPLIERS, supplier_id="S1", name="Corvane Tools Ltd")
    office.post("S1", "J20101", "J20188", "J20240")
    office.receive("misread", page("J20417", facts=TWO_NUMBERS(other="77120")))
    office.receive("new series", page("2026-001"))
    assert "J20417" in office.run()["misread"].doubts[0].reason and not office["new series"].doubts


def test_an_exported_invoice_vouches_for_a_doubtful_reading_like_its_own(office):
    odd = {
        "facts": "Reference  {number}\nDate  {day}",
        "head": "^Corvane Tools Ltd",
        "totals": TOTALS.replace("£", "$"),
    }
    office.receive("first", page("4410", **odd))
    assert holds_of(office.receive("later", page("4466", **odd)))
    office.run().export("first", currency="CAD")
    assert (office.run()["later"].currency, holds_of(office["later"])) == ("CAD", [])


def test_what_was_taken_for_no_invoice_is_trusted_only_as_far_as_its_fields_are_vouched_for(office):
    statement = {"title": "STATEMENT", "facts": "Invoice number  {number}\nDate  {day}"}
    invoice = taught(office, page(**statement), page("C1002", **statement), document_type="invoice")
    office.receive("unclear", page("C1003", **statement, source="ocr", alternatives={"C1003": ["C1008"]}))
    assert (office.first["later"].document_type, invoice.document_type, holds_of(invoice)) == ("other", "invoice", [])
    assert "invoice_id" in [doubt.field for doubt in office.run()["unclear"].doubts]


def test_a_total_that_was_a_thousand_times_out_holds_the_next(office):
    assert holds_of(taught(office, page(), page("C1002"), gross="67200"))


def test_a_deduction_that_was_taught_and_is_hard_to_read_is_held_and_not_left_out(office):
    totals = TOTALS + "\nKept back  £5.00"
    assert taught(office, page(totals=totals), page("C1002", totals=totals), deductions="5").payable == Decimal("62.20")
    office.receive("unclear", page("C1003", totals=totals, source="ocr", alternatives={"£5.00": ["£6.00"]}))
    assert holds_of(office.run()["unclear"])


def test_a_date_and_a_number_are_read_over_the_end_of_a_line(office):
    facts = "Invoice No  77120\nJob  {}\n  {}\n\nIssued  {}\n  {}".format
    first = page(facts=facts("HR/957/", "15-20", "12 September", "2026"))
    later = page(facts=facts("HR/958/", "15-21", "3", "November 2026"))
    invoice = taught(office, first, later, invoice_id="HR/957/15-20", invoice_date="2026-09-12")
    assert (invoice.invoice_id, invoice.invoice_date, holds_of(invoice)) == ("HR/958/15-21", date(2026, 11, 3), [])


def test_the_start_of_a_number_that_now_runs_on_is_not_taken_for_all_of_it(office):
    facts = TWO_NUMBERS(other="77120")
    assert holds_of(taught(office, page("J20417", facts=facts), page("J20533/", facts=facts), invoice_id="J20417"))


def test_a_letter_of_the_series_that_ocr_takes_for_a_digit_is_put_right(office):
    first, later = (page(number, source="ocr") for number in ("S0-44170", "S0-44201"))
    office.receive("well read", page("SO-44300", source="ocr"))
    assert taught(office, first, later, invoice_id="SO-44170").invoice_id == "SO-44201"
    assert (office["well read"].invoice_id, holds_of(office["well read"])) == ("SO-44300", [])


def test_the_order_of_day_and_month_gives_way_to_a_page_that_shows_the_other(office):
    facts = "Invoice No  C1\nDate  {}\nDue date  {}".format
    first, later = page(facts=facts("02/03/2026", "04/03/2026")), page(facts=facts("05/06/2026", "25/06/2026"))
    assert taught(office, first, later, invoice_date="2026-02-03").invoice_date == date(2026, 6, 5)


def test_a_subtotal_that_is_not_printed_is_what_the_total_leaves(office):
    totals = "Subtotal  £{}\nVAT  £{}\nTotal  £{}".format
    first, later = (
        page(totals=totals("58.00", "9.33", "56.00")),
        page("C2", items=3, totals=totals("95.00", "15.50", "93.00")),
    )
    invoice = taught(office, first, later, subtotal="46.67", tax="9.33", gross="56.00")
    assert (invoice.subtotal, invoice.gross, holds_of(invoice)) == (Decimal("77.50"), 93, [])
    office.receive("dearer", page("C3", items=3, totals=totals("95.00", "15.50", "99.00")))
    assert holds_of(office.run()["dearer"])


def test_an_earlier_invoice_does_not_explain_away_a_tax_that_is_wrong(office):
    office.receive("first", page(foot="Points earned  11.20"))
    office.receive("later", page("C2", totals=TOTALS.replace("{tax}", "15.20"), foot="Points earned  11.20"))
    office.run().export("first")
    assert holds_of(office.run()["later"]) == holds_of(office.first["later"]) != []


def test_a_decimal_mark_that_was_taken_for_a_thousands_mark_is_learnt(office):
    first, later = (
        page(number, items=0, totals=f"Total  £{total}") for number, total in (("C1", "12,500"), ("C2", "4,250"))
    )
    office.receive("too fine", page("C3", items=0, totals="Total  £4,251"))
    office.receive("other mark", page("C4", items=0, totals="Subtotal  £1,000.00\nTotal  £1,000"))
    invoice = taught(office, first, later, gross="12.50")
    assert (office.first["later"].gross, invoice.gross, holds_of(invoice)) == (4250, Decimal("4.25"), [])
    assert holds_of(office["too fine"]) and holds_of(office["other mark"])


def test_the_columns_of_corrected_lines_are_learnt_but_not_a_value_that_the_page_lacks(office):
    first, later = page(), page("C2", items=9)
    lines = office.receive("first", first).lines
    office.receive("later", later)
    office.correct(
        "first", lines=tuple(replace(line, quantity=Decimal(4), unit_price=line.unit_price / 2) for line in lines)
    )
    assert office.run()["later"] == office.first["later"]
    office.correct(
        "first", lines=tuple(replace(line, quantity=line.unit_price, unit_price=line.quantity) for line in lines)
    )
    invoice = office.run()["later"]
    assert [(line.quantity, line.unit_price) for line in invoice.lines] == [
        (Decimal("12.5") + 3 * n, 2) for n in range(9)
    ]
    assert holds_of(invoice) == [] and invoice.evidence["lines.9"].reason.endswith("as corrected on first")


def test_a_sender_that_is_misread_in_a_new_way_is_known_by_its_layout_but_a_sister_is_not(office):
    facts, foot = TWO_NUMBERS(other="77120"), "Corvane Tools Ltd\nCorvane Hire Ltd\nBuilt to last"
    heads = ("^Corvane Tools Ltd", "^Built to last", "^Corvane Hire Ltd")
    first, later, sister = (page(f"J2041{n}", facts=facts, head=head, foot=foot) for n, head in enumerate(heads))
    office.receive("sister", sister)
    office.receive("later", later)
    office.rows[EXTRACTED_INVOICES][-1] |= {"supplier_name": "Built to last", "doubts": []}
    office.receive("first", first)
    office.correct("first", invoice_id="J20410")
    invoice = office.run()["later"]
    assert (invoice.supplier_name, invoice.invoice_id, holds_of(invoice)) == ("Corvane Tools Ltd", "J20411", [])
    assert office["sister"].supplier_name == "Corvane Hire Ltd" and holds_of(office["sister"])


@pytest.mark.parametrize(("facts", "is_learnt"), [("Due date  16 May 2026", True), ("Valid until  16 May 2026", False)])
def test_another_title_is_taken_for_an_invoice_only_on_a_page_that_asks_to_be_paid(office, facts, is_learnt):
    options = {"title": "STATEMENT", "facts": "Statement no  {number}\nDate  {day}\n" + facts}
    invoice = taught(office, page(**options), page("C1002", **options), document_type="invoice")
    assert (office.first["later"].document_type, invoice.document_type == "invoice") == ("other", is_learnt)


@pytest.mark.parametrize(("due", "is_held"), [("USD {}", False), ("£{}", True)])
def test_a_smaller_amount_due_is_passed_over_again_only_in_another_currency(office, due, is_held):
    first, later = (
        page(number, totals=f"{TOTALS}\nAmount due  {due.format(amount)}")
        for number, amount in (("C1", "41.17"), ("C2", "43.90"))
    )
    assert bool(holds_of(taught(office, first, later, gross="67.20"))) == is_held


@pytest.mark.parametrize("caption", ["Paid by card", "Settled up"])
def test_a_bill_that_was_paid_in_full_does_not_make_the_next_total_a_payment(office, caption):
    first = page(totals=f"{TOTALS}\n{caption}  £{{gross}}")
    invoice = taught(office, first, page("C1002", items=3), prepaid="67.20", invoice_id="X/C1001")
    assert (invoice.invoice_id, invoice.payable) == ("X/C1002", Decimal("111.60"))


def test_a_deduction_that_was_confirmed_is_not_queried_again_under_the_same_caption(office):
    totals = TOTALS + "\nWallet  -£10.00\nAmount due  £{share}"
    office.receive("other", page("C1003", totals=totals.replace("Wallet", "Goodwill")))
    invoice = taught(office, page(totals=totals), page("C1002", totals=totals), gross="67.20")
    assert holds_of(office.first["later"]) and holds_of(office["other"])
    assert (invoice.payable, holds_of(invoice)) == (Decimal("57.20"), [])


def test_a_confirmed_currency_holds_whether_the_next_page_has_a_bare_sign_or_none(office):
    bare = {"head": "^Corvane Tools Ltd", "totals": TOTALS.replace("£", "$")}
    office.receive("unsigned", page("C1003", **bare | {"totals": TOTALS.replace("£", "")}))
    office.rows[EXTRACTED_INVOICES][-1]["currency"] = "NZD"  # as guessed from an address
    taught(office, page(**bare), page("C1002", **bare), currency="NZD")
    assert holds_of(office.first["unsigned"]) and not holds_of(office["unsigned"])

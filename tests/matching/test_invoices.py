"""Holds that need no order: reading, suppliers, currencies and corrections."""

from decimal import Decimal

from invoice_assets.model.invoice import Doubt
from tests.matching.books import line
from tests.matching.scenarios import scenario

CLEAR = "no_po_required"
DOLLARS = {"currency": None, "currency_candidates": ("USD", "CAD"), "doubts": (Doubt("currency", "A bare $"),)}


@scenario
def test_every_input_has_a_row_even_if_it_could_not_be_read(case):
    case.books.add("documents", document_id=case.id("lost"), arrival=1, error="The download failed")
    case.books.add("documents", document_id=case.id("huge"), sha256="f" * 64, arrival=1, error="Over 100 MB")
    case.invoice("locked", error="It needs a password", invoice_id=None)
    case.invoice("no_total")
    case.invoice("placeholder", gross=5, invoice_id="n/a")
    case.invoice("vast", gross="90000000000000.01")
    case.invoice("largest", gross="90000000000000.00")
    case.keyed("bad_row", None, 5, problem="invoices.csv, row 3: no invoice number")
    case.invoice("statement", document_type="other", invoice_id=None)
    yield
    errors = {
        "lost": "The download failed",
        "huge": "Over 100 MB",
        "locked": "It needs a password",
        "no_total": "It has no total",
        "placeholder": "It has no invoice number",
        "vast": "The total is too large to store",
        "bad_row": "invoices.csv, row 3: no invoice number",
    }
    case.expect(**dict.fromkeys(errors, "extraction_error"), statement="not_an_invoice", largest=CLEAR)
    assert {name: case.row(name)["error"] for name in errors} == errors
    assert not any(case.of("invoices", name) for name in (*errors, "statement"))
    assert all(case.of("invoice_details", name) for name in errors)


@scenario
def test_every_hold_is_listed_and_the_first_is_the_status(case):
    case.listing["ibans"] = ["GB11TEST0001"]
    case.invoice(
        "a",
        line("Oil", 1, 100),
        gross=130,
        doubts=(Doubt("invoice_date", "It may be 3 April or 4 March"),),
        wrong_buyer="Someone Else Ltd",
        payment_notice="Paid by card",
        bank_accounts=("GB22 TEST 0002",),
    )
    case.invoice("zero", gross=0)
    case.invoice("undated", gross=7, invoice_date=None, bank_accounts=("gb11 test 0001",))
    case.invoice("second_account", gross=8, bank_accounts=("GB11TEST0001", "GB22TEST0002"))
    yield
    case.expect(a="needs_review", zero="needs_review", undated=CLEAR, second_account="bank_account_changed")
    listed = {hold["hold"] for hold in case.holds("a")}
    assert listed == {"needs_review", "total_mismatch", "wrong_buyer", "already_paid", "bank_account_changed"}
    assert all(hold["detail"] and hold["remedy"] and hold["is_open"] for hold in case.holds("a"))
    total = case.hold("a", "total_mismatch")
    assert (total["expected"], total["found"], total["difference"]) == ("120.00", "130.00", 10)
    (invoice,) = case.of("invoices", "a")
    assert (invoice["difference_minor"], invoice["is_consistent"]) == (1000, False)


@scenario
def test_money_has_the_digits_of_its_currency_and_rounds_symmetrically(case):
    case.invoice("yen", gross=1200, currency="JPY")
    case.invoice("dinar", gross="1.234", currency="KWD")
    case.invoice("up", gross="10.005")
    case.invoice("down", gross="-10.005")
    yield
    assert [case.row(name)["gross_minor"] for name in ("yen", "dinar", "up", "down")] == [1200, 1234, 1001, -1001]


@scenario
def test_a_supplier_is_found_however_its_name_is_printed(case):
    case.books.supplier("MUELLER", "Müller & Söhne GmbH & Co. KG", aliases=["Bolt Express"], po_required=False)
    names = [
        "MUELLER AND SOEHNE",
        "Muller & Sohne G.m.b.H.",
        "Müller&SöhneGmbH&Co.KG",
        "The Bolt Express Ltd.",
        "B0lt Express",
    ]
    for index, name in enumerate([*names, "Müler & Söhne"]):
        case.invoice(index, gross=index + 1, supplier_name=name, supplier_tax_id=None)
    case.invoice("by_tax", gross=9, supplier_name="A Trading Name", supplier_tax_id=f"777 000 {case.number}")
    yield
    assert [case.row(index)["supplier_id"] for index in range(6)] == ["MUELLER"] * 6
    assert (case.row("by_tax")["supplier_id"], case.row("by_tax")["supplier_name"]) == (case.supplier_id, case.name)


@scenario
def test_a_supplier_without_a_clear_margin_is_unknown(case):
    case.books.supplier(
        "MARLOW", "Marlow Fasteners Ltd", tax_id="GB111222333", ibans=["GB33TEST0003"], po_required=False
    )
    case.books.supplier("TWIN-UK", "Twinning Ltd", po_required=False)
    case.books.supplier("TWIN-US", "Twinning Inc", po_required=False)
    case.books.supplier("FUND", "Northern Fund II Holdings", po_required=False)
    case.books.supplier("DEPOT", "Northern Depot 1234", po_required=False)
    unknown = {
        "numeral": ("Northern Fund III Holdings", None),
        "digit": ("Northern Depot 134", None),
        "one_letter": ("Harlow Fasteners Ltd", None),
        "longer": ("Marlow Fasteners Logistics Ltd", None),
        "impostor": ("Marlow Fasteners Ltd", "GB999888777"),
        "torn": ("Marlow Fasteners Ltd", case.tax_id),
        "tied": ("Twinning", None),
    }
    for index, (name, (printed, tax_id)) in enumerate(unknown.items()):
        case.invoice(name, gross=index + 1, supplier_name=printed, supplier_tax_id=tax_id)
    case.invoice("by_form", gross=7, supplier_name="TWINNING, INC.", supplier_tax_id=None)
    case.invoice("by_account", gross=8, supplier_name="Marlow", supplier_tax_id=None, bank_accounts=("GB33 TEST 0003",))
    case.keyed("unlisted", "1", 5, supplier_id="NOBODY")
    yield
    case.expect(**dict.fromkeys([*unknown, "unlisted"], "unknown_supplier"), by_form=CLEAR, by_account=CLEAR)
    assert case.row("by_form")["supplier_id"] == "TWIN-US"
    assert "MARLOW Marlow Fasteners Ltd" in case.hold("longer", "unknown_supplier")["remedy"]


@scenario
def test_choosing_a_supplier_settles_the_invoice_and_its_alias_the_next(case):
    stranger = {"supplier_name": "Quite Another Name", "supplier_tax_id": None}
    case.invoice("a", gross=1, doubts=(Doubt("supplier_name", "Faint"),), **stranger)
    yield
    case.expect(a="needs_review")
    case.decide("a", supplier_id=case.supplier_id)
    case.books.add("learnt_aliases", alias="Quite Another Name", supplier_id=case.supplier_id)
    case.invoice("b", gross=2, arrival=2, **stranger)
    yield
    case.expect(a=CLEAR, b=CLEAR)
    assert (case.row("a")["is_touched"], case.row("b")["is_touched"]) == (True, False)


@scenario
def test_the_same_digits_from_two_countries_are_two_suppliers(case):
    oil, digits = line("Oil", 1, 9), case.tax_id[2:]
    senders = {"german": ("Nordlicht Werke GmbH", f"DE{digits}"), "irish": ("Lagan Depot Ltd", f"XI{digits}")}
    for name, (supplier, tax_id) in senders.items():
        case.books.supplier(case.id(name), supplier, tax_id=tax_id, po_required=False)
        case.invoice(name, oil, po_ids=(case.order(oil),), supplier_name=supplier, supplier_tax_id=tax_id)
    case.invoice("british", gross=20, invoice_id="77", po_ids=())
    yield
    case.expect(german="po_supplier_mismatch", irish="match")
    case.export("british")
    for gross, (name, (supplier, tax_id)) in enumerate(senders.items(), 30):
        stated = {"supplier_name": supplier, "supplier_tax_id": tax_id}
        case.invoice(f"{name}_77", gross=gross, invoice_id="77", po_ids=(), **stated)
    yield
    case.expect(german_77="no_po_required", irish_77="duplicate_invoice")


@scenario
def test_only_a_tax_id_lifts_a_doubt_about_the_name(case):
    doubts = (Doubt("supplier_name", "Two names could be the supplier's"),)
    case.invoice("with_tax_id", gross=1, doubts=doubts)
    case.invoice("without", gross=2, doubts=doubts, supplier_tax_id=None)
    yield
    case.expect(with_tax_id=CLEAR, without="needs_review")


@scenario
def test_a_page_that_contradicts_intake_is_held(case):
    case.books.supplier("OTHER", "Otherwise Ltd", po_required=False)
    mine = {"supplier_id": case.supplier_id}
    case.invoice("agrees", gross=1, intake=mine | {"currency": "EUR"})
    case.invoice("silent", gross=2, intake=mine, supplier_name=None, supplier_tax_id=None)
    case.invoice("listed", gross=3, intake={"supplier_id": "OTHER"})
    case.invoice("stranger", gross=4, intake=mine, supplier_name="Nobody We Know", supplier_tax_id=None)
    case.invoice("currency", gross=5, intake={"currency": "GBP"})
    case.invoice("bad_row", gross=6, intake={"problem": "intake.csv, row 2: XYZ is no currency"})
    yield
    case.expect(agrees=CLEAR, silent=CLEAR, listed="supplier_mismatch", stranger="supplier_mismatch")
    case.expect(currency="currency_mismatch", bad_row="needs_review")


@scenario
def test_a_bare_dollar_is_settled_only_among_its_meanings(case):
    case.books.supplier("MAPLE", "Maple Ltd", currency="CAD", po_required=False)
    case.listing["currency"] = "EUR"
    case.invoice("by_list", gross=1, supplier_name="Maple", supplier_tax_id=None, **DOLLARS)
    case.invoice("by_intake", gross=2, intake={"currency": "USD"}, **DOLLARS)
    case.invoice("unsettled", gross=3, **DOLLARS)
    case.invoice("contradicted", gross=4, intake={"currency": "EUR"}, **DOLLARS)
    case.invoice("no_sign", gross=5, currency=None)
    yield
    case.expect(by_list=CLEAR, by_intake=CLEAR, unsettled="needs_review", no_sign="needs_review")
    assert [case.row(name)["currency"] for name in ("by_list", "by_intake", "unsettled")] == ["CAD", "USD", None]
    assert case.holds("contradicted", "currency_mismatch")


@scenario
def test_a_bad_row_of_the_supplier_list_holds_its_invoices(case):
    case.listing["problem"] = "suppliers.csv, row 4: the IBAN fails its check"
    case.invoice("a", gross=1)
    yield
    assert case.listing["problem"] in case.hold("a", "needs_review")["detail"]


@scenario
def test_corrections_are_checked_like_what_was_read(case):
    case.invoice("misread", line("Oil", 1, 100), gross=720)
    case.invoice("spoilt", line("Wax", 1, 200))
    case.books.add("documents", document_id=case.id("unread"), sha256="e" * 64, arrival=1, error="Over 100 MB")
    case.decide("misread", corrections={"gross": "120.00"})
    case.decide("spoilt", corrections={"gross": "999.00"})
    keyed_in = {"invoice_id": "K-1", "gross": "50", "currency": "EUR"}
    case.decide("unread", pages=(0, 0), corrections=keyed_in, supplier_id=case.supplier_id)
    yield
    case.expect(misread=CLEAR, spoilt="total_mismatch", unread=CLEAR)
    assert case.of("invoice_details", "misread")[0]["gross"] == Decimal(120)

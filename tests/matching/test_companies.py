"""Companies that lack a table, or set tolerances."""

from invoice_assets.model.settings import Settings
from tests.matching.books import Books, line
from tests.matching.scenarios import Scenarios

TOLERANCES = {"percent": 2, "amount": 5, "suppliers": {"STRICT": {}, "LOOSE": {"percent": 10}}}

only_an_inbox = Scenarios(present=())
only_orders = Scenarios(present={"purchase_orders"})
tolerant = Scenarios(settings=Settings.model_validate({"tolerances": TOLERANCES}))


@only_an_inbox
def test_without_a_list_the_supplier_is_its_tax_id_or_else_its_name(case):
    case.books.rows["suppliers"].clear()
    senders = {
        "a": ("Acme Ltd", "GB 123 456 789", "1"),
        "same_tax_id": ("Acme Trading", "123456789", "1"),
        "other_tax_id": ("Acme Ltd", "GB987654321", "1"),
        "b": ("Borax, Inc.", None, "2"),
        "same_name": ("BORAX", None, "2"),
        "c": ("Corax Ltd", "GB111111111", "3"),
        "tax_id_unread": ("Corax Ltd", None, "3"),
        "tax_id_misread": ("Corax Ltd", "GB111111171", "3"),
        "nobody": (None, None, "4"),
    }
    for name, (supplier, tax_id, number) in senders.items():
        case.invoice(name, gross=number, invoice_id=number, supplier_name=supplier, supplier_tax_id=tax_id)
    case.invoice("with_order", line("Oil", 1, 9), po_ids=("PO-1",))
    case.posted("5", 5, supplier_id=case.name)
    case.invoice("posted", gross=5, invoice_id="5")
    yield
    case.expect(**dict.fromkeys(("a", "same_tax_id", "b", "same_name"), "duplicate_invoice"), posted="already_posted")
    case.expect(other_tax_id="validated", c="validated", tax_id_unread="possible_duplicate", nobody="needs_review")
    case.expect(tax_id_misread="possible_duplicate")
    assert (case.row("with_order")["status"], case.row("with_order")["po_id"]) == ("validated", "PO-1")


@only_orders
def test_without_receipts_an_order_export_can_say_what_was_received(case):
    case.books.rows["suppliers"].clear()
    oil = line("Oil", 10, 9)
    for name, received in {"two_way": None, "received": 10, "short": 9}.items():
        case.invoice(
            name, oil, po_ids=(case.order(oil, supplier_id=case.name, received=None, received_quantity=received),)
        )
    case.invoice("by_intake", oil, po_ids=(case.order(oil, received=None),), intake={"supplier_id": case.supplier_id})
    case.invoice("unproven", oil, po_ids=(case.order(oil, received=None),))
    yield
    case.expect(two_way="match", received="match", short="awaiting_receipt")
    case.expect(by_intake="match", unproven="po_supplier_mismatch")


@tolerant
def test_exceeding_either_tolerance_holds_in_either_direction(case):
    def bill(name, ordered, billed, **stated):
        case.order(line("Pump", 1, 900), line("Oil", *ordered), supplier_id=stated.get("supplier_name"))
        case.invoice(name, line("Pump", 1, 900), line("Oil", *billed), **stated)

    bill("at_percent", (1, 100), (1, 102))
    bill("over_percent", (1, 100), (1, "102.01"))
    bill("at_amount", (10, 100), (10, "99.5"))
    bill("over_amount", (10, 100), (10, "99.49"))
    bill("deposit", (-1, 100), (-1, 98))
    bill("deposit_short", (-1, 100), (-1, "97.99"))
    for name, price in {"STRICT": "100.01", "LOOSE": 110}.items():
        case.books.supplier(name, name)
        bill(name, (1, 100), (1, price), supplier_name=name, supplier_tax_id=None)
    case.invoice("amount", gross=101, po_ids=(case.order(gross_amount=100),))
    case.invoice("quantity", line("Oil", 101, 1), po_ids=(case.order(line("Oil", 100, 1)),))
    yield
    case.expect(**dict.fromkeys(("at_percent", "at_amount", "deposit", "LOOSE", "amount"), "match"))
    case.expect(**dict.fromkeys(("over_percent", "over_amount", "deposit_short", "STRICT"), "price_mismatch"))
    case.expect(quantity="po_overbilled")
    case.books.add("goods_receipts", line="1", quantity=-1, problem="goods_receipts.csv, row 7: no order")
    yield
    case.expect(at_percent="needs_review", amount="match")


def test_a_company_with_nothing_in_it_has_empty_tables(spark):
    assert not any(Books().run(spark).tables.values())


def test_columns_may_have_one_value_throughout(spark):
    books = Books()
    books.supplier("S", "Sole Supplier")
    books.order("PO-1", "S", line("Oil", 4, 9), line("Oil", 4, 9))
    for number in ("11", "22"):
        books.posted("S", f"OLD-{number}", 9, po_id="PO-1")
        books.invoice(number, line("Oil", 3, 9), supplier_name="Sole Supplier", invoice_id=number, po_ids=("PO-1",))
    report = books.run(spark)
    assert [report.status(number) for number in ("11", "22")] == ["match", "match"]

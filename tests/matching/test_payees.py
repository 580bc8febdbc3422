from tests.matching.scenarios import scenario

CLEAR, CHANGED, PAID = "no_po_required", "bank_account_changed", "already_paid"
IBAN, DOMESTIC, OTHER = "GB82WEST12345698765432", "12-34-56 98765432", "65-43-21 11112222"


@scenario
def test_accounts_of_any_kind_are_compared_with_the_list(case):
    case.listing["ibans"] = ["12345698765432"]
    for index, (name, accounts) in enumerate({"iban": [IBAN], "both": [DOMESTIC, IBAN], "new": [IBAN, OTHER]}.items()):
        case.invoice(name, gross=index + 1, bank_accounts=accounts)
    yield
    case.expect(iban=CLEAR, both=CLEAR, new=CHANGED)
    assert case.hold("new", CHANGED)["found"] == OTHER


@scenario
def test_with_none_listed_the_account_is_the_last_that_was_exported_or_released(case):
    case.invoice("first", gross=1, bank_accounts=[IBAN])
    case.invoice("same", gross=2, bank_accounts=[DOMESTIC], day=1)
    case.invoice("moved", gross=3, bank_accounts=[OTHER], day=2)
    case.invoice("moved_again", gross=4, bank_accounts=[OTHER], day=3)
    yield
    case.expect(first=CLEAR, same=CLEAR, moved=CHANGED, moved_again=CHANGED)
    assert case.id("first") in case.hold("moved", CHANGED)["detail"]
    case.export("first")
    case.release("moved")
    case.invoice("back", gross=5, bank_accounts=[IBAN], arrival=2)
    yield
    case.expect(same=CLEAR, moved="released", moved_again=CLEAR, back=CHANGED)
    case.decide("moved", hold_reason="The supplier knows nothing of it")
    yield
    case.expect(moved="on_hold", moved_again=CHANGED, back=CLEAR)


@scenario
def test_a_rejected_invoice_vouches_for_no_account(case):
    case.invoice("forged", gross=1, bank_accounts=[OTHER])
    case.invoice("true", gross=2, bank_accounts=[IBAN], day=1)
    case.reject("forged")
    yield
    case.expect(true=CLEAR)


@scenario
def test_another_payee_is_held_unless_its_account_is_listed(case):
    case.invoice("a", gross=1, payee="Quay Factors plc", bank_accounts=[OTHER])
    case.invoice("no_account", gross=2, payee="Quay Factors plc")
    yield
    case.expect(a=CHANGED, no_account=CHANGED)
    case.listing["ibans"] = [IBAN, OTHER]
    yield
    case.expect(a=CLEAR, no_account=CHANGED)


@scenario
def test_a_debit_or_card_is_paid_unless_the_supplier_is_always_paid_so(case):
    case.invoice("debit", gross=1, payment_method="direct_debit")
    case.invoice("card", gross=2, payment_method="card", prepaid=2, payment_notice="Paid by Visa")
    case.invoice("transfer", gross=3, payment_method="transfer")
    case.invoice("deposit", gross=4, payment_method="direct_debit", prepaid=1, payment_notice="Deposit 1.00")
    case.invoice("silent", gross=5)
    case.invoice("refund", gross=-6, payment_method="direct_debit")
    yield
    case.expect(debit=PAID, card=PAID, transfer=CLEAR, deposit=PAID, silent=CLEAR, refund=CLEAR)
    case.listing["payment_method"] = "direct_debit"
    yield
    case.expect(debit=CLEAR, card=PAID, deposit=PAID)
    assert [case.row(name)["payment_method"] for name in ("silent", "transfer")] == ["direct_debit", "transfer"]
    assert [case.row(name)["payable_minor"] for name in ("debit", "card", "deposit")] == [100, 0, 300]


@scenario
def test_a_date_years_ahead_is_held(case):
    arrived_on = case.invoice("today", gross=1)["invoice_date"]
    case.invoice("next_quarter", gross=2, day=90, arrived_on=arrived_on)
    case.invoice("far", gross=3, day=13000, arrived_on=arrived_on)
    yield
    case.expect(today=CLEAR, next_quarter=CLEAR, far="needs_review")


@scenario
def test_a_release_covers_the_payable_amount_and_needs_a_currency(case):
    case.invoice("no_currency", gross=1, currency=None)
    read = case.invoice("deposit", gross=9, prepaid=4, payment_notice="Deposit")
    yield
    case.release("no_currency")
    case.release("deposit")
    yield
    case.expect(no_currency="needs_review", deposit="released")
    read["payable"] = read["gross"]
    yield
    case.expect(deposit=PAID)

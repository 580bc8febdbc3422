from tests.matching.books import line
from tests.matching.scenarios import scenario

CLEAR, POSSIBLE = "no_po_required", "possible_duplicate"
OIL, CHEAPER, REFUND = line("Cutting oil", 4, 25), line("Cutting oil", 4, 24), line("Cutting oil", -4, 25)


@scenario
def test_a_replacement_and_its_original_are_held_until_the_original_is_rejected(case):
    case.invoice("old", OIL, invoice_id="A-310")
    case.invoice("new", CHEAPER, invoice_id="A-377", cited_invoice_id="310", replacement_notice="Replaces", day=9)
    yield
    case.expect(old=POSSIBLE, new=POSSIBLE)
    assert case.hold("new", POSSIBLE)["other_document_id"] == case.id("old")
    case.reject("old")
    yield
    case.expect(new=CLEAR)


@scenario
def test_a_replacement_of_a_rejected_invoice_is_not_its_second_sending(case):
    case.invoice("old", OIL, invoice_id="A-310")
    case.reject("old")
    case.invoice("new", OIL, invoice_id="A-377", cited_invoice_id="A-310", replacement_notice="Replaces", arrival=2)
    yield
    case.expect(new=CLEAR)


@scenario
def test_a_replacement_of_an_export_waits_for_a_whole_credit_to_clear(case):
    case.invoice("old", OIL, invoice_id="A-310")
    yield
    case.export("old")
    case.invoice("new", CHEAPER, cited_invoice_id="A-310", arrival=2, day=31)
    case.invoice("alike", OIL, arrival=2, day=3)
    case.invoice("part", line("Cutting oil", -1, 25), cited_invoice_id="A-310", arrival=2)
    yield
    case.expect(new=POSSIBLE, alike=POSSIBLE, part=CLEAR)
    case.invoice("rest", line("Cutting oil", -3, 25), cited_invoice_id="A-310", arrival=3, wrong_buyer="Another Ltd")
    yield
    case.expect(new=POSSIBLE, alike=POSSIBLE, rest="wrong_buyer")
    case.release("rest")
    yield
    case.expect(new=CLEAR, alike=CLEAR)


@scenario
def test_a_revision_that_names_nothing_is_held_against_its_own_number(case):
    case.posted("B-88", 500)
    case.invoice("revised", CHEAPER, invoice_id="B-88-R2", replacement_notice="Revised invoice")
    yield
    assert case.hold("revised", POSSIBLE)["detail"].startswith("A bill in the register is an invoice that")


@scenario
def test_an_unknown_original_may_have_been_paid(case):
    case.invoice("new", CHEAPER, cited_invoice_id="C-5")
    case.invoice("unnamed", gross=7, replacement_notice="Amended invoice")
    yield
    case.expect(new=POSSIBLE, unnamed=POSSIBLE)
    case.invoice("credit", REFUND, cited_invoice_id="C-5")
    case.release("unnamed")
    yield
    case.expect(new=CLEAR, unnamed="released")


@scenario
def test_a_person_may_say_that_a_cited_invoice_is_another_bill(case):
    case.invoice("stage_one", OIL, invoice_id="D-1001")
    case.invoice("stage_two", CHEAPER, cited_invoice_id="D-1001", day=20)
    yield
    case.expect(stage_one=CLEAR, stage_two=POSSIBLE)
    case.decide("stage_two", distinct_from=[case.hold("stage_two", POSSIBLE)["other_key"]])
    yield
    case.expect(stage_two=CLEAR)


@scenario
def test_every_earlier_version_counts_however_it_is_linked(case):
    def replacement(name, cites, gross):
        case.invoice(
            name, gross=gross, invoice_id=name, cited_invoice_id=cites, replacement_notice="Replaces", day=gross
        )

    case.invoice("E1", gross=1, invoice_id="E1")
    case.invoice("F5", gross=5, invoice_id="F5")
    yield
    case.export("E1")
    for name, cites, gross in (("E20", "E1", 20), ("E300", "E20", 30), ("F60", "F5", 60), ("F700", "F5", 70)):
        replacement(name, cites, gross)
    case.reject("E20")
    case.reject("F5")
    yield
    case.expect(E300=POSSIBLE, F60=CLEAR, F700=POSSIBLE)


@scenario
def test_a_person_may_say_that_a_distant_version_is_another_bill(case):
    case.invoice("first", gross=1, invoice_id="G1")
    case.invoice("second", gross=2, invoice_id="G20", cited_invoice_id="G1", replacement_notice="Replaces", day=1)
    case.invoice("third", gross=3, invoice_id="G300", cited_invoice_id="G20", replacement_notice="Replaces", day=2)
    case.reject("second")
    yield
    case.decide("third", distinct_from=[case.hold("third", POSSIBLE)["other_key"]])
    yield
    case.expect(third=CLEAR)


@scenario
def test_a_held_credit_note_cancels_nothing_whatever_its_sign_or_its_rivals(case):
    for name, gross in (("H11", 100), ("J42", 200)):
        case.invoice(name, gross=gross, invoice_id=name)
        case.invoice(f"after_{name}", gross=gross - 9, cited_invoice_id=name, day=5)
    case.invoice("too_much", gross=-130, cited_invoice_id="H11")
    case.invoice("positive", gross=30, cited_invoice_id="H11", document_type="credit_note")
    case.invoice("citing", gross=-200, cited_invoice_id="J42", wrong_buyer="Another Ltd", day=1)
    case.invoice("uncited", gross=-200, day=40)
    yield
    case.expect(too_much=CLEAR, positive="needs_review", after_H11=POSSIBLE)
    case.expect(uncited=CLEAR, citing="wrong_buyer", after_J42=POSSIBLE)

import pytest

from tests.typeset import invoice_in

PAGE = """^Corvane Tools Ltd                          ^INVOICE
Invoice No C1001
Date 17 March 2026

Description                  Qty  Unit            Price     Amount
Builders sand{:>30}{:>12}{:>11}
Hex bolts                     10  each             2.00      20.00

                                       Subtotal             180.00
                                       VAT 20%               36.00
                                       Total               £216.00
"""


@pytest.mark.parametrize(
    ("printed", "unit"),
    [("4  tonnes     ", "tonnes"), ("4 kg         ", "kg"), ("4  Box of 12  ", "Box of 12"), ("4             ", None)],
)
def test_a_unit_follows_its_quantity(printed, unit):
    lines = invoice_in(PAGE.format(printed, "40.00", "160.00")).lines
    assert [(line.quantity, line.unit) for line in lines] == [(4, unit), (10, "each")]

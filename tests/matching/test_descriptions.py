import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.matching.orders import descriptions
from invoice_assets.matching.orders.descriptions import likeness, pair_remainder

PHRASES = st.lists(st.sampled_from(["bolt", "nut", "hex", "zinc", "M8", "M10"]), min_size=1, max_size=4).map(" ".join)


def pairs(billed, ordered):
    shared = dict.fromkeys(("item_code", "code_key", "named_po_id", "is_taken", "quantity", "net_minor", "price_minor"))
    shared |= {"entry": 1, "po_id": "PO", "po_line": "1", "line": None, "slot": None, "description_key": None}
    shared["named_po_line"] = None
    rows = [shared | {"line": index, "description": text} for index, text in enumerate(billed)]
    rows += [shared | {"slot": index, "description": text} for index, text in enumerate(ordered)]
    return {row["line"]: row["slot"] for row in pair_remainder(pa.Table.from_pylist(rows)).to_pylist()}


@pytest.mark.parametrize(
    ("first", "second", "are_alike"),
    [
        ("Hex bolt M8x40", "Bolt, hex, M8 x 40", True),
        ("Cutting fluid 0,5 L", "cutting fluid 0.5l", True),
        ("Stainless hinge", "Stainles hinges", True),
        ("Câble réseau", "cable reseau bleu", True),
        ("Cutting fluid 5 L", "Cutting fluid 25 L", False),
        ("Filter type A", "Filter type B", False),
        ("Filter type A large", "Filter type B large", False),
        ("Cable tie black", "Cable tie white", False),
        ("Copper pipe", "Hopper pipe", False),
        ("Pump", "Pump repair kit", False),
        ("10", "10 boxes", False),
        ("", "", False),
    ],
)
def test_likeness(first, second, are_alike):
    assert bool(likeness(first, second)) == bool(likeness(second, first)) == are_alike


@given(st.lists(PHRASES, min_size=1, max_size=5), st.lists(PHRASES, min_size=1, max_size=5))
def test_alike_lines_pair_one_to_one(billed, ordered):
    found = pairs(billed, ordered)
    assert len(set(found.values())) == len(found)
    assert all(likeness(billed[line], ordered[slot]) for line, slot in found.items())


def test_a_line_gives_way_to_one_that_has_no_other_choice():
    assert pairs(["hex bolt", "long hex bolt"], ["hex bolt long", "hex bolt zinc coated"]) == {0: 1, 1: 0}


def test_past_the_limit_alike_lines_stay_unpaired(monkeypatch):
    monkeypatch.setattr(descriptions, "MOST_COMPARISONS", 1)
    assert pairs(["hex bolt"], ["bolt hex"]) == {0: 0}
    assert pairs(["hex bolt"], ["bolt hex", "wing nut"]) == {}

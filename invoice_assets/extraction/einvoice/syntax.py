"""The tables in `syntaxes/`, which say where each format keeps each term. docs/einvoices.md describes their form."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).parent
PLACE = re.compile(r"\{(\w+)\}")
# Those with a dot are found from the element of the term before the dot. A term that starts with `is_` holds if found.
_TERMS = """
    documents invoice_id type_code is_credit is_other is_self_billed is_test replacement_notice cited_invoice_id
    invoice_date due_date terms terms_start terms_days currency notes embedded_files
    supplier buyer payee party.name party.trading_name party.tax_id party.id party.address
    means means_codes means.accounts means.bank_code payment_reference mandate debited_accounts paid_notice
    po_ids delivery_ids site_ids period_start period_end
    line_total allowance_total charge_total freight fees subtotal tax gross is_net_of_advances
    possible_charges possible_surcharges possible_discounts prepaid rounding withheld retained tax_remitted amount_due
    adjustments adjustment.is_charge adjustment.amount adjustment.code adjustment.reason
    taxes tax.rate tax.base tax.amount
    lines line.is_reversed line.item_code line.buyer_item_code line.description line.quantity line.unit line.price
    line.base_quantity line.adjustments line.amount line.amount_with_tax line.po_id line.po_line line.tax_rate
"""
TERMS = _TERMS.split()

Way = str | dict[str, Any]
"""An XPath on names without their namespaces, or a sum, a joined text or a fixed text that is made from some."""


class Rule(NamedTuple):
    """A doubt that holds where its path finds anything, which stands for `{}` in the reason."""

    field: str
    when: str
    reason: str


@dataclass(frozen=True, eq=False)
class Syntax:
    name: str
    root: str
    """A pattern for the root's tag, with its namespace in braces."""
    terms: dict[str, list[Way]]
    """The first way that finds a term wins."""
    doubts: list[Rule]
    types: dict[str, str] = field(default_factory=dict)
    methods: dict[str, str] = field(default_factory=dict)
    older_names: dict[str, str] = field(default_factory=dict)
    has_values_in_attributes: bool = False


def syntax_of(tag: str) -> Syntax | None:
    return next((syntax for syntax in syntaxes() if re.fullmatch(syntax.root, tag)), None)


def syntaxes() -> Iterator[Syntax]:
    return map(_loaded, sorted((FOLDER / "syntaxes").glob("*.toml")))


def meanings(code_lists: dict[str, str], code: str | None) -> set[str]:
    return {meaning for meaning, codes in code_lists.items() if code in codes.split()}


@cache
def _loaded(path: Path) -> Syntax:
    table = _table(path)
    if "codes" in table:
        table |= _table(FOLDER / f"{table.pop('codes')}.toml")
    table = _with_places(table, table.pop("places", {}))
    stated = dict.fromkeys(TERMS, ()) | {"documents": "."} | table.pop("terms")
    terms = {term: [ways] if isinstance(ways, str | dict) else list(ways) for term, ways in stated.items()}
    doubts = [Rule(**rule) for rule in table.pop("doubts", ())]
    return Syntax(terms=terms, doubts=doubts, **table)


def _table(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _with_places(value: Any, places: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_places(item, places) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_places(item, places) for item in value]
    return PLACE.sub(lambda found: places[found[1]], value) if isinstance(value, str) else value

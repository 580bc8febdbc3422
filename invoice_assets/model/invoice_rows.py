"""An invoice as a row of `extracted_invoices`, and back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from invoice_assets.model.invoice import Doubt, Evidence, Invoice, InvoiceLine, RunnerUp, SetAside, TaxLine
from invoice_assets.model.pages import Box, PageView
from invoice_assets.model.totals import check_totals

SMALLEST = Decimal("0.000001")
TOO_LARGE = Decimal(10) ** 18
NESTED = {"lines": InvoiceLine, "taxes": TaxLine, "doubts": Doubt, "set_aside": SetAside}
AS_JSON = ("evidence", "probabilities", "runners_up")


def invoice_to_row(invoice: Invoice, sha256: str, views: Sequence[PageView] = ()) -> dict[str, Any]:
    totals = check_totals(invoice)
    evidence = {name: _values(item) for name, item in invoice.evidence.items()}
    row = _values(invoice) | {name: [_values(item) for item in getattr(invoice, name)] for name in NESTED}
    if invoice.gross is not None and row["gross"] is None:
        row["error"] = f"The total, {invoice.gross}, is too large to store"
    return row | {
        "sha256": sha256,
        "payable": _storable(invoice.payable),
        "calculated": _storable(totals.calculated),
        "mismatch": totals.mismatch,
        "invoice_id_evidence": evidence.get("invoice_id", {}).get("text"),
        "gross_evidence": evidence.get("gross", {}).get("text"),
        "evidence": json.dumps(evidence),
        "probabilities": json.dumps(invoice.probabilities),
        "runners_up": json.dumps({name: list(map(asdict, rivals)) for name, rivals in invoice.runners_up.items()}),
        "page_views": json.dumps([_values(view) for view in views]),
    }


def invoice_from_row(row: Mapping[str, Any]) -> Invoice:
    values = {name: value for name, value in _loaded(row).items() if name in Invoice.__dataclass_fields__}
    for name, kind in NESTED.items():
        values[name] = tuple(kind(**_loaded(item)) for item in row.get(name) or ())
    evidence, probabilities, runners_up = (json.loads(row.get(name) or "{}") for name in AS_JSON)
    values["evidence"] = {name: _evidence(item) for name, item in evidence.items()}
    values["runners_up"] = {
        name: tuple(RunnerUp(**rival | {"evidence": _evidence(rival["evidence"])}) for rival in rivals)
        for name, rivals in runners_up.items()
    }
    return Invoice(**values | {"probabilities": probabilities})


def _evidence(item: dict[str, Any]) -> Evidence:
    return Evidence(item["page"], item["box"] and Box(*item["box"]), item["text"], item["reason"])


def page_views_from_row(row: Mapping[str, Any]) -> list[PageView]:
    return [PageView(**_loaded(view)) for view in json.loads(row.get("page_views") or "[]")]


def _values(item: Any) -> dict[str, Any]:
    return {field.name: _storable(getattr(item, field.name)) for field in fields(item)}


def _storable(value: Any) -> Any:
    if not isinstance(value, Decimal):
        return value
    return value.quantize(SMALLEST, ROUND_HALF_UP) if abs(value) < TOO_LARGE else None


def _loaded(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in row.items() if value is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):  # stored with six decimals, most of them padding
        cents = value.quantize(Decimal("0.01"))
        return cents if cents == value else value.normalize()
    return tuple(value) if isinstance(value, list) else value

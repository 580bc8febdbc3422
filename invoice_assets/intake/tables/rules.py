"""What each table asks of its rows: required values, defaults, signs and unique keys."""

import re
from collections.abc import Callable
from decimal import Decimal

from invoice_assets.intake.tables.columns import PURCHASE_ORDERS, InputTable, Kind
from invoice_assets.intake.tables.layouts import Layout
from invoice_assets.intake.tables.orders import fold_orders
from invoice_assets.intake.tables.rows import (
    CAUSES,
    MERGED_ROWS,
    ROW_NUMBER,
    Row,
    group_by,
    is_blank,
    merge_by,
    report,
    require,
    set_default,
    without_repeats,
)
from invoice_assets.model.errors import UserError

ID_BEFORE_NAME = re.compile(r"([A-Za-z]{0,6}[-_]?\d{3,}) (\S.*)")
# The numbers are SAP's movement types, and the pairs of letters its document types.
RETURN = re.compile(r"102|106|110|122|161|.*(?:return|revers|cancel).*", re.IGNORECASE)
UNRECEIVED = re.compile(r"draft|ready|waiting|pending|expected|in transit|rejected|cancel|void|deleted", re.IGNORECASE)
BLOCKED_STOCK = ("103", "104", "107", "108", "124", "125")
CREDIT = re.compile(r"KG|.*(?:credit(?! card)|refund|debit note).*", re.IGNORECASE)
NOT_A_BILL = re.compile(r"KZ|ZP|(?:bill |vendor )?payment\b.*|purchase order|item receipt", re.IGNORECASE)
FEWEST_SUSPECT_CREDITS = 3


def apply_rules(table: InputTable, rows: list[Row], layout: Layout, currency: str | None) -> list[Row]:
    rows = _without_sums(table, rows)
    if layout.ids_precede_names:
        _separate_ids_from_names(rows)
    if table is PURCHASE_ORDERS:
        return fold_orders(rows, layout, currency)
    if currency:
        set_default(rows, "currency", currency)
    return RULES[table.name](table, rows)


def _without_sums(table: InputTable, rows: list[Row]) -> list[Row]:
    """Drops totals that have no label: rows that name nothing, and add up the rows above them."""
    columns = table.by_name.values()
    naming = [column.name for column in columns if column.kind in (Kind.ID, Kind.ORDER_NUMBER, Kind.TEXT, Kind.PATH)]
    summed = [column.name for column in columns if column.kind in (Kind.MONEY, Kind.QUANTITY)]
    nameless = {row[ROW_NUMBER] for row in rows if row.get(naming[0]) is None and is_blank(row, *naming)}
    if not nameless:
        return rows
    kept = []
    sums = _RunningSums(summed)
    for row in rows:
        if row[ROW_NUMBER] in nameless and CAUSES not in row and sums.close_with(row):
            continue
        sums.add(row)
        kept.append(row)
    return kept


class _RunningSums:
    """Sums since the top and since the last total, of all rows and of each currency's."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._overall: dict[tuple[str, str | None], Decimal] = {}
        self._recent: dict[tuple[str, str | None], Decimal] = {}

    def add(self, row: Row) -> None:
        for key in {(name, currency) for name in self._names for currency in (None, row.get("currency"))}:
            if row.get(key[0]):
                for sums in (self._overall, self._recent):
                    sums[key] = sums.get(key, Decimal(0)) + row[key[0]]

    def close_with(self, row: Row) -> bool:
        values = {(name, row.get("currency")): row[name] for name in self._names if row.get(name) is not None}
        is_total = any(value in (self._overall.get(key), self._recent.get(key)) for key, value in values.items())
        if is_total:
            self._recent.clear()
        return is_total or not values


def _separate_ids_from_names(rows: list[Row]) -> None:
    for row in rows:
        if parts := ID_BEFORE_NAME.fullmatch(row.get("supplier_id") or ""):
            row["supplier_id"] = parts[1]
        if row.get("name"):
            row["name"] = row["name"].removeprefix(f"{row['supplier_id']} ")


def _suppliers(table: InputTable, rows: list[Row]) -> list[Row]:
    require(rows, *table.required)
    set_default(rows, "po_required", True)
    rows = merge_by(rows, "supplier_id")
    for row in rows:
        # An invoice under a conflicting row's name must still find this supplier, and so its problem.
        other_names = [other["name"] for other in row.get(MERGED_ROWS, ()) if other["name"] not in (None, row["name"])]
        row["aliases"] = [*(row.get("aliases") or ()), *other_names]
        row["ibans"] = row.get("iban") or ()
    return rows


def _goods_receipts(table: InputTable, rows: list[Row]) -> list[Row]:
    for row in rows:
        row["quantity"] = row["received_quantity"] if "received_quantity" in row else row["quantity"]
    _make_negative(rows, "quantity", RETURN)
    rows = [row for row in rows if not _is_unreceived(row)]
    require(rows, *table.required)
    for first, *others in group_by((row for row in rows if row.get("entity")), lambda row: row["po_id"]).values():
        for row in others:
            if row["entity"] != first["entity"]:
                report(row, f"this order has another entity in row {first[ROW_NUMBER]}")
    return rows


def _is_unreceived(receipt: Row) -> bool:
    """A return counts whatever its status, as leaving it out could clear an invoice."""
    is_delivery = (receipt["quantity"] or 0) >= 0
    return receipt.get("type") in BLOCKED_STOCK or (is_delivery and bool(UNRECEIVED.match(receipt.get("status") or "")))


def _posted_invoices(table: InputTable, rows: list[Row]) -> list[Row]:
    rows = [row for row in rows if not NOT_A_BILL.fullmatch(row.get("type") or "")]
    for row in rows:
        if (signed := row.get("ledger_amount")) is not None:
            # Beside an unsigned total, the ledger's amount may be in the company's currency: it gives only the sign.
            row["gross_amount"] = (row.get("gross_amount") or signed).copy_sign(-signed)
    require(rows, *table.required)
    _make_negative(rows, "gross_amount", CREDIT)
    return without_repeats(rows)


def refuse_reversed_signs(file: str, register: list[Row]) -> None:
    """A bill taken for a credit would not stop its invoice from being paid again."""
    credits = sum(
        1 for row in register if (row.get("gross_amount") or 0) < 0 and not CREDIT.fullmatch(row.get("type") or "")
    )
    if credits >= FEWEST_SUSPECT_CREDITS and credits > len(register) / 2:
        raise UserError(
            f"{file}: {credits:,} of {len(register):,} rows would be credits. If this export writes bills as negative, "
            'set columns.ledger_amount = "the amount\'s heading" under [tables.posted_invoices] in settings.toml; '
            "if they are credits, say so in a column named type."
        )


def _make_negative(rows: list[Row], name: str, types: re.Pattern[str]) -> None:
    for row in rows:
        if row.get("type") and row.get(name) and types.fullmatch(row["type"]):
            row[name] = -abs(row[name])


def _invoices(table: InputTable, rows: list[Row]) -> list[Row]:
    require(rows, *table.required)
    return merge_by(rows, "document_id")


def _intake(table: InputTable, rows: list[Row]) -> list[Row]:
    require(rows, *table.required)
    for row in rows:
        row["document_id"] = row.get("document_id") or row["file"]
    return merge_by(rows, "document_id")


RULES: dict[str, Callable[[InputTable, list[Row]], list[Row]]] = {
    "suppliers": _suppliers,
    "goods_receipts": _goods_receipts,
    "posted_invoices": _posted_invoices,
    "invoices": _invoices,
    "intake": _intake,
}

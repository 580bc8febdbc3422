"""Goods received and not invoiced, as of a day: today's balances, less what was received and billed after it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.input_tables import GOODS_RECEIPTS, POSTED_INVOICES, PURCHASE_ORDERS, SUPPLIERS
from invoice_assets.model.money import format_money, minor_digits, to_major, to_minor
from invoice_assets.model.published_tables import INVOICE_KEY, ORDER_USAGE, PO_BALANCES, RECONCILIATION
from invoice_assets.model.schema import NUMBER, TEXT, Table, TableRow, joined
from invoice_assets.model.wording import plain_number
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.sheets import Worksheet

NAMING = ("po_id", "po_line", "supplier_id", "supplier_name", "item_code", "description", "account_code", "currency")
QUANTITIES = ("received_quantity", "billed_quantity", "quantity", "undated_quantity")
HEADINGS = ("as_of", *NAMING, *QUANTITIES, "unit_price", "amount")
ZERO = Decimal(0)
NONE = pa.scalar(ZERO, NUMBER)

Read = Callable[[Table], pa.Table]


def last_month_end(today: date) -> date:
    return today - timedelta(today.day)


def accrual_note(read: Read, today: date) -> str:
    """For the report, whose own list is of today and so has this month's receipts too."""
    day, sums = last_month_end(today), Counter[str]()
    for row in accruals(read, day):
        sums[row["currency"]] += row["amount_minor"]
    listed = ", ".join(format_money(minor, currency) for currency, minor in sorted(sums.items()))
    return f"To accrue as of {day}: {listed}; `invoice-assets accruals` has the lines." if sums else ""


def accruals_sheet(read: Read, day: date) -> Worksheet:
    rows = []
    orders = read(PURCHASE_ORDERS).select(["po_id", "line", "account_code"])
    listed = read(SUPPLIERS).select(["supplier_id", "name", "account_code"]).to_pylist()
    defaults = {row[key]: row["account_code"] for key in ("name", "supplier_id") for row in listed}
    owed = sorted(accruals(read, day), key=lambda row: (row["po_id"], len(row["po_line"]), row["po_line"]))
    coded = among(orders, "po_id", [row["po_id"] for row in owed]).to_pylist()
    accounts = {(row["po_id"], row["line"]): row["account_code"] for row in coded}
    for row in owed:
        row |= {name: plain_number(row[name]) for name in QUANTITIES}
        account = accounts.get((row["po_id"], row["po_line"])) or defaults.get(row["supplier_id"])
        row |= {"as_of": day, "account_code": account}
        row["unit_price"] = plain_number(row["unit_price"], minor_digits(row["currency"]))
        row["amount"] = to_major(row["amount_minor"], row["currency"])
        rows.append([row[name] for name in HEADINGS])
    return Worksheet("Received, not invoiced", HEADINGS, rows)


def accruals(read: Read, day: date) -> Iterator[TableRow]:
    """Rows of `po_balances` as they stood at the end of the day, with the `quantity` and `amount_minor` to accrue."""
    balances = read(PO_BALANCES)
    balances = balances.filter(pc.field("received_quantity").is_valid() & (pc.field("ordered_quantity") > NONE))
    if not len(balances):
        return
    receipts, usage = read(GOODS_RECEIPTS).filter(pc.field("problem").is_null()), read(ORDER_USAGE)
    documents = read(RECONCILIATION)
    dates = pc.coalesce(documents["invoice_date"], documents["arrived_on"])
    later_keys = joined(documents.filter(pc.greater(dates, day)), INVOICE_KEY)
    later_usage = usage.filter(pc.is_in(joined(usage, INVOICE_KEY), later_keys.combine_chunks()))
    posted_later = _shares_posted_later(read(POSTED_INVOICES), day)

    later_receipts = receipts.filter(pc.greater(receipts["receipt_date"], day))
    received_later = _looked_up(
        _sums(later_receipts, _receipt_keys(later_receipts)), _receipt_keys(balances, "po_line")
    )
    balances = balances.append_column("received_later", received_later)

    # Most of a long history was settled by then, and is left out before the slower steps.
    billed_later = pa.array([*posted_later, *pc.unique(later_usage["po_id"]).to_pylist()], TEXT)
    may_be_owed = (pc.field("received_not_invoiced_quantity") > NONE) | (pc.field("received_later") < NONE)
    may_be_owed |= pc.field("po_id").isin(billed_later)
    may_be_owed &= pc.field("received_quantity") > pc.field("received_later")
    orders = balances.filter(may_be_owed)["po_id"]
    balances, usage, later_usage = (among(rows, "po_id", orders) for rows in (balances, usage, later_usage))

    dated, slots = receipts.filter(receipts["receipt_date"].is_valid()), _slot_keys(balances)
    received_dated = _looked_up(_sums(dated, _receipt_keys(dated)), _receipt_keys(balances, "po_line"))
    balances = balances.append_column("received_dated", received_dated).append_column("slot", slots)
    for name, rows in (("billed_later", later_usage), ("billed_here", usage)):
        balances = balances.append_column(name, _looked_up(_sums(rows, _slot_keys(rows)), slots))
    sharing = defaultdict(list)
    for row in balances.to_pylist():
        sharing[row["slot"]].append(row)
    for lines in sharing.values():
        yield from _owed(lines, posted_later.get(lines[0]["po_id"], ZERO))


def _owed(lines: list[TableRow], share_posted_later: Decimal) -> Iterator[TableRow]:
    """Lines of one item and price are billed as one, so what was billed goes first to what they had received."""
    # A line that the ERP calls fully billed has nothing to accrue today, whatever invoices are known here.
    settled = (row["received_quantity"] - row["received_not_invoiced_quantity"] for row in lines)
    billed = sum((max(row["billed_quantity"], each) for row, each in zip(lines, settled, strict=True)), ZERO)
    billed -= lines[0]["billed_later"] + max(billed - lines[0]["billed_here"], ZERO) * share_posted_later
    for row in sorted(lines, key=lambda row: (len(row["po_line"]), row["po_line"])):
        received = row["received_quantity"] - row["received_later"]
        covered = round(max(min(billed, received), ZERO), 6)
        billed -= covered
        if (amount := to_minor((received - covered) * row["unit_price"], row["currency"])) > 0:
            undated = row["received_quantity"] - row["received_dated"]
            quantities = zip(QUANTITIES, (received, covered, received - covered, undated), strict=True)
            yield row | dict(quantities) | {"amount_minor": amount}


def _shares_posted_later(posted: pa.Table, day: date) -> dict[str, Decimal]:
    """By order, how much of its bills in the register is dated after the day. The register gives no quantities."""
    bills = posted.filter(~pc.field("is_void").isin([True]) & (pc.field("gross_amount") > NONE))
    bills = bills.filter(bills["po_id"].is_valid())
    later = bills.filter(pc.greater(bills["invoice_date"], day))
    wholes = _sums(bills, bills["po_id"], "gross_amount")
    parts = _sums(later, later["po_id"], "gross_amount")
    shares = zip(parts.to_pylist(), _looked_up(wholes, parts["key"]).to_pylist(), strict=True)
    return {part["key"]: part["value_sum"] / whole for part, whole in shares}


def _receipt_keys(rows: pa.Table, line: str = "line") -> pa.ChunkedArray:
    """As the rules pair a receipt with its order line."""
    trimmed = {"order": pc.utf8_upper(pc.utf8_ltrim(rows["po_id"], "0")), "line": pc.utf8_ltrim(rows[line], "0")}
    return joined(pa.table(trimmed), trimmed)


def _slot_keys(rows: pa.Table) -> pa.ChunkedArray:
    texts = joined(rows, ("item_code", "description"), "")
    item = pc.utf8_lower(pc.replace_substring_regex(texts, r"[^\pL\pN]", ""))
    return joined(rows.select(["po_id", "unit_price"]).append_column("item", item), ("po_id", "unit_price", "item"))


def _sums(rows: pa.Table, keys: pa.ChunkedArray, column: str = "quantity") -> pa.Table:
    return pa.table({"key": keys, "value": rows[column]}).group_by("key").aggregate([("value", "sum")])


def _looked_up(sums: pa.Table, keys: pa.ChunkedArray) -> pa.ChunkedArray:
    return sums["value_sum"].take(pc.index_in(keys, sums["key"].combine_chunks())).fill_null(ZERO)

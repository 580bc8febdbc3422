"""What Xero's and QuickBooks' import files share: a row for each line, and a bill that is all to be paid."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from invoice_assets.model.money import format_money, to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import decimals_of, plain_number
from invoice_assets.publishing.export.layout import Files, Layout
from invoice_assets.publishing.sheets import Worksheet, csv_bytes

DEDUCTIONS = {"withheld": "Withheld", "prepaid": "Paid in advance"}
COLLECTED = {"direct_debit": "Paid by direct debit", "card": "Paid by card", "cash": "Paid in cash"}
LONGEST_DESCRIPTION = 3900
MOST_LINES_NAMED = 5

Cells = Mapping[str, Any]


def payable_lines(bill: TableRow, layout: Layout) -> list[TableRow]:
    """Neither importer knows of withholding or deposits, so those are lines, and the bill's total is what is to pay."""
    taken_off = (
        {"description": words, "net_minor": -bill[f"{kind}_minor"], "tax_minor": 0, "quantity": None}
        | {"account_code": layout.account_codes.get(kind), "tax_code": layout.no_tax_code}
        for kind, words in DEDUCTIONS.items()
        if bill[f"{kind}_minor"]
    )
    return [*bill["bill_lines"], *taken_off]


def description(line: TableRow) -> str:
    return " ".join((line["description"] or line["item_code"] or "Item").split())[:LONGEST_DESCRIPTION]


def sheet_obstacles(bill: TableRow, layout: Layout, *, needs_tax_codes: bool) -> Iterator[str]:
    if bill["invoice_date"] and not bill["due_date"] and bill["gross_minor"] >= 0:
        unread = f"its terms, “{terms}”, are not understood" if (terms := bill.get("terms")) else "no terms"
        yield f"It has no due date and {unread}: correct the due date, or give payment_terms in suppliers or [export]"
    if lines := _lacking(bill, "account_code"):
        yield f"No account code for {lines}: choose one on the invoice, or give account_code in suppliers"
    if needs_tax_codes and (lines := _lacking(bill, "tax_code")):
        rates = {line["tax_rate_pct"] for line in bill["bill_lines"] if not line["tax_code"]} - {None}
        listed = " and ".join(f"{plain_number(rate)}%" for rate in sorted(rates))
        remedy = f"give one for {listed} in [export] tax_codes" if rates else "check its tax, as it shows no rate"
        yield f"No tax code for {lines}: choose one on the invoice, or {remedy}"
    for kind in DEDUCTIONS:
        if bill[f"{kind}_minor"] and not (kind in layout.account_codes and (layout.no_tax_code or not needs_tax_codes)):
            amount = format_money(bill[f"{kind}_minor"], bill["currency"])
            yield f"{amount} is {kind}, which needs account_codes.{kind} and no_tax_code in [export]"
    amounts = (line[name] for line in payable_lines(bill, layout) for name in ("net_minor", "tax_minor"))
    if any(decimals_of(to_major(minor, bill["currency"]).normalize()) > 2 for minor in amounts):
        yield f"{layout.label} keeps only two decimals of an amount"


def _lacking(bill: TableRow, code: str) -> str:
    numbers = [str(line["line"]) for line in bill["bill_lines"] if not line[code]]
    more = " and others" * (len(numbers) > MOST_LINES_NAMED)
    return f"line{'s' * (len(numbers) > 1)} {', '.join(numbers[:MOST_LINES_NAMED])}{more}" if numbers else ""


@dataclass
class _File:
    numbers: set[str] = field(default_factory=set)
    bills: list[TableRow] = field(default_factory=list)
    row_count: int = 0


@dataclass(frozen=True)
class ImportSheet:
    headings: Sequence[str]
    rows: Callable[[TableRow, Layout], Iterator[Cells]]
    most_rows: int
    most_bills: int

    def files(self, stem: str, bills: Sequence[TableRow], layout: Layout) -> Files:
        """Rows with one number are taken for one bill, whatever their supplier, so such bills go in separate files."""
        files: list[_File] = []
        for bill in bills:
            number, size = bill["invoice_id"].casefold(), len(payable_lines(bill, layout))
            roomy = (each for each in files if each.row_count + size <= self.most_rows)
            file = next(
                (each for each in roomy if len(each.bills) < self.most_bills and number not in each.numbers), None
            )
            if file is None:
                files.append(file := _File())
            file.numbers.add(number)
            file.bills.append(bill)
            file.row_count += size
        stems = [stem] if len(files) == 1 else [f"{stem}-{n}of{len(files)}" for n in range(1, len(files) + 1)]
        return {
            f"{name}-{layout.format}.csv": partial(self._content, file.bills, layout)
            for name, file in zip(stems, files, strict=True)
        }

    def _content(self, bills: Sequence[TableRow], layout: Layout) -> bytes:
        """Without a byte order mark, which an importer may take for part of the first heading."""
        rows = [list(map(cells.get, self.headings)) for bill in bills for cells in self.rows(bill, layout)]
        return csv_bytes(Worksheet("Bills", self.headings, rows)).removeprefix(BOM_UTF8)

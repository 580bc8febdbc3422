"""Each line's account and tax code. Every code is one that a person or a table gave."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import count, product

import pyarrow as pa

from invoice_assets.model.company import Company
from invoice_assets.model.schema import TableRow
from invoice_assets.model.settings import ExportSettings
from invoice_assets.records.actions import ChooseCodes, CodedLine
from invoice_assets.records.batches import exports_table
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import decisions_about, in_force, teaching
from invoice_assets.values.tax_ids import tax_key
from invoice_assets.values.text import squeezed

CODES = ("account_code", "tax_code")
# These go with the goods, unless they have an account of their own.
CHARGES = ("shipping", "fee", "discount", "rounding")
OWN_CHOICE = "chosen for this invoice"
NO_TAX_CHARGED = re.compile(r"reverse|zero|exempt|free|scope|\bno[ -](?:vat|tax|gst)|\bnone\b|^ec\b|import", re.I)
PERCENTAGE = re.compile(r"(\d+(?:[.,]\d+)?) ?%")

Offer = tuple[str | None, str]
"""A code, and where it comes from."""


def supplier_keys(bill: TableRow) -> list[str]:
    """Either finds the supplier again, should its name or its ID change."""
    name, tax_id = squeezed(bill["supplier_name"] or ""), tax_key(bill["listed_tax_id"])
    return [key for key in (name, tax_id and f"{bill['supplier_id']}|{tax_id}") if key]


def main_line(lines: Iterable[TableRow]) -> TableRow:
    return max(lines, key=lambda line: (line["kind"] not in CHARGES, abs(line["net_minor"])))


def _is_taxed_at(line: TableRow, rate: Decimal) -> bool:
    """Where the invoice shows no rate, by whether this one gives the line's tax."""
    if line["tax_rate_pct"] is not None or not line["tax_minor"]:
        return rate == (line["tax_rate_pct"] or 0)
    return bool(rate and abs(line["net_minor"] * rate / 100 - line["tax_minor"]) <= 1)


class Coder:
    def __init__(self, company: Company, settings: ExportSettings, orders: pa.Table) -> None:
        self._company, self._settings = company, settings
        self._orders = {(row["po_id"], row["line"]): row for row in orders.to_pylist()}
        self._chosen: dict[tuple[object, ...], str] = {}
        self._taught: dict[tuple[object, ...], list[tuple[str, Binding]]] = defaultdict(list)
        log = decisions_about(company, ChooseCodes)
        kept = {decision.number for decision in teaching(log)}
        for decision in in_force(log):
            if isinstance(choice := decision.action, ChooseCodes):
                for line in choice.lines:
                    self._learn(line, decision.binding, choice.supplier_keys if decision.number in kept else [])

    def coded(self, bill: TableRow, supplier: TableRow) -> TableRow:
        """Its lines also get `account_code_source` and `tax_code_source`, in words."""
        bill = bill | {"supplier_keys": supplier_keys(bill)}
        lines, seen = bill["bill_lines"], defaultdict[str, Iterator[int]](count)
        main, has_one_rate = main_line(lines), len({line["tax_rate_pct"] for line in lines} - {None}) < 2
        # Where no line pairs with an order line, the goods are on all that the invoice uses.
        used = [] if any(line.get("po_line") for line in lines) else self._order_lines(bill["usage"])
        for line in lines:
            line["item"] = squeezed(line["description"] or "")
            line["namesakes_before"] = next(seen[line["item"]])
            line["ordered"] = self._order_lines([line]) if line.get("po_line") or line["kind"] in CHARGES else used
        for line in sorted(lines, key=lambda line: line is not main):
            accounts = self._accounts(bill, line, main, supplier)
            taxes = self._tax_codes(bill, line, main, supplier, has_one_rate)
            for name, offers in zip(CODES, (accounts, taxes), strict=True):
                line[name], line[f"{name}_source"] = next((offer for offer in offers if offer[0]), (None, None))
        is_ordered = any(row["account_code"] == main["account_code"] for row in main["ordered"])
        return bill | {"ordered_account": main["account_code"] if is_ordered else None}

    def _learn(self, line: CodedLine, binding: Binding, suppliers: list[str]) -> None:
        item = squeezed(line.description or "")
        for name, rate in zip(CODES, (None, line.tax_rate_pct), strict=True):
            if code := getattr(line, name):
                self._chosen[name, rate, binding, item, line.namesakes_before] = code
                for supplier, scope in product(suppliers, (item, None) if name in line.leads else (item,)):
                    self._taught[name, rate, supplier, scope].append((code, binding))

    def _accounts(self, bill: TableRow, line: TableRow, main: TableRow, supplier: TableRow) -> Iterator[Offer]:
        yield from self._specific("account_code", None, bill, line)
        if line["kind"] in CHARGES:
            yield self._settings.account_codes.get(line["kind"]), "from the settings"
            yield main.get("account_code"), f"as line {main['line']}"
        yield from self._remembered("account_code", None, bill, None)
        yield supplier.get("account_code"), "from the supplier list"
        yield from (self._last_exported[key] for key in bill["supplier_keys"] if key in self._last_exported)

    def _tax_codes(
        self, bill: TableRow, line: TableRow, main: TableRow, supplier: TableRow, has_one_rate: bool
    ) -> Iterator[Offer]:
        rate, settings = line["tax_rate_pct"], self._settings
        yield from self._specific("tax_code", rate, bill, line, lambda code: self._fits(code, line, if_unknown=True))
        if line["kind"] == "rounding":
            yield settings.no_tax_code or settings.tax_codes.get(Decimal(0)), "from the settings"
        if line["kind"] == "rounding" or (line["kind"] in CHARGES and rate == main["tax_rate_pct"]):
            yield main.get("tax_code"), f"as line {main['line']}"
        yield from self._remembered("tax_code", rate, bill, None)
        if (default := supplier.get("tax_code")) and self._fits(default, line, if_unknown=has_one_rate):
            yield default, "from the supplier list"
        by_rate = [code for each, code in settings.tax_codes.items() if _is_taxed_at(line, each)]
        if len(by_rate) == 1 and not bill["is_only_a_total"]:  # which may include tax
            yield by_rate[0], "from the settings"

    def _specific(
        self, name: str, rate: Decimal | None, bill: TableRow, line: TableRow, fits: Callable[[str], bool] = bool
    ) -> Iterator[Offer]:
        """What was said of this very line, of its order line, or of the same item on another invoice."""
        if self._chosen:
            yield self._chosen.get((name, rate, Binding.of(bill), line["item"], line["namesakes_before"])), OWN_CHOICE
        ordered = line["ordered"]
        if len(codes := {row[name] for row in ordered}) == 1 and (code := codes.pop()) and fits(code):
            yield code, f"from order {ordered[0]['po_id']}"
        yield from self._remembered(name, rate, bill, line["item"])

    def _order_lines(self, billed: Iterable[TableRow]) -> list[TableRow]:
        return [row for each in billed if (row := self._orders.get((each.get("po_id"), each.get("po_line"))))]

    def _remembered(self, name: str, rate: Decimal | None, bill: TableRow, item: str | None) -> Iterator[Offer]:
        """Of an item, or with none of the supplier. A choice for one line leaves its invoice's others alone."""
        for supplier in bill["supplier_keys"]:
            for code, binding in reversed(self._taught.get((name, rate, supplier, item), ())):
                if binding != Binding.of(bill):
                    yield code, f"chosen for {binding.document_id}"

    def _fits(self, code: str, line: TableRow, *, if_unknown: bool) -> bool:
        """Whether a table's code can be that of the line's rate, by the settings or else by its own name."""
        rates = [each for each, listed in self._settings.tax_codes.items() if listed == code]
        if not rates and NO_TAX_CHARGED.search(code):
            rates = [Decimal(0)]
        rates = rates or [Decimal(number.replace(",", ".")) for number in PERCENTAGE.findall(code)]
        return any(_is_taxed_at(line, rate) for rate in rates) if rates else if_unknown

    @cached_property
    def _last_exported(self) -> dict[str, Offer]:
        columns = ["ordered_account", "invoice_id", "supplier_id", "supplier_name", "listed_tax_id"]
        exports = exports_table(self._company, columns)
        exports = exports.filter(exports["ordered_account"].is_valid())
        last = exports.group_by(columns[2:], use_threads=False).aggregate([(name, "last") for name in columns[:2]])
        return {
            key: (row["ordered_account_last"], f"as the exported bill {row['invoice_id_last']}")
            for row in last.to_pylist()
            for key in supplier_keys(row)
        }

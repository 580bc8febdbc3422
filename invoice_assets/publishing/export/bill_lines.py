"""The lines that the ERP gets. Their net and tax come to what is payable, withheld and prepaid, to the cent."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from invoice_assets.model.invoice import Invoice
from invoice_assets.model.money import to_minor
from invoice_assets.publishing.export.tax_bands import Band, arrangement, shares, tax_bands
from invoice_assets.values.charges import charge_kind

BillLine = dict[str, Any]

DESCRIPTIONS = {
    "shipping": "Shipping",
    "fee": "Fees",
    "discount": "Discount",
    "rounding": "Rounding",
    "unitemised": "Not itemised",
}
# In minor units, beyond half a unit for each line.
SLACK = 4


class Itemisation(NamedTuple):
    lines: list[BillLine]
    includes_tax: bool = False

    @property
    def amounts(self) -> list[int]:
        return [line["amount_minor" if self.includes_tax else "net_minor"] for line in self.lines]


def balanced_amounts(invoice: Invoice, currency: str, read_lines: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The amounts and `bill_lines` of a row of `exports`. `read_lines` are its rows of `invoice_lines`."""

    def minor(*names: str) -> int:
        return sum(to_minor(amount, currency) for name in names if (amount := getattr(invoice, name)))

    settled = {
        "payable_minor": minor("payable"),
        "withheld_minor": minor("withholding", "deductions"),
        "prepaid_minor": minor("prepaid"),
    }
    whole, tax = sum(settled.values()), minor("tax")
    net, slack = whole - tax - minor("rounding", "final_rounding"), SLACK + len(read_lines) // 2
    bands = tax_bands(invoice.taxes, currency, net, None if invoice.tax is None else tax, slack)
    stated = {"shipping": minor("shipping"), "fee": minor("fees"), "discount": -minor("discount")}
    charges = [_added(kind, amount) for kind, amount in stated.items() if amount]

    itemised = _itemised(_items(invoice, read_lines), charges, net, tax, slack) if invoice.has_all_lines else None
    lines = (itemised and _taxed(itemised, bands)) or _unitemised(charges, bands)
    if rounding := whole - sum(line["net_minor"] + line["tax_minor"] for line in lines):
        lines.append(_added("rounding", rounding))
    last_read = max(line.get("line", 0) for line in lines)
    for number, line in enumerate((line for line in lines if "line" not in line), last_read + 1):
        line["line"] = number
    return (
        settled
        | _sums(lines)
        | {"tax_minor": tax, "final_rounding_minor": minor("final_rounding"), "bill_lines": lines}
    )


def _added(kind: str, amount: int, **tax: Any) -> BillLine:
    line = {"kind": kind, "description": DESCRIPTIONS[kind], "amount_minor": amount, "net_minor": amount}
    return line | {"tax_minor": 0, "tax_rate_pct": None} | tax


def _items(invoice: Invoice, read_lines: Sequence[Mapping[str, Any]]) -> list[BillLine]:
    """A line that bills an order line is an item, whatever it is called."""
    return [
        {
            **line,
            "kind": (not line["po_line"] and charge_kind(line["description"])) or "item",
            "net_minor": line["net_minor"] or 0,
            "amount_minor": line["amount_minor"] or line["net_minor"] or 0,
            "tax_rate_pct": invoice.lines[line["line"] - 1].tax_rate_pct,
        }
        for line in read_lines
    ]


def _itemised(items: list[BillLine], charges: list[BillLine], net: int, tax: int, slack: int) -> Itemisation | None:
    """Each charge may be among the lines already, and the lines may include tax. The sum tells."""

    def gap(choice: Itemisation) -> int:
        return abs(sum(choice.amounts) - net - tax * choice.includes_tax)

    choices = (
        Itemisation([*items, *added], includes_tax)
        for includes_tax in (False, True)
        for count in range(len(charges), -1, -1)
        for added in combinations(charges, count)
    )
    best = min(choices, key=gap)
    return best if items and gap(best) <= slack else None


def _taxed(itemised: Itemisation, bands: Sequence[Band]) -> list[BillLine] | None:
    """None where it cannot be told which rate each line is under."""
    for lines, includes_tax in (itemised, _with_split_charge(itemised, bands)):
        amounts = Itemisation(lines, includes_tax).amounts
        chosen = arrangement(amounts, [line["tax_rate_pct"] for line in lines], bands, includes_tax=includes_tax)
        if chosen and len(set(chosen)) == len(bands):
            break
    else:
        return None
    taxed = list(lines)
    for index, band in enumerate(bands):
        members = [place for place, choice in enumerate(chosen) if choice == index]
        for place, tax in zip(members, shares(band.tax, [amounts[place] for place in members]), strict=True):
            net = amounts[place] - tax * includes_tax
            taxed[place] = lines[place] | {"net_minor": net, "tax_minor": tax, "tax_rate_pct": band.rate_pct}
    return taxed


def _with_split_charge(itemised: Itemisation, bands: Sequence[Band]) -> Itemisation:
    """A discount or charge on the whole invoice may be shared between its rates."""
    *items, last = itemised.lines
    if "line" in last or itemised.includes_tax or any(line["tax_rate_pct"] is None for line in items):
        return itemised
    for band in bands:
        if rest := band.net - sum(line["net_minor"] for line in items if line["tax_rate_pct"] == band.rate_pct):
            items.append(_added(last["kind"], rest, tax_rate_pct=band.rate_pct))
    return Itemisation(items)


def _unitemised(charges: list[BillLine], bands: Sequence[Band]) -> list[BillLine]:
    """One line a rate. The charges stay apart only under a single rate, as only then is theirs known."""
    rest = bands[0].net - sum(charge["net_minor"] for charge in charges)
    if len(bands) == 1 and rest * bands[0].net > 0:
        return _taxed(Itemisation([_added("unitemised", rest), *charges]), bands) or []
    return [_added("unitemised", band.net, tax_minor=band.tax, tax_rate_pct=band.rate_pct) for band in bands]


def _sums(lines: Sequence[BillLine]) -> dict[str, int | None]:
    def net(*kinds: str) -> int:
        return sum(line["net_minor"] for line in lines if line["kind"] in kinds)

    return {
        "subtotal_minor": net("item", "fee", "unitemised"),
        "shipping_minor": net("shipping") or None,
        "discount_minor": -net("discount") or None,
        "rounding_minor": net("rounding") or None,
    }

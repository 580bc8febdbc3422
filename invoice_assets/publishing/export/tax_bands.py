"""An invoice's net and tax by rate, and which lines fall under each rate. Money is in minor units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, pairwise, product

from invoice_assets.model.invoice import TaxLine
from invoice_assets.model.money import to_minor

# Lines that state no rate are tried under every rate, up to this many ways.
MOST_ARRANGEMENTS = 5000
HIGHEST_IMPLIED_RATE = 30


@dataclass(frozen=True)
class Band:
    rate_pct: Decimal | None
    net: int
    tax: int
    slack: int = 0
    """How far out the net may be, as one that is worked back from its tax is only near."""


def tax_bands(taxes: Sequence[TaxLine], currency: str, net: int, tax: int | None, slack: int) -> list[Band]:
    """They add up to `net` and `tax` exactly. Where the printed taxes do not, there is one band."""
    whole = [Band(None if tax is None else _implied_rate(net, tax), net, tax or 0, slack)]
    bands = [_band(each, currency, slack) for each in taxes if each.rate_pct and each.amount]
    if not bands or abs(sum(band.tax for band in bands) - (tax or 0)) > slack:
        return whole
    # What is not taxed goes the way of the whole, unless it is printed otherwise, as a returned deposit is.
    printed_untaxed = sum(to_minor(each.base, currency) for each in taxes if each.rate_pct == 0 and each.base)
    if _untaxed(bands, net) * net < 0 and _untaxed(bands, net - printed_untaxed):
        bands = _stacked(bands)
        if _untaxed(bands, net) * net < 0:
            return whole
    if untaxed := _untaxed(bands, net):
        bands.append(Band(Decimal(0), untaxed, 0, sum(band.slack for band in bands)))
    first, *others = bands
    net_left, tax_left = net - sum(band.net for band in others), (tax or 0) - sum(band.tax for band in others)
    return [replace(first, net=net_left, tax=tax_left), *others]


def arrangement(
    amounts: Sequence[int], rates: Sequence[Decimal | None], bands: Sequence[Band], *, includes_tax: bool
) -> Sequence[int] | None:
    """The band of each amount, if just one way of putting them under the rates makes each band's sum."""
    if len(bands) == 1:
        return [0] * len(amounts)
    every = range(len(bands))
    choices = [
        [index for index in every if bands[index].rate_pct == rate] or (every if amount else [0])
        for amount, rate in zip(amounts, rates, strict=True)
    ]
    if len(bands) ** sum(len(choice) > 1 for choice in choices) > MOST_ARRANGEMENTS:
        return None

    def fits(chosen: Sequence[int]) -> bool:
        left = [band.net + band.tax * includes_tax for band in bands]
        for amount, index in zip(amounts, chosen, strict=True):
            left[index] -= amount
        return all(abs(gap) <= band.slack for gap, band in zip(left, bands, strict=True))

    fitting = list(filter(fits, product(*choices)))
    return fitting[0] if len(fitting) == 1 else None


def shares(whole: int, weights: Sequence[int]) -> list[int]:
    """In proportion, and to the cent: each running total is rounded, so no cent is lost."""
    total = sum(weights)
    if not total:
        return [whole, *[0] * (len(weights) - 1)]
    running = (round(Decimal(whole) * so_far / total) for so_far in accumulate(weights, initial=0))
    return [after - before for before, after in pairwise(running)]


def _band(tax: TaxLine, currency: str, slack: int) -> Band:
    assert tax.rate_pct and tax.amount
    base = tax.amount * 100 / tax.rate_pct if tax.base is None else tax.base
    looseness = int(100 / abs(tax.rate_pct)) if tax.base is None else 0
    return Band(tax.rate_pct, to_minor(base, currency), to_minor(tax.amount, currency), slack + looseness)


def _untaxed(bands: Sequence[Band], net: int) -> int:
    rest = net - sum(band.net for band in bands)
    return rest if abs(rest) > sum(band.slack for band in bands) else 0


def _stacked(bands: Sequence[Band]) -> list[Band]:
    """Taxes on one base, such as a federal and a state one, are one rate."""
    merged: list[Band] = []
    for band in sorted(bands, key=lambda band: -abs(band.net)):
        if merged and abs(merged[-1].net - band.net) <= merged[-1].slack + band.slack:
            below = merged.pop()
            band = replace(
                below, rate_pct=(below.rate_pct or 0) + (band.rate_pct or Decimal(0)), tax=below.tax + band.tax
            )
        merged.append(band)
    return merged


def _implied_rate(net: int, tax: int) -> Decimal | None:
    """Only a whole or half percentage that gives the tax to the cent; any other is a mix of rates."""
    rate = Decimal(round(Decimal(200) * tax / net)) / 2 if net else Decimal(0)
    return rate if 0 <= rate <= HIGHEST_IMPLIED_RATE and abs(net * rate / 100 - tax) < 1 else None

"""What a document bills: its items, and the sums that follow from them."""

from copy import copy
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tools.drawing.house_style import HouseStyle

ZERO = Decimal(0)


@dataclass
class Item:
    quantity: Decimal
    price: Decimal
    discount_pct: Decimal
    rate: Decimal
    amount: Decimal


class Tax(NamedTuple):
    name: str
    rate: Decimal
    base: Decimal
    amount: Decimal


class Bill:
    def __init__(self, style: HouseStyle, count: int) -> None:
        self.is_taxed = style.chance(0.4 if style.is_terse else 0.78)
        self.is_inclusive = self.is_taxed and style.chance(0.14)
        self.has_line_discounts = style.chance(0.13)
        rates = [style.common(style.rates) for _ in range(1 + style.chance(0.25))] if self.is_taxed else [ZERO]
        ones = style.choice([0, 0.3, 0.6, 1])
        self.items = [self._item(style, style.choice(rates), style.chance(ones)) for _ in range(count)]
        if style.chance(0.12):  # as nights at a hotel are
            self.items = [copy(style.choice(self.items[:2])) for _ in self.items]
        if style.chance(0.08):  # samples seldom multiply out
            for item in style.some(self.items, 1, 5):
                item.price = style.any_amount()
        if count > 2 and style.chance(0.06):
            self.items[style.randrange(1, count)].amount = ZERO
        if count > 1 and style.chance(0.08):
            last = self.items[-1]
            last.price = last.amount = -style.rounded(self.items[0].amount / 10)
            last.quantity, last.discount_pct = Decimal(1), ZERO
        self.goods = sum((item.amount for item in self.items), ZERO)
        self.of_items = self.goods
        self.goods += style.any_amount() * style.chance(0.04)
        self.discount_pct = Decimal(style.choice([2, 3, 5, 10, 15, 20]))
        small = style.rounded(min(style.any_amount(), self.goods / style.randint(3, 12)))
        sizes = {
            "discount": -style.rounded(self.goods * self.discount_pct / 100),
            "shipping": small,
            "fee": style.rounded(small / style.randint(1, 4)),
        }
        shares = {"discount": 0.16, "shipping": 0.18, "fee": 0.1}
        self.charges = {
            role: amount for role, amount in sizes.items() if style.chance(shares[role] / (1 + 3 * style.is_terse))
        }
        self.after_tax = {role for role in self.charges if style.chance(0.15 if role == "discount" else 0.5)}
        self.taxable = self.goods + sum(amount for role, amount in self.charges.items() if role not in self.after_tax)
        self.taxes = [tax for rate in dict.fromkeys(rates) for tax in self._taxes(style, rate)]
        self.tax = sum((tax.amount for tax in self.taxes), ZERO)
        self.net = self.taxable - self.tax * self.is_inclusive
        exact = self.net + self.tax + sum(self.charges[role] for role in self.after_tax)
        is_rounded = style.chance(0.35 if style.locale in ("en_IN", "sv_SE", "cs_CZ") else 0.02)
        self.rounding = round(exact) - exact if is_rounded else ZERO
        self.gross = exact + self.rounding
        part = style.rounded(self.gross * style.randint(1, 7) / 10)
        self.paid = style.pick({None: 15, ZERO: 1.5, self.gross: 2.5, part: 1.5})
        self.previous = style.any_amount() if style.chance(0.05) else None
        self.withheld = style.rounded(self.net * style.choice([2, 5, 15, 20]) / 100) if style.chance(0.04) else None
        self.due = self.gross - (self.paid or 0) + (self.previous or 0) - (self.withheld or 0)

    def _item(self, style: HouseStyle, rate: Decimal, is_single: bool) -> Item:
        counts = {style.randint(2, 12): 6, style.randint(1, 60) * 5: 2, style.randint(1, 160) / 4: 1}
        quantity, price = Decimal(1 if is_single else style.pick(counts)), style.any_amount()
        discount = Decimal(style.choice([0, 5, 10, 12, 25]) * self.has_line_discounts)
        return Item(quantity, price, discount, rate, style.rounded(quantity * price * (100 - discount) / 100))

    def _taxes(self, style: HouseStyle, rate: Decimal) -> list[Tax]:
        share = sum(item.amount for item in self.items if item.rate == rate) / self.of_items
        base = style.rounded(self.taxable * share * 100 / (100 + rate * self.is_inclusive))
        parts = [rate / len(style.tax_names)] * len(style.tax_names)
        if len(parts) == 2 and style.locale != "en_IN":
            parts = [rate - 2, Decimal(2)]
        named = zip(style.tax_names, parts, strict=True) if base and rate else ()
        return [Tax(name, part, base, style.rounded(base * part / 100)) for name, part in named]

"""The figures of an e-invoice. They are kept as stated, since the sender's rounding rule is not ours to redo."""

import re
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import product

from invoice_assets.extraction.einvoice.tree import Node
from invoice_assets.model.invoice import Doubt, Invoice, InvoiceLine, TaxLine
from invoice_assets.model.signs import negated_line
from invoice_assets.model.totals import CENT, TOLERANCE, ZERO

# UNTDID 7161: delivery, freight service, shipping and handling.
SHIPPING_CODES = {"DL", "FC", "SAA"}
SHIPPING_WORDS = re.compile(
    r"freight|shipping|carriage|delivery|postage|transport|versand|fracht|\bport(o|es)?\b|livraison|env[ií]o|"
    r"spedizion|trasport|verzend|vracht|fra[kg]t|rahti|doprav|wysyłk|dostaw",
    re.IGNORECASE,
)
TOTALS = ("line_total", "subtotal", "gross", "prepaid", "amount_due")


@dataclass(frozen=True)
class Amounts:
    document: Node
    currency: str | None

    def stated(self, term: str, node: Node | None = None) -> Decimal | None:
        return (node or self.document).number(term, self.currency)

    def or_zero(self, term: str, node: Node | None = None) -> Decimal:
        return self.stated(term, node) or ZERO

    def sum_of(self, term: str) -> Decimal:
        return sum((node.as_number() for node in self.document.all(term, self.currency)), ZERO) or ZERO

    def gross(self) -> Decimal | None:
        gross, due = self.stated("gross"), self.stated("amount_due")
        if gross is None and due is not None:
            return due + self.or_zero("prepaid") + self.sum_of("withheld") - self.or_zero("rounding")
        return gross

    def subtotal(self) -> Decimal | None:
        subtotal = self.stated("subtotal")
        return self.stated("line_total") if subtotal is None else subtotal

    def tax(self) -> Decimal | None:
        """UBL outside EN 16931 may give one total for each kind of tax."""
        totals = {node.as_number() for node in self.document.all("tax", self.currency)}
        if len(totals) == 1:
            return totals.pop()
        amounts = [tax.amount for tax in self.taxes() if tax.amount is not None]
        return sum(amounts, ZERO) if amounts else None

    def taxes(self) -> tuple[TaxLine, ...]:
        return tuple(
            TaxLine(node.number("tax.rate"), self.stated("tax.base", node), amount)
            for node in self.document.all("taxes")
            if (amount := self.stated("tax.amount", node)) is not None
        )

    def adjustments(self) -> dict[str, Decimal | None]:
        """Shipping, fees and discount on the whole document."""
        shipping = self.sum_of("freight")
        fees, discount = self.sum_of("fees"), ZERO
        for node in self.document.all("adjustments"):
            amount = self.or_zero("adjustment.amount", node)
            if not node.flag("adjustment.is_charge"):
                discount += amount
            elif is_shipping(node):
                shipping += amount
            else:
                fees += amount
        if charges := self.stated("charge_total"):
            fees = charges - shipping
        discount = self.stated("allowance_total") or discount
        return {"shipping": shipping or None, "fees": fees or None, "discount": discount or None}

    def billed_lines(self) -> list[Node]:
        """A line with no amount and no quantity is a heading or a remark."""
        terms = ("line.amount", "line.quantity", "line.amount_with_tax")
        return [node for node in self.document.all("lines") if any(map(node.number, terms))]

    def line(self, node: Node) -> InvoiceLine:
        amount, quantity = self.stated("line.amount", node), self.stated("line.quantity", node)
        price, rate = node.number("line.price", self.currency), node.number("line.tax_rate")
        if amount is None and (with_tax := node.number("line.amount_with_tax")) is not None:
            amount = (with_tax * 100 / (100 + abs(rate or ZERO))).quantize(CENT, ROUND_HALF_UP)
        # Some senders repeat the billed quantity as the base of a price that is for one unit.
        if price is not None and not (quantity and amount and abs(price * quantity - amount) < TOLERANCE):
            price /= node.number("line.base_quantity") or 1
        if amount is not None and quantity and (price is None or node.first("line.adjustments")):
            # The price that is held against the order is the one after the line's own discounts and charges.
            price = amount / quantity
        if price and price < 0 and quantity:
            price, quantity = -price, -quantity
        line = InvoiceLine(
            item_code=node.text("line.item_code"),
            description=node.text("line.description"),
            quantity=quantity,
            unit_price=None if price is None else shortened(price),
            amount=amount,
            po_id=node.text("line.po_id"),
            po_line=node.reference("line.po_line"),
            buyer_item_code=node.reference("line.buyer_item_code"),
            tax_rate_pct=rate,
            unit=node.text("line.unit"),
        )
        return negated_line(line) if node.flag("line.is_reversed") else line

    def completed(self, invoice: Invoice) -> Invoice:
        """With the figures that the format leaves to follow from the others."""
        if invoice.gross is None:
            return invoice
        lines = sum((line.amount or ZERO for line in invoice.lines), ZERO)
        if invoice.subtotal is None:
            is_tax_inside = invoice.has_all_lines and all(
                node.first("line.amount_with_tax") for node in self.billed_lines()
            )
            return _with_tax_of_lines(invoice, lines, self._lines_with_tax()) if is_tax_inside else invoice
        if self.document.flag("is_net_of_advances") and lines > invoice.subtotal:
            return replace(invoice, discount=lines - invoice.subtotal)
        charge, discount = self._counted_charges(invoice.gross - invoice.subtotal - (invoice.tax or ZERO))
        return replace(
            invoice,
            subtotal=invoice.subtotal + charge - discount,
            fees=(invoice.fees or ZERO) + charge or None,
            discount=(invoice.discount or ZERO) + discount or None,
        )

    def _lines_with_tax(self) -> Decimal:
        return sum((self.or_zero("line.amount_with_tax", node) for node in self.billed_lines()), ZERO)

    def _counted_charges(self, gap: Decimal) -> tuple[Decimal, Decimal]:
        """The charge and the discount, of those that a total may or may not include, that this one does."""
        terms = ("possible_charges", "possible_surcharges", "possible_discounts")
        others = list(product((ZERO, self.or_zero("rounding")), (ZERO, self.sum_of("withheld"))))
        for charge, surcharge, discount in product(*((ZERO, self.sum_of(term)) for term in terms)):
            if any(abs(charge + surcharge - discount + added - taken - gap) < TOLERANCE for added, taken in others):
                return charge + surcharge, discount
        return ZERO, ZERO

    def doubts(self) -> list[Doubt]:
        doubts = []
        for term in TOTALS:
            nodes = self.document.all(term)
            values = {node.as_number() for node in nodes if node.is_in(self.currency)}
            if nodes and not values:
                doubts.append(Doubt("currency", f"{nodes[0].name} is in {nodes[0].currency}, not {self.currency}"))
            elif len(values) > 1:
                doubts.append(Doubt("gross", f"The e-invoice gives {len(values)} different values of {nodes[0].name}"))
        for rule in self.document.syntax.doubts:
            if nodes := self.document.found(rule.when):
                doubts.append(Doubt(rule.field, rule.reason.format(" ".join(node.content for node in nodes)[:200])))
        return doubts


def _with_tax_of_lines(invoice: Invoice, net: Decimal, with_tax: Decimal) -> Invoice:
    """A simplified invoice has only lines that include their tax."""
    bases: dict[Decimal, Decimal] = {}
    for line in invoice.lines:
        if line.tax_rate_pct:
            bases[line.tax_rate_pct] = bases.get(line.tax_rate_pct, ZERO) + (line.amount or ZERO)
    taxes = tuple(
        TaxLine(rate, base, (base * rate / 100).quantize(CENT, ROUND_HALF_UP)) for rate, base in bases.items()
    )
    return replace(invoice, subtotal=net, tax=with_tax - net, taxes=taxes)


def is_shipping(charge: Node) -> bool:
    reason = charge.text("adjustment.reason") or ""
    return charge.text("adjustment.code") in SHIPPING_CODES or bool(SHIPPING_WORDS.search(reason))


def shortened(price: Decimal) -> Decimal:
    """A quotient, without endless decimals or an exponent."""
    return Decimal(f"{price:.6f}" if -int(price.as_tuple().exponent) > 6 else f"{price:f}")

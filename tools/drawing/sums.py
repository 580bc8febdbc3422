"""The totals, and the other places in which a document prints sums of money."""

from decimal import Decimal

from tools.drawing import facts
from tools.drawing.bill import ZERO, Bill, Tax
from tools.drawing.boxes import CENTRE, LEFT, RIGHT, Box, grid, spread, stack, tag
from tools.drawing.facts import Fact
from tools.drawing.house_style import HouseStyle
from tools.drawing.table import Table

LONG_TAX_NAMES = {
    "CGST": "Central Goods and Services Tax (CGST)", "SGST": "State Goods and Services Tax (SGST)",
    "IGST": "Integrated Tax", "VAT": "Value Added Tax", "GST": "Goods and Services Tax", "Tax": "Taxes and Surcharges",
}  # fmt: skip


class Sums:
    def __init__(self, style: HouseStyle, bill: Bill, width: float, sign: int, is_credit: bool) -> None:
        self.style, self.bill, self.width, self.sign, self.is_credit = style, bill, width, sign, is_credit
        self.is_settled = any(amount is not None for amount in (bill.paid, bill.previous, bill.withheld))
        # Some invoices do not add up, and are read as they are printed.
        self.slip = style.choice(["subtotal", "tax", "gross"]) if style.chance(0.05) else ""
        self.error = style.any_amount()

    def money(self, amount: Decimal, *roles: str) -> str:
        rank = "total" if {"gross", "due"} & set(roles) else "sums"
        return self.style.money((amount + self.error * (self.slip in roles)) * self.sign, rank, *roles)

    def fact(self, concept: str, amount: Decimal, *roles: str) -> Fact:
        return self.style.caption(concept, self.style.tax_names[0]), self.money(amount, *roles)

    def headline(self) -> Fact:
        """What is to be paid, as it is repeated in a heading or on a slip."""
        bill = self.bill
        if bill.due != bill.gross:
            return self.fact("due", bill.due, "due")
        return self.fact(self.style.choice(["due", "gross"]), bill.gross, "gross")

    def blocks(self, table: Table) -> tuple[Box, Box]:
        """The totals, and a summary of the taxes or nothing."""
        style, bill = self.style, self.bill
        has_summary = bool(bill.taxes) and style.chance(0.15 if style.language == "en" else 0.3)
        is_brief = (has_summary or (table.has_sums and bool(bill.taxes))) and not bill.charges and style.chance(0.5)
        listed = [] if is_brief else self._before_total()
        listed += [self.fact("rounding", bill.rounding, "rounding")] * bool(bill.rounding)
        total, after = self._total(), self._after_total()
        included = self._included() if bill.is_inclusive and not is_brief else []
        if style.chance(0.03):
            listed = total + listed + included + after
        elif style.chance(0.3):
            listed = listed + included + total + after
        else:
            listed = listed + total + (after + included if style.chance(0.3) else included + after)
        if style.chance(0.08):
            count = style.digits(style.any_amount(), style.choice([0, 2]))
            listed.insert(style.choice([0, len(listed)]), (style.caption("not_money"), count))
        if self.width < 300 and style.chance(0.6):
            tendered = (bill.gross // 10 + 1) * 10
            listed += [self.fact("paid", tendered, "paid"), self.fact("change", tendered - bill.gross)]
        if style.knows("other_charge") and style.chance(0.08):
            empty = style.choice(["", "-", self.money(ZERO)])
            listed.insert(min(1, len(listed) - 1), (style.caption("other_charge"), empty))
        if style.chance(0.04):
            listed.append(self.fact("late_total", style.rounded(bill.gross * style.choice([98, 102, 2]) / 100)))
        summary = self._tax_summary() if has_summary else Box()
        if table.laid and style.chance(0.15):  # in the table's own columns
            column = "amount" if "amount" in table.columns else table.columns[-1]
            rows = [table.laid({"description": caption + style.colon, column: value}) for caption, value in listed]
            return stack(rows, width=self.width), summary
        return self._set(listed), summary

    def _set(self, listed: list[Fact]) -> Box:
        style = self.style
        way = style.pick({"beside": 16, "under": 1.6 * (len(listed) > 1), "inline": 1.3, "stacked": 0.3})
        if way == "under":
            return facts.under(style, listed, self.width * style.uniform(0.6, 1), min(len(listed), 6))
        if way == "inline":
            return style.pen.lines([facts.inline(style, fact) for fact in listed], align=style.choice([LEFT, RIGHT]))
        if way == "stacked":
            return facts.stacked(style, listed, RIGHT)
        gap = style.pick({style.uniform(8, 90): 6, self.width * style.uniform(0.3, 0.65): 1.5})
        aligns = style.pick({(LEFT, RIGHT): 5, (RIGHT, RIGHT): 5, (LEFT, LEFT): 0.6, (RIGHT, LEFT): 0.4})
        return facts.beside(style, listed, aligns, gap, style.choice([1, 1, 1.01, 1.2, 1.5])).within(self.width)

    def _charge(self, role: str, amount: Decimal) -> Fact:
        style = self.style
        caption, _ = self.fact(role, amount)
        if role == "discount" and amount and style.chance(0.5):
            caption += style.choice([" {}", " ({})"]).format(style.percent(self.bill.discount_pct))
        return caption, self.money(abs(amount) if style.chance(0.4) else amount, role)

    def _before_total(self) -> list[Fact]:
        style, bill = self.style, self.bill
        nil = {role: ZERO for role in ("discount", "shipping", "fee") if style.chance(0.05)}
        before = [self._charge(r, amount) for r, amount in (nil | bill.charges).items() if r not in bill.after_tax]
        after = [self._charge(role, amount) for role, amount in bill.charges.items() if role in bill.after_tax]
        if bill.is_inclusive:
            is_shown = style.chance(0.9 if bill.charges else 0.35)
            return [self.fact("subtotal", bill.goods, "goods")] * is_shown + before + after
        has_net = style.chance(0.5 if before and bill.taxes else 0.06)
        if not style.chance(0.93 if bill.taxes or bill.charges else 0.45):
            listed = before
        elif has_net:
            first = self.fact("subtotal", bill.goods, "goods", *["subtotal"] * (bill.goods == bill.net))
            listed = [first, *before, self.fact("net", bill.net, "subtotal")]
        else:
            concept = "net" if bill.taxes and not before and style.chance(0.45) else "subtotal"
            listed = [self.fact(concept, bill.goods, "goods", "subtotal"), *before]
        return listed + (self._taxes() + after if style.chance(0.7) else after + self._taxes())

    def _tax(self, tax: Tax, caption: str) -> Fact:
        style = self.style
        rate = tag(style.percent(tax.rate), "tax_rate")
        base = style.money(tax.base * self.sign, "sums", "tax_base")
        ways = {f"{caption} {rate}": 4, f"{caption} ({rate})": 3, f"{rate} {caption}": 1.5, f"{caption} @ {rate}": 1}
        ways |= {caption: 3 * (len(self.bill.taxes) <= len(style.tax_names))}
        ways |= {f"{caption} {rate} {style.words('on')} {base}": 0.8, f"{caption}     {rate}": 0.8}
        ways |= {f"{caption}     {base}     {rate}": 0.3}
        return style.pick(ways), self.money(tax.amount, "tax" if len(self.bill.taxes) == 1 else "tax_part")

    def _taxes(self) -> list[Fact]:
        style, bill = self.style, self.bill
        if not bill.taxes:
            return [self.fact("tax_total", ZERO, "tax")] * style.chance(0.25)
        whole = self.fact("tax_total", bill.tax, "tax")
        if style.chance(0.15):
            rate = style.caption("tax_rate"), tag(style.percent(bill.taxes[0].rate), "tax_rate")
            return [rate] * (len(bill.taxes) == 1 and style.chance(0.4)) + [whole]
        wording = style.words("tax_wording") if style.knows("tax_wording") else "{}"
        names = [LONG_TAX_NAMES.get(tax.name, tax.name) if style.today.day < 4 else tax.name for tax in bill.taxes]
        parts = [
            self._tax(tax, tag(wording.format(name), "@tax_total")) for tax, name in zip(bill.taxes, names, strict=True)
        ]
        for name in ("IGST", "SGST", "Cess") if style.locale == "en_IN" else (f"{names[0]} 0%",):
            if name not in names and style.chance(0.25 if style.locale == "en_IN" else 0.04):
                parts.insert(style.choice([0, len(parts)]), (tag(name, "@tax_total"), self.money(ZERO)))
        return parts + [whole] * (len(parts) > 1 and style.chance(0.3))

    def _included(self) -> list[Fact]:
        style, bill = self.style, self.bill
        is_said = style.chance(0.7)
        listed = [
            self._tax(tax, style.caption("tax_included", tax.name) if is_said else tax.name) for tax in bill.taxes
        ]
        if style.chance(0.3):
            listed.insert(style.choice([0, len(listed)]), self.fact("net", bill.net, "subtotal"))
        return listed

    def _total(self) -> list[Fact]:
        style, bill = self.style, self.bill
        if self.is_settled and (bill.taxes or bill.charges) and not bill.is_inclusive and style.chance(0.12):
            return []
        concept = (
            "own_total" if self.is_settled else "credit_total" if self.is_credit and style.chance(0.4) else "gross"
        )
        caption, value = self.fact(
            "plain_total" if style.chance(0.15) and style.knows("plain_total") else concept, bill.gross, "gross"
        )
        caption += style.choice([" {}", " ({})"]).format(style.mark) * (style.mark_use == "none" and style.chance(0.5))
        return [(caption * style.chance(0.98), value)]

    def _after_total(self) -> list[Fact]:
        style, bill = self.style, self.bill
        moves = {"withholding": bill.withheld, "previous": bill.previous, "paid": bill.paid}
        sign = style.choice([1, -1])
        listed = [
            self.fact(role, amount * (1 if role == "previous" else sign), role)
            for role, amount in moves.items()
            if amount is not None
        ]
        if bill.paid and style.chance(0.2):  # by the name of a card or a payment service
            name = style.choice(
                [style.fake.word().title(), style.fake.numerify(style.choice(["MC *####", "VISA ****####"]))]
            )
            listed[-1] = name, self.money(-bill.paid, "paid")
        if style.chance(0.88 if self.is_settled else 0.1):
            listed.append(self.fact("due", bill.due, "due", *["gross"] * (bill.due == bill.gross)))
        return listed

    def _tax_summary(self) -> Box:
        style, bill = self.style, self.bill
        columns = style.pick({
            ("rate", "base", "tax", "gross"): 4, ("rate", "base", "tax"): 3, ("base", "rate", "tax"): 2,
            ("base", "rate", "tax", "gross"): 1, ("rate", "gross", "base", "tax"): 0.7, ("rate", "tax", "base"): 0.5,
        })  # fmt: skip
        concepts = {"rate": "rate_column", "base": "tax_base", "tax": "tax_column", "gross": "gross_column"}
        rows = [{name: style.caption(concept, style.tax_names[0]) for name, concept in concepts.items()}]
        is_only, is_whole = len(bill.taxes) == 1, bill.net + bill.tax == bill.gross
        prefix, sign = f"{style.tax_names[0]} " * style.chance(0.25), style.choice(["%", "%", ""])
        for tax in bill.taxes:
            rows.append({
                "rate": prefix + tag(style.percent(tax.rate, sign), "tax_rate"),
                "base": self.money(tax.base, "tax_base", *["subtotal"] * is_only),
                "tax": self.money(tax.amount, "tax" if is_only else "tax_part"),
                "gross": self.money(tax.base + tax.amount, *["gross"] * (is_only and is_whole)),
            })  # fmt: skip
        if style.chance(0.5):
            rows.append({
                "rate": style.words("section_total", "").strip() * style.chance(0.8),
                "base": self.money(bill.net, "subtotal"),
                "tax": self.money(bill.tax, "tax"),
                "gross": self.money(bill.net + bill.tax, *["gross"] * is_whole),
            })  # fmt: skip
        pen, align = style.pen.sized(style.uniform(0.8, 1)), style.pick({RIGHT: 4, CENTRE: 1, LEFT: 1})
        boxes = [[pen.text(row[name], 90) for name in columns] for row in rows]
        return grid(boxes, [align] * 4, style.uniform(10, 50), style.uniform(0, 5)).within(self.width)

    def in_a_sentence(self) -> Box:
        """The total, with the tax in a remark under it."""
        style, bill = self.style, self.bill
        taxes = [" ".join(self._tax(tax, tax.name)) for tax in bill.taxes]
        remark = style.words("tax_included", f" {style.choice(['+', '&', ','])} ".join(taxes)) if taxes else ""
        total = facts.beside(style, [self.fact("gross", bill.gross, "gross")], (LEFT, RIGHT), 40)
        return stack([stack([total], align=RIGHT, width=self.width), style.pen.text(remark, self.width)], 8)

    def account_summary(self, due_date: str) -> Box:
        """As a utility opens its bill."""
        style, bill, last = self.style, self.bill, self.style.any_amount()
        left = bill.previous or ZERO
        listed = [self.fact("previous", last + left, "previous"), self.fact("paid", -last, "paid")]
        listed += [self.fact("previous", left, "previous")] * style.chance(0.5)
        if style.chance(0.4):
            part = style.rounded(bill.gross * style.randint(1, 10) / 10)
            listed += [(style.words("section"), self.money(amount)) for amount in (part, bill.gross - part)]
        listed += [self.fact("own_total", bill.gross, "gross")] * bool(left or style.chance(0.75))
        caption, value = self.fact("due", bill.gross + left, "due", *["gross"] * (not left))
        listed.append(
            (f"{caption} {style.words('by')} {due_date}" if due_date and style.chance(0.5) else caption, value)
        )
        return facts.beside(style, listed, (LEFT, RIGHT), style.uniform(20, 180), 1.2).within(self.width)

    def in_other_currency(self) -> Box:
        """For information only."""
        style, bill = self.style, self.bill
        code, rate = (
            style.choice(["EUR", "USD", "GBP", "SGD", "PLN", "CZK"]),
            Decimal(style.randint(3000, 45000)) / 10000,
        )
        amounts = [("net", bill.net), ("tax_total", bill.tax), ("gross", bill.gross)][style.choice([0, 1, 2]) :]
        listed = [(style.caption("exchange_rate"), style.digits(rate, 4))]
        listed += [(style.caption(c, style.tax_names[0]), f"{code} {style.digits(a * rate, 2)}") for c, a in amounts]
        return facts.beside(style, listed, (LEFT, RIGHT), 30)

    def ageing(self) -> Box:
        style, bill = self.style, self.bill
        amounts = [bill.gross, *(style.choice([ZERO, style.any_amount()]) for _ in range(3))]
        listed = [(style.words("ageing"), style.money(amount)) for amount in amounts]
        return facts.under(style, [*listed, (style.words("due"), style.money(sum(amounts, ZERO)))], self.width, 5)

    def to_date(self) -> Box:
        """A progress bill: the work so far, less what was billed before."""
        style, bill = self.style, self.bill
        share = Decimal(style.randint(20, 80)) / 100
        is_taxed_first = style.chance(0.4)

        def so_far(concept: str, amount: Decimal, *roles: str) -> Fact:
            return style.caption("to_date", style.words(concept)), self.money(amount, *roles)

        listed = [so_far("net", bill.goods, "goods")]
        if is_taxed_first:
            earlier = style.rounded((bill.goods + bill.tax) * share)
            listed += [(style.tax_names[0], self.money(bill.tax)), so_far("own_total", bill.goods + bill.tax)]
            listed += [self.fact("earlier_bills", -earlier), self.fact("due", bill.goods + bill.tax - earlier, "gross")]
        else:
            net = bill.goods - style.rounded(bill.goods * share)
            tax = style.rounded(net * style.rates[0] / 100)
            listed += [self.fact("earlier_bills", net - bill.goods, "discount"), self.fact("net", net, "subtotal")]
            listed += [self.fact("tax_total", tax, "tax"), self.fact("gross", net + tax, "gross")]
        return self._set(listed)

    def correction(self) -> Box:
        """The total before and after. Only the difference is billed."""
        before, gross = self.style.any_amount() + self.bill.gross, self.bill.gross
        listed = [self.fact("before_correction", before), self.fact("after_correction", before + gross)]
        return self._set([*listed, self.fact("difference", gross, "gross")])

    def of_section(self) -> Box:
        """The totals of one site or one contract, among several."""
        bill = self.bill
        listed = [self.fact("net", bill.net, "tax_base"), self.fact("tax_total", bill.tax, "tax_part")] * bool(bill.tax)
        listed.append((self.style.words("own_total"), self.money(bill.net + bill.tax)))
        return facts.beside(self.style, listed, (LEFT, RIGHT), 50)

    def slip_to_return(self, others: list[Fact], payee: Box, payer: Box) -> Box:
        style = self.style
        listed = [*others, self.headline(), (style.caption("other_number"), style.code())]
        style.shuffle(listed)
        scan_line = style.pen.text(style.fake.numerify("#" * style.randint(20, 50)) * style.chance(0.5))
        boxes = style.sample([payee, payer, facts.narrow(style, listed, LEFT)], 3)
        return stack([spread(boxes, self.width), scan_line], 10)

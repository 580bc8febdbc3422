"""All that stands above the items: the title, the parties, and the document's number and dates."""

from copy import copy
from datetime import timedelta

from tools.drawing import facts
from tools.drawing.boxes import CENTRE, LEFT, RIGHT, Box, grid, spread, stack, tag
from tools.drawing.facts import Fact
from tools.drawing.house_style import HouseStyle
from tools.drawing.parties import Party


class Heading:
    """`kind` is the concept of its title."""

    def __init__(self, style: HouseStyle, kind: str, supplier: Party, buyer: Party, width: float) -> None:
        self.style, self.kind, self.supplier, self.buyer, self.width = style, kind, supplier, buyer, width
        self.role = kind if kind in ("invoice_title", "credit_title") else "other_title"
        self.number = tag(style.code(kind == "invoice_title"), "invoice_id") * style.chance(0.91)
        term = style.choice([30, 30, 14, 14, 15, 7, 10, 0, 60, 21, 45, style.randint(1, 50)])
        self.date = style.dated(style.today, "invoice_date") * style.chance(0.7 if style.is_terse else 0.96)
        self.due = style.dated(style.today + timedelta(term), "due_date") * style.chance(
            0.2 if style.is_terse else 0.55
        )
        self.is_due_here = style.chance(0.75)
        self.title = style.caption(kind) * style.chance(0.94 if kind == "invoice_title" else 1)
        captions = {"invoice_title": "invoice_number", "credit_title": "credit_number"}
        concept = (
            "number"
            if self.title and style.chance(0.3 if style.is_terse else 0.14)
            else captions.get(kind, "other_document_number")
        )
        if kind in ("credit_title", "proforma_title") and style.chance(0.2):
            concept = "invoice_number"
        self.number_caption = style.caption(concept) if self.title else tag(style.caption(concept), self.role)
        self.supplier_at = style.pick({"top": 6, "party": 2.5, "foot": 1.1, "logo": 0.6})
        if style.language == "zh" and style.chance(0.7):
            self.supplier_at = "foot"

    def bands(self, extra: list[Fact]) -> list[Box]:
        style, supplier = self.style, self.supplier
        title, own = self._title()
        listed = self._facts(own, extra)
        cut = style.pick({len(listed): 5, style.randint(0, len(listed)): 4, 0: 1.5})
        first, second = listed[:cut], listed[cut:]
        right = style.choice([LEFT, RIGHT])
        top, middle, low = self._letterhead(right), self._parties(), []
        title_at = style.pick({"top": 5, "above": 1.5, "between": 2, "low": 2})
        first_at = style.pick({"title": 4, "middle": 4, "top": 1, "low": 1.5})
        column = facts.narrow(style, first, right)
        if first_at == "title":
            title = stack([title, column], style.uniform(2, 20), right if title_at == "top" else LEFT)
        elif first_at == "low" and first:
            low.append(facts.wide(style, first, self.width))
        else:
            band = top if first_at == "top" else middle
            band.insert(style.pick({len(band): 4, 0: 1}), column)
        if second and style.chance(0.4):
            middle.append(facts.narrow(style, second, right))
        elif second:
            low.append(facts.wide(style, second, self.width))
        if title_at == "top":
            top.insert(style.pick({len(top): 3, 0: 1.3}), title)
        alone = stack([title], align=style.pick({LEFT: 5, CENTRE: 3, RIGHT: 1}), width=self.width).within(self.width)
        lower = [self._band(middle), *low] if style.chance(0.75) else [*low, self._band(middle)]
        bands = [self._band(top), *lower]
        if title_at != "top":
            bands.insert({"above": 0, "between": 1, "low": 2}[title_at], alone)
        if style.chance(0.1):
            loud = style.pen.sized(style.uniform(1.1, 2.2), True).text(style.caption("loud"), 200)
            bands.insert(style.randint(1, len(bands)), stack([loud], align=style.random(), width=self.width))
        if self.supplier_at == "logo" and style.chance(0.5):
            bands.append(style.pen.text(f"www.{supplier.domain}"))
        return bands

    def _band(self, boxes: list[Box]) -> Box:
        style, boxes = self.style, [box for box in boxes if box.height]
        if len(boxes) > 3 or (len(boxes) == 3 and sum(box.width for box in boxes) > self.width):
            return stack([self._band(boxes[:2]), self._band(boxes[2:])], style.uniform(5, 25))
        if len(boxes) < 2 or style.chance(0.5 if style.is_terse else 0.07):
            align = style.pick({LEFT: 6, RIGHT: 1.5, CENTRE: 0.5})
            return stack(boxes, style.uniform(8, 25), align, self.width).within(self.width)
        dropped = [stack([Box(0, style.choice([0.01, 0.01, style.uniform(0, 25)])), box]) for box in boxes]
        return spread(dropped, self.width, style.choice([LEFT, RIGHT, RIGHT]))

    def _title(self) -> tuple[Box, list[Fact]]:
        """With those of the number and the date that it leaves to be captioned."""
        style, number, date = self.style, self.number, self.date
        text, under = tag(self.title, self.role), []
        way = (
            style.pick({"captioned": 6.5, "in": 2.3 + 4 * style.is_terse, "under": 1.2})
            if self.title and number
            else "captioned"
        )
        if way != "captioned":
            sign = style.choice(["", "#", "# ", f"{style.words('number')} ", f"{style.words('number')}: "])
            text, under = (f"{text} {sign}{number}", []) if way == "in" else (text, [sign + number])
            number = ""
            if date and way == "in" and style.chance(0.2):
                text, date = f"{text} {style.words('dated')} {date}", ""
        if date and style.chance(0.3 if way != "captioned" else 0.06):
            under.append(f"{style.fake.city()}, " * style.chance(0.3 * (style.language != "en")) + date)
            date = ""
        if self.kind != "invoice_title" and style.chance(0.15):
            citing = f"{style.words('cited_number')} {style.code(True)} {style.words('dated')} {style.other_date()}"
            text, under = (
                (f"{text} {citing}", under) if way == "captioned" and style.chance(0.3) else (text, [*under, citing])
            )
        under += [style.words("copy")] * style.chance(0.1)
        size = style.uniform(1, 1.9) if way == "in" else style.uniform(1, 3.2)
        align = style.choice([LEFT, RIGHT])
        box = stack([style.pen.sized(size, True).text(text, 400), style.pen.lines(under, align=align)], 2, align)
        # A credit note may give the number and date of its invoice under the captions that they had there.
        is_citing = self.kind == "credit_title" and "@invoice_number" not in self.number_caption and style.chance(0.3)
        cited = [(style.words("invoice_number"), style.code(True)), (style.words("cited_date"), style.other_date())]
        date_caption = style.caption("date_column" if is_citing else "invoice_date")
        if number and date and style.chance(0.04):
            return box, [(f"{self.number_caption} / {style.words('date_column')}", f"{number} / {date}")]
        time = f" {style.fake.time('%H:%M')}" * style.chance(0.07)
        own = [(self.number_caption, number)] * bool(number or (not self.number and style.chance(0.45)))
        own += [(date_caption, date + time)] * bool(date)
        own, cited = own[:: style.pick({1: 3, -1: 1})], cited[: style.randint(1, 2) * is_citing]
        return box, own + cited if style.chance(0.6) else cited + own

    def _facts(self, own: list[Fact], extra: list[Fact]) -> list[Fact]:
        style = self.style
        makers = {
            "other_number": (style.code, 5),
            "other_date": (style.other_date, 2.5),
            "other_fact": (lambda: style.choice([style.words("other_value"), style.fake.name(), style.fake.city()]), 4),
            "order_number": (style.code, 2),
            "heading": (lambda: "", 0.7),
            "period": (lambda: f"{style.other_date()} - {style.other_date()}", 0.6),
            "currency": (lambda: style.choice(["USD", "EUR", "GBP", style.mark]), 0.4),
            "cited_number": (style.code, 5 if self.kind == "credit_title" else 0.15),
            "delivery_number": (style.code, 0.4),
            "tax_id": (lambda: style.fake.bothify("??#########").upper(), 0.5),
        }
        count = style.pick({0: 2 + 40 * style.is_terse, 1: 3, 2: 3, 3: 2, 5: 2, 8: 1, 13: 0.6})
        concepts = style.choices(list(makers), [weight for _, weight in makers.values()], k=count)
        listed = own + [(style.caption("due_date"), self.due)] * bool(self.due and self.is_due_here) + extra
        for concept in concepts:
            fact = style.caption(concept), makers[concept][0]() * style.chance(0.88)
            listed.insert(style.pick({len(listed): 2, style.randint(0, len(listed)): 2}), fact)
        return listed

    def _letterhead(self, right: float) -> list[Box]:
        style, supplier = self.style, self.supplier
        logo = supplier.logo(self.supplier_at == "logo")
        if self.supplier_at == "logo":
            address = style.pen.lines(supplier.address * style.chance(0.6)).as_zone("supplier_block")
            return [stack([logo, address], 5)]
        logo = logo if style.chance(0.6 if self.supplier_at == "foot" else 0.33) else Box()
        if self.supplier_at != "top":
            return [logo]
        scale = style.choice([1, 1, style.uniform(1, 1.5), style.uniform(1.3, 2.4)])
        way = style.pick({"left": 6, "right": 2.5, "centre": 1.5, "apart": 0.8})
        if way == "centre":
            name = style.pen.sized(scale, True).text(supplier.named)
            lines = style.pen.lines([supplier.one_line(False), *supplier.contact_lines(0.4)], 380, CENTRE)
            head = stack([logo, name, lines], 1, CENTRE, self.width * style.choice([0.6, 1]))
            return [head.as_zone("supplier_block")]
        if way == "apart":
            return [style.pen.sized(scale + 0.4, True).text(supplier.named, 250), supplier.block("", right, 1, False)]
        block = supplier.block("", right if way == "right" else LEFT, scale)
        if way == "right":
            return [logo if logo.height else Box(1, 1), block]
        return [stack([logo, block], 8) if style.chance(0.6) else grid([[logo, block]], [LEFT, LEFT], 15)]

    def _parties(self) -> list[Box]:
        style, supplier = self.style, self.supplier
        is_captioned = style.chance(0.85 if style.language in ("en", "pl", "cs", "zh", "hu") else 0.45)
        buyer = self.buyer.block(style.caption("buyer") * is_captioned, scale=style.choice([1, 1, 1, 1.15, 1.4]))
        if not is_captioned and self.supplier_at != "party" and style.chance(0.5 * (style.language != "en") + 0.05):
            sender = style.pen.sized(0.7).text(supplier.one_line()).as_zone("supplier_block")
            buyer = stack([sender if self.supplier_at != "logo" else Box(), buyer], style.uniform(2, 14))
        boxes = [buyer] * style.chance(0.6 if style.is_terse and self.supplier_at == "top" else 0.96)
        if style.chance(0.25) and not style.is_terse:
            other = copy(self.buyer) if style.chance(0.6) else Party(style, "buyer")
            other.role = "recipient"
            boxes.append(other.block(style.caption("ship_to")).as_zone("buyer_block"))
        if self.supplier_at == "party":
            caption = style.caption("supplier") * style.chance(0.75 if is_captioned else 0.15)
            is_first = style.chance(0.8) or not (caption or is_captioned)
            boxes.insert(0 if is_first else len(boxes), supplier.block(caption))
        elif self.supplier_at == "top" and style.chance(0.06):
            boxes.append(supplier.block(style.caption("payee")))
        return boxes

    def running(self) -> Box:
        """What a later page repeats."""
        style = self.style
        texts = [self.supplier.named, facts.inline(style, (self.number_caption, self.number)), self.date]
        texts = [text for text in texts if style.chance(0.6)] or [""]
        return spread([style.pen.text(text) for text in texts], self.width)

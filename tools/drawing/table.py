"""The items, as a table or as a list."""

from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tools.drawing.bill import ZERO, Bill, Item
from tools.drawing.boxes import (
    BOTTOM,
    CENTRE,
    LEFT,
    RIGHT,
    TOP,
    Box,
    column_widths,
    grid,
    grid_rows,
    spread,
    stack,
    tag,
)
from tools.drawing.house_style import HouseStyle

WORDED = ("description", "code", "date", "position", "unit", "other", "letter", "detail", "person")


class Row(NamedTuple):
    box: Box
    amount: Decimal = ZERO


class Table:
    def __init__(self, style: HouseStyle, bill: Bill, width: float, sign: int, is_priced: bool = True) -> None:
        self.style, self.bill, self.width, self.sign = style, bill, width, sign
        self.columns = [name for name in self._columns() if is_priced or name in (*WORDED, "quantity")]
        self.pen = style.pen.sized(min(style.uniform(0.85, 1.05), 7.5 / len(self.columns) + 0.15))
        self.quantity_places = style.pick({0: 7, 2: 2, 3: 0.5, 1: 0.5})
        self.unit = style.words("units") if "unit" not in self.columns and style.chance(0.2) else ""
        self.wordiness, self.note_share = style.choice([0, 0, 0, 0.2, 0.7]), style.choice([0, 0, 0, 0, 0.4, 1, 1])
        self.note_scale, self.rate_sign = style.choice([1, 0.9, 0.8]), style.choice(["%", "%", ""])
        self.note_gap, self.is_dated_above = style.choice([0, 0, 2, 5]), style.chance(0.03)
        self.other = style.choice([lambda: style.fake.numerify("%#####"), style.fake.word, style.code, self._weight])
        guest = style.fake.name()
        self.other = style.pick({self.other: 5, lambda: guest: 1, style.fake.country: 0.5})
        self.level = style.pick({TOP: 8, CENTRE: 1.5, BOTTOM: 0.7})
        self.gap = style.choice([0, 2, 4, 7, 12]) if len(bill.items) < 12 else style.choice([0, 2])
        self.header = Box()
        self.has_sums = False
        self.laid: Callable[[dict[str, str]], Box] | None = None
        """Sets texts, by the name of their column, as one more row."""
        is_listed = is_priced and style.chance(0.5 if width < 300 else 0.3 if style.is_terse else 0.06)
        self.rows = self._list() if is_listed else self._table()

    def _as_item(self, box: Box) -> Box:
        return box.as_zone(f"item #{self.style.getrandbits(40)}")

    def _weight(self) -> str:
        return self.style.digits(self.style.any_amount(), 2)

    def _columns(self) -> list[str]:
        style, bill = self.style, self.bill
        counted = style.pick({
            ("quantity", "price"): 12, ("price", "quantity"): 3, ("quantity",): 1, (): 2, ("price",): 0.2,
            ("quantity", "unit", "price"): 3, ("unit", "quantity", "price"): 0.7,
        })  # fmt: skip
        counted += ("discount",) * (bill.has_line_discounts or style.chance(0.04))
        taxed = style.pick({
            ("amount",): 12, ("rate", "amount"): 3, ("amount", "rate"): 1.5, ("tax", "amount"): 1,
            ("amount", "letter"): 0.5, ("amount", "tax"): 0.3,
            **({} if bill.is_inclusive else {
                ("net", "rate", "tax", "gross"): 2, ("net", "rate", "gross"): 0.8, ("rate", "net", "gross"): 0.4,
                ("net", "tax", "gross"): 0.8, ("rate", "tax", "gross"): 0.6, ("rate", "gross"): 0.2,
                ("net", "half rate", "half tax", "half rate", "half tax", "gross"): 5 * (len(style.tax_names) > 1),
            }),
        }) if bill.is_taxed else ("amount",)  # fmt: skip
        shares = {"position": 0.33, "date": 0.1, "code": 0.25}
        columns = [name for name, share in shares.items() if style.chance(share)]
        columns += ["description", *["other"] * style.pick({0: 7, 1: 2, 2: 0.7}), *counted, *taxed]
        if style.chance(0.06):
            columns.insert(columns.index("description") + 1, "detail")
        if style.chance(0.05):
            columns.insert(columns.index("description"), "person")
        if columns[-3:] == ["quantity", "price", "amount"] and style.chance(0.025):
            columns.pop()
        if "quantity" in columns and style.chance(0.17):
            columns.remove("quantity")
            columns.insert(int("position" in columns), "quantity")
        if style.chance(0.1):
            columns.insert(style.randint(0, len(columns)), "other")
        return columns

    def _description(self, item: Item) -> str:
        style = self.style
        if item.amount < 0 and style.chance(0.7):
            return tag(style.words("discount") + f" {style.percent(Decimal(10))}" * style.chance(0.4), "description")
        text = style.words("items") if style.chance(0.65) else style.fake.sentence(3)[:-1]
        endings = [
            style.fake.word(),
            style.code(),
            f"{style.randint(1, 500)} {style.words('units')}",
            style.other_date(),
        ]
        text += style.choice([" ", " - ", ", "]) + style.common(endings) if style.chance(0.3) else ""
        text = (
            f"{style.choice([style.code(), f'{style.randint(2, 60)}W', '2x40', '5L', '•', '-'])} {text}"
            if style.chance(0.07)
            else text
        )
        text += f" {style.fake.sentence(style.randint(3, 14))[:-1].lower()}" * style.chance(self.wordiness)
        return tag(text.upper() if style.is_upper and style.today.day % 2 else text, "description")

    def _remark(self) -> str:
        style = self.style
        return style.choice(
            [style.fake.sentence(8), style.fake.sentence(5)[:-1], style.words("items"), style.fake.name()]
        )

    def _described(self, item: Item, width: float, align: float = LEFT) -> Box:
        style = self.style
        count = style.pick({1: 3, 2: 1, 3: 0.4}) * style.chance(self.note_share)
        notes = [style.sentence("item_note") if style.chance(0.45) else self._remark() for _ in range(count)]
        noted = self.pen.sized(self.note_scale).lines([tag(note, "@note") for note in notes], width, align)
        named = self.pen.text(self._description(item), width, align)
        if self.is_dated_above:
            return stack([self.pen.sized(self.note_scale).text(tag(style.sentence("item_note"), "@note")), named])
        return stack([named, noted], self.note_gap, align)

    def _text(self, column: str, item: Item, position: int) -> str:
        style, amount = self.style, item.amount * self.sign
        tax = style.rounded(amount * item.rate / (100 + item.rate * self.bill.is_inclusive))
        places = self.quantity_places if item.quantity % 1 == 0 else 2
        makers = {
            "position": lambda: tag(str(position), "position"),
            "date": style.other_date,
            "code": lambda: tag(style.code(), "item_code"),
            "other": self.other,
            "person": style.fake.name,
            "detail": lambda: tag(style.fake.sentence(4), "@note") * style.chance(0.8),
            "letter": lambda: "ABTS"[int(item.rate) % 4],
            "quantity": lambda: f"{tag(style.digits(item.quantity, places), 'quantity')} {self.unit}".strip(),
            "unit": lambda: style.words("units"),
            "price": lambda: style.money(item.price, "all", "unit_price"),
            "discount": lambda: style.percent(item.discount_pct, self.rate_sign),
            "rate": lambda: tag(style.percent(item.rate, self.rate_sign), "line_rate"),
            "half rate": lambda: tag(style.percent(item.rate / 2, self.rate_sign), "line_rate"),
            "tax": lambda: style.money(tax, "all", "line_tax"),
            "half tax": lambda: style.money(style.rounded(tax / 2), "all", "line_tax"),
            "gross": lambda: style.money(amount + tax, "all", "line_gross" if "net" in self.columns else "line_amount"),
        }
        return makers[column]() if column in makers else style.money(amount, "all", "line_amount")

    def _table(self) -> list[Row]:
        style, bill, pen, columns = self.style, self.bill, self.pen, self.columns
        figures = style.pick({RIGHT: 7, CENTRE: 1.5, LEFT: 1.5})
        aligns = [style.pick({LEFT: 12, CENTRE: 1}) if name in WORDED else figures for name in columns]
        heading_aligns = aligns if style.chance(0.7) else [style.choice([LEFT, CENTRE])] * len(columns)
        heading_width = style.choice([45, 70, 200]) if len(columns) < 8 else 40
        headings = [
            pen.sized(1, True).text(self._heading(name), 200 if name == "description" else heading_width, align)
            for name, align in zip(columns, heading_aligns, strict=True)
        ]
        at = columns.index("description")
        cells = [
            [Box() if name == "description" else pen.text(self._text(name, item, position)) for name in columns]
            for position, item in enumerate(bill.items, 1)
        ]
        sums = self._sums() if "amount" in columns or "gross" in columns else []
        natural, padding = column_widths([headings, *cells, *filter(None, [sums])]), style.uniform(4, 28)
        others = sum(natural) - natural[at]
        padding = max(min(padding, (self.width - others - 110) / len(columns)), 4)
        natural[at] = max(self.width - others - padding * len(columns), 90, natural[at])
        wrap_at = natural[at] * style.choice([1, 1, style.uniform(0.5, 1)])
        is_split = len(columns) > 3 and style.chance(0.5 if self.width < 300 else 0.07)
        for row, item in zip(cells, bill.items, strict=True):
            row[at] = Box() if is_split else self._described(item, max(wrap_at, 80), aligns[at])

        def laid(row: list[Box], by: list[float] = aligns, level: float = self.level) -> Box:
            spaced = [[cell for box in row for cell in (box, Box())]]
            widths = [width for own in natural for width in (own, padding)][:-1]
            box = grid_rows(spaced, [[a for align in by for a in (align, LEFT)]], widths, level)[0]
            return stack([box, Box(0, self.gap + 0.01)]).within(self.width)

        if style.chance(0.96):
            self.header = laid(headings, heading_aligns, style.choice([TOP, CENTRE, BOTTOM])).as_zone("heading")
        boxes = [laid(row) for row in cells]
        if is_split:
            order = style.choice([1, 1, -1])
            described = (self._described(item, self.width * 0.8) for item in bill.items)
            boxes = [stack(pair[::order]) for pair in zip(described, boxes, strict=True)]
        if style.chance(0.08):  # parts of an item, or what is in its price
            share, indent = style.choice([0.4, 1]), style.choice([0, 8, 15])
            for index, item in enumerate(bill.items):
                texts = {"description": style.words(style.choice(["item_part", "items"]))}
                texts[style.choice(["price", "amount"])] = style.money(
                    style.rounded(item.amount * style.randint(1, 9) / 10)
                )
                part = [stack([self.pen.sized(self.note_scale).text(texts.get(name, ""))]) for name in columns]
                part[at] = grid([[Box(indent, 1), part[at]]], [LEFT, LEFT], 0).as_zone("@note")
                boxes[index] = stack([boxes[index], laid(part)]) if style.chance(share) else boxes[index]
        rows = self._in_sections([Row(self._as_item(b), i.amount) for b, i in zip(boxes, bill.items, strict=True)])
        if style.chance(0.06):
            remark = style.choice([style.sentence("item_note"), style.words("section"), style.sentence("remark")])
            rows.insert(style.choice([0, 0, len(rows)]), Row(pen.text(remark, self.width * 0.6)))
        if "amount" in columns and style.chance(0.04):  # as a hotel's or a utility's account has them
            concept, amount = style.choice([("paid", -bill.gross), ("previous", style.any_amount())])
            texts = {"date": style.other_date(), "description": style.caption(concept)}
            texts["amount"] = style.money(amount, "all", concept)
            rows.insert(style.choice([0, len(rows)]), Row(laid([pen.text(texts.get(name, "")) for name in columns])))
        self.laid = lambda texts: laid([pen.text(texts.get(name, "")) for name in columns])
        if style.chance(0.04):
            blank = [pen.text(style.money(ZERO) * (name == "amount")) for name in columns]
            rows += [Row(laid(blank))] * style.randint(1, 6)
        if sums:
            self.has_sums = True
            rows.append(Row(laid(sums)))
        return rows

    def _heading(self, column: str) -> str:
        style = self.style
        if column in ("letter", "detail"):
            return style.words("description_column") * (column == "detail")
        column = "other" if column == "person" else column
        text = style.caption(f"{column.removeprefix('half ')}_column", style.tax_names[0])
        is_marked = column in ("price", "amount") and style.mark_use != "all" and style.today.day % 4 == 0
        return f"{text} ({style.mark})" if is_marked else text

    def _sums(self) -> list[Box]:
        """A last row that adds up each column."""
        style, bill = self.style, self.bill
        if not style.chance(0.5 if "net" in self.columns else 0.06) or bill.is_inclusive:
            return []
        is_final = not bill.charges
        tax = bill.tax if is_final else style.rounded(sum(item.amount * item.rate / 100 for item in bill.items))
        net = style.money(bill.goods * self.sign, "sums", "goods", *["subtotal"] * is_final)
        is_gross = is_final and not bill.rounding
        texts = {
            "description": style.caption("section_total", ""),
            "quantity": style.digits(sum((item.quantity for item in bill.items), ZERO), self.quantity_places),
            "net": net,
            "amount": net,
            "tax": style.money(tax * self.sign, "sums", *["tax"] * is_final),
            "half tax": style.money(style.rounded(tax * self.sign / 2), "sums", "tax_part"),
            "gross": style.money((bill.goods + tax) * self.sign, "sums", *["gross"] * is_gross),
        }
        return [self.pen.text(texts.get(name, "")) for name in self.columns]

    def _in_sections(self, rows: list[Row]) -> list[Row]:
        style = self.style
        if len(rows) < 3 or not style.chance(0.15):
            return rows
        cuts = [0, *sorted(style.some(list(range(1, len(rows))), 1, 2)), len(rows)]
        sums_at = style.pick({"none": 2, "foot": 4, "head": 0.7}) if self.columns[-1] == "amount" else "none"
        indent, sectioned = style.choice([0.0, style.uniform(0.3, 0.65)]), []
        for start, end in pairwise(cuts):
            name = style.words("section")
            total = self.pen.text(style.money(self.sign * sum((row.amount for row in rows[start:end]), ZERO), "sums"))
            head = [self.pen.sized(1.05, True).text(name), total if sums_at == "head" else Box()]
            sectioned += [Row(spread(head, self.width - 8)), *rows[start:end]]
            if sums_at == "foot":
                caption = self.pen.text(style.caption("section_total", name) + style.colon)
                foot = spread([caption, total], self.width * (1 - indent) - 8)
                sectioned.append(Row(stack([foot, Box(0, 6)], align=RIGHT, width=self.width - 8)))
        return sectioned

    def _list(self) -> list[Row]:
        """With no headings, as on a till receipt or in a letter."""
        style, pen, rows = self.style, self.pen, []
        way = style.pick({"plain": 3, "counted": 2, "under": 3, "fields": 1, "inline": 1})
        self.columns = ["description", "amount"]
        captions = {concept: style.caption(concept) for concept in ("quantity_column", "price_column", "amount_column")}
        letter = style.choice(["", "", " A", " SR", " T", "    SR"])
        for position, item in enumerate(self.bill.items, 1):
            quantity, price, amount = (self._text(name, item, position) for name in ("quantity", "price", "amount"))
            working = f"{quantity} {'x@×'[style.today.day % 3]} {price}"
            if way == "fields":
                values = {"quantity_column": quantity, "price_column": price, "amount_column": amount}
                fields = [f"{captions[concept]}: {value}" for concept, value in values.items()]
                box = pen.lines(
                    [self._description(item), *([" x ".join(fields[:2]), fields[2]] if self.gap else fields)]
                )
            elif way == "inline":
                box = pen.text(f"{self._description(item)}: {working} = {amount}", self.width)
            elif way == "under":
                code = f"{self._text('code', item, position)}     " * (style.today.day % 2)
                texts = [pen.text(self._description(item), self.width * 0.7), pen.text(code + working)]
                at = style.today.month % 2
                texts[at] = spread([texts[at], pen.text(amount + letter)], self.width)
                box = stack(texts[:: -1 if style.today.year % 4 == 0 else 1])
            else:
                text = f"{quantity} {'x ' * (style.today.day % 2)}" * (way == "counted") + self._description(item)
                box = spread([pen.text(text, self.width * 0.7), pen.text(amount)], self.width)
            rows.append(Row(self._as_item(stack([box, Box(0, self.gap + 0.01)])), item.amount))
        return rows

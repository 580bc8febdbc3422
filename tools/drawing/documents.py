"""Whole documents, page by page, and the files that hold them."""

from dataclasses import dataclass, field
from datetime import timedelta

from tools.drawing import facts
from tools.drawing.bill import ZERO, Bill
from tools.drawing.boxes import CENTRE, LEFT, RIGHT, Box, Run, grid, spread, stack
from tools.drawing.heading import Heading
from tools.drawing.house_style import HouseStyle
from tools.drawing.parties import Party
from tools.drawing.sums import Sums
from tools.drawing.table import Table

KINDS = {
    "invoice_title": 80, "credit_title": 8, "other_title": 6, "statement_title": 2, "proforma_title": 2,
    "receipt_title": 2,
}  # fmt: skip


@dataclass
class DrawnPage:
    width: float
    height: float
    runs: list[Run] = field(default_factory=list)
    is_first: bool = False
    """Of its document."""


class Document:
    def __init__(self, style: HouseStyle, kind: str, supplier: Party, buyer: Party) -> None:
        self.style, self.kind, self.supplier, self.buyer = style, kind, supplier, buyer
        self.page_width, self.page_height = style.pick(
            {(595, 842): 12, (612, 792): 6, (842, 595): 0.7, (300, 842): 1.1}
        )
        self.margin = style.uniform(15, 70) * self.page_width / 600
        self.width = self.page_width - 2 * self.margin
        self.space = style.uniform(5, 32)
        count = style.pick({1: 22, 2: 22, 3: 20, 4: 12, 5: 8, 7: 6, 10: 4, 16: 1.5, 30: 1})
        self.bill = Bill(style, min(count, 2) if style.is_terse else count)
        self.sign = -1 if kind == "credit_title" and style.chance(0.5) else 1
        self.heading = Heading(style, kind, supplier, buyer, self.width)
        self.sums = Sums(style, self.bill, self.width, self.sign, kind == "credit_title")
        self.footer = self._footer()
        self.sidebar = self._sidebar() if style.chance(0.15 if self.heading.supplier_at == "foot" else 0.015) else None
        self.pages: list[list[Box]] = [[]]

    def draw(self) -> list[DrawnPage]:
        style, heading = self.style, self.heading
        self.way = self._way()
        self.top = heading.bands([self.sums.headline()] * style.chance(0.13 + 0.6 * (self.way == "account")))
        self._add(*self.top)
        if style.chance(0.15) and not style.is_terse:
            self._add(style.pen.text(style.prose(style.randint(9, 30)), self.width))
        if heading.due and style.chance(0.05):
            self._add(style.pen.sized(1.4).text(self._due_sentence(), self.width))
        self._statement() if self.kind == "statement_title" else self._body()
        self._add(*self._closing())
        if style.chance(0.07):
            self.pages.append([])
            self._add(*self._terms())
        numbering = style.words("page") if style.chance(0.6 if len(self.pages) > 1 else 0.25) else ""
        return [self._page(index, numbering) for index in range(len(self.pages))]

    def _room(self) -> float:
        used = sum(box.height for box in self.pages[-1])
        return self.page_height * 1.12 - 2 * self.margin - self.footer.height - used

    def _add(self, *boxes: Box) -> None:
        for box in (box for box in boxes if box.height):
            if box.height > self._room() and self.pages[-1]:
                self._turn_page()
            self.pages[-1] += [box.within(self.width), Box(0, self.space * self.style.uniform(0.4, 1.5))]

    def _turn_page(self) -> None:
        repeated = self.top if self.style.chance(0.35) else [self.heading.running()]
        self.pages.append([stack([*repeated, Box(0, 1)], self.space)])

    def _table(self, table: Table) -> None:
        style, carried = self.style, ZERO
        is_carried, is_repeated = style.chance(0.4), style.chance(0.8)
        breaks_at = style.randrange(len(table.rows)) if style.chance(0.05) else 0
        self.pages[-1].append(table.header)
        for index, row in enumerate(table.rows):
            if row.box.height > self._room() or 0 < index == breaks_at:
                fact = style.caption("carried"), style.money(carried * self.sign, "sums")
                carry = self._aligned(facts.beside(style, [fact], (LEFT, RIGHT), 40), RIGHT) if is_carried else Box()
                self.pages[-1].append(carry)
                self._turn_page()
                self.pages[-1] += [table.header if is_repeated else Box(), carry]
            self.pages[-1].append(row.box)
            carried += row.amount
        gap = style.pick({0: 3, self.space: 4, max(self._room() - 260, 0) * style.random(): 2})
        self.pages[-1].append(Box(0, gap))

    def _aligned(self, box: Box, align: float) -> Box:
        return stack([box], align=align, width=self.width) if box.height else box

    def _way(self) -> str:
        style, bill = self.style, self.bill
        way = style.pick({
            "plain": 85, "account": 6 * style.knows("previous"), "sections": 3, "progress": 3 * style.knows("to_date"),
            "correction": 10 * style.knows("difference"), "unpriced": 60 * (self.kind == "other_title"), "summary": 2,
            "bare": 3 + 50 * style.is_terse, "remark": 12 * (bill.is_inclusive and not bill.charges),
        })  # fmt: skip
        if way != "plain":
            bill.paid = bill.withheld = None
            bill.previous = style.any_amount() if way == "account" and style.chance(0.3) else None
            bill.due, self.sums.is_settled = bill.gross + (bill.previous or 0), False
        return way

    def _body(self) -> None:
        style, sums, bill, way = self.style, self.sums, self.bill, self.way
        if way == "account":
            aside = style.pen.sized(0.85).text(style.prose(45), self.width * 0.35)
            self._add(spread(style.sample([sums.account_summary(self.heading.due), aside], 2), self.width))
            if style.chance(0.4):
                self._turn_page()
        table = Table(style, bill, self.width, self.sign, way != "unpriced")
        totals, summary = sums.blocks(table)
        if way == "summary":
            self._add(self._aligned(totals, style.choice([LEFT, RIGHT])))
        if way != "bare":
            self._table(table)
        if way == "remark":
            self._add(sums.in_a_sentence())
        elif way == "sections":
            self._second_section()
        elif way in ("progress", "correction"):
            self._add(self._aligned(sums.to_date() if way == "progress" else sums.correction(), RIGHT))
        elif way not in ("unpriced", "summary"):
            self._totals(totals, summary)

    def _second_section(self) -> None:
        style, other = self.style, Bill(self.style, self.style.randint(1, 3))
        self._add(self._aligned(self.sums.of_section(), RIGHT))
        if style.chance(0.5):
            self._turn_page()
        self._add(style.pen.text(style.words("section")))
        self._table(Table(style, other, self.width, self.sign))
        self._add(self._aligned(Sums(style, other, self.width, self.sign, False).of_section(), RIGHT))
        whole = self.sums.fact("whole_total", self.bill.net + self.bill.tax + other.net + other.tax, "gross")
        self._add(self._aligned(facts.beside(style, [whole], (LEFT, RIGHT), 50), RIGHT))

    def _totals(self, totals: Box, summary: Box) -> None:
        style = self.style
        room = self.width - totals.width - 25
        is_summary_beside = summary.height and summary.width < room and style.chance(0.5)
        notes = [self.supplier.bank_lines(), [style.caption("heading"), style.prose(18)]]
        aside = style.pen.sized(0.9).lines(style.choice(notes), room) if room > 150 and style.chance(0.3) else Box()
        if is_summary_beside or aside.height:
            totals = spread([summary if is_summary_beside else aside, totals], self.width)
        boxes = [self._aligned(totals, style.pick({RIGHT: 12, LEFT: 1}))]
        if not is_summary_beside:
            boxes.insert(style.randint(0, 1), self._aligned(summary, style.choice([LEFT, RIGHT])))
        self._add(*boxes)
        if style.chance(0.04):
            self._add(self._aligned(self.sums.in_other_currency(), style.choice([LEFT, RIGHT])))

    def _statement(self) -> None:
        style, pen = self.style, self.style.pen
        concepts = ("date_column", "invoice_number", "due_date", "amount_column")
        rows = [[pen.text(style.caption(concept)) for concept in concepts]]
        for item in self.bill.items[:10]:
            texts = (style.other_date(), style.code(True), style.other_date(), style.money(item.amount))
            rows.append([pen.text(text) for text in texts])
        self._add(grid(rows, [LEFT, LEFT, LEFT, RIGHT], 50, 3))
        total = self.sums.fact("due", self.bill.goods, "gross")
        self._add(self._aligned(facts.beside(style, [total], (LEFT, RIGHT), 40), RIGHT))

    def _due_sentence(self) -> str:
        return self.style.sentence("due_sentence", date=self.heading.due, amount=self.sums.headline()[1])

    def _closing(self) -> list[Box]:
        style, heading, supplier = self.style, self.heading, self.supplier
        pen = style.pen.sized(style.uniform(0.75, 1.05))
        is_named = heading.supplier_at != "logo"
        due = [(style.caption("due_date"), heading.due)] * bool(heading.due)
        number = [(heading.number_caption, heading.number)] * bool(heading.number)

        def sometimes_dated() -> str:
            return style.other_date() * style.chance(0.4)

        def terms() -> facts.Fact:
            return style.caption("other_fact"), style.words("other_value")

        makers = [
            (0.5, lambda: pen.text(style.sentence("remark"), self.width)),
            (0.25, lambda: pen.lines([style.caption("heading"), style.prose(style.randint(9, 60))], self.width)),
            (0.25 * is_named, lambda: pen.lines(supplier.bank_lines())),
            (0.18 * is_named, lambda: pen.text(style.sentence("supplier_sentence", name=supplier.named), self.width)),
            (0.1, lambda: pen.text(style.sentence("other_sentence", name=Party(style, "").name), self.width)),
            (0.06, lambda: pen.text(style.sentence("total_sentence", amount=self.sums.headline()[1]), self.width)),
            (0.06, lambda: pen.text(f"{style.words('in_words')}: {style.fake.sentence(7)}", self.width)),
            (0.12, lambda: pen.lines([style.fake.name(), style.words("heading"), sometimes_dated()])),
            (0.08, lambda: facts.wide(style, [terms(), *due], self.width)),
            (0.015, self.sums.ageing),
            (0.07 * is_named, lambda: self.sums.slip_to_return(due + number, supplier.block(), self.buyer.block())),
        ]  # fmt: skip
        makers.append((0.07, self._other_table))
        makers.append(
            (
                0.04 * (heading.supplier_at == "top"),
                lambda: pen.lines([style.caption("payee"), style.fake.name(), *supplier.address]),
            )
        )
        makers.append((0.12, lambda: style.pen.sized(style.uniform(1, 2.6), True).text(style.caption("loud"), 200)))
        share = 0.15 if style.is_terse else style.choice([0, 1, 1, 1, 1.5])
        chosen = [make for odds, make in makers if style.chance(odds * share)]
        boxes = [self._aligned(make(), style.pick({LEFT: 6, CENTRE: 1, RIGHT: 1})) for make in chosen]
        if due and not heading.is_due_here:
            text = self._due_sentence() if style.chance(0.65) else facts.inline(style, due[0])
            if style.knows("discount_sentence") and style.chance(0.2):
                early = style.sentence(
                    "discount_sentence", date=style.dated(style.today + timedelta(style.randint(3, 14)))
                )
                boxes.insert(0, pen.text(early, self.width))
            boxes.insert(style.choice([0, 0, len(boxes)]), pen.text(text, self.width))
        if heading.supplier_at == "foot" and not self.footer.height:
            boxes.append(supplier.block(style.caption(style.choice(["supplier", "payee"])) * style.chance(0.6)))
        return boxes

    def _other_table(self) -> Box:
        """Of readings, payments, packages or instalments: figures that are no items."""
        style, pen = self.style, self.style.pen.sized(0.9)
        makers = {
            "date_column": style.other_date,
            "other_number": style.code,
            "other_fact": lambda: style.words("other_value"),
            "not_money": lambda: style.digits(style.any_amount(), style.today.day % 4),
            "paid": lambda: style.money(style.any_amount()),
        }
        concepts = style.some(list(makers), 3, 5)
        rows = [[pen.text(style.caption(concept)) for concept in concepts]]
        rows += [[pen.text(makers[concept]()) for concept in concepts] for _ in range(style.randint(1, 4))]
        return grid(rows, [style.choice([LEFT, RIGHT])] * 5, style.uniform(10, 50))

    def _sidebar(self) -> Box:
        style = self.style
        notes = [style.pen.lines([style.caption("heading"), style.prose(18)], 120) for _ in range(style.randint(0, 2))]
        return stack([Box(0, style.uniform(1, 200)), self.supplier.block().within(130), *notes], 15)

    def _footer(self) -> Box:
        style, at = self.style, self.heading.supplier_at
        if not style.chance(0.65 if at == "foot" else 0.2 if style.language == "en" or style.is_terse else 0.5):
            return Box()
        return self.supplier.footer(self.width, at == "foot" or (at != "logo" and style.chance(0.7)))

    def _terms(self) -> list[Box]:
        """Small print, which may show a bill as an example."""
        style, pen = self.style, self.style.pen.sized(0.8)
        boxes = [self.heading.running(), style.pen.sized(1.5, True).text(style.caption("terms_title"))]
        for _ in range(style.randint(2, 4)):
            boxes.append(pen.lines([style.caption("heading"), style.prose(style.randint(18, 50))], self.width))
        if style.chance(0.25) and self.heading.supplier_at != "logo":
            boxes.append(self.sums.slip_to_return([], self.supplier.block(), self.buyer.block()))
        boxes += [self._other_table()] * style.chance(0.3)
        if style.chance(0.3):
            listed = [(style.caption(c), style.money(style.any_amount())) for c in ("fee", "previous", "due")]
            boxes.append(facts.beside(style, listed, (LEFT, RIGHT), 60))
        return boxes

    def _page(self, index: int, numbering: str) -> DrawnPage:
        style, body = self.style, stack(self.pages[index])
        number = self._aligned(style.pen.sized(0.85).text(numbering.format(index + 1, len(self.pages))), RIGHT)
        is_number_first = style.today.day % 3 == 0
        if self.sidebar and index == 0:
            body = grid([[self.sidebar, body]], [LEFT, LEFT], 20).within(self.width)
        body, foot = (stack([number, body]), self.footer) if is_number_first else (body, stack([self.footer, number]))
        needed = body.height + foot.height + 2 * self.margin
        height = needed if style.today.month == 1 else max(self.page_height, needed)
        runs = [*body.runs(self.margin, self.margin), *foot.runs(self.margin, height - self.margin * 0.7 - foot.height)]
        return DrawnPage(self.page_width, height, runs, index == 0)


def draw_file(seed: int) -> list[DrawnPage]:
    """Mostly one document; else with a copy, a companion from the same supplier, or a stranger's invoice."""
    style = HouseStyle(seed)
    supplier, buyer = Party(style, "supplier"), Party(style, "buyer")
    pages = Document(style, style.pick(KINDS), supplier, buyer).draw()
    second = style.pick({"": 20 if style.is_terse else 94, "copy": 1, "companion": 4, "stranger": 2})
    if second == "copy":
        return pages * 2
    if second == "stranger":
        return pages + draw_file(-seed - 1)[:2] if seed >= 0 else pages
    others = Document(style, style.pick(KINDS | {"invoice_title": 15}), supplier, buyer).draw() if second else []
    return pages + others if style.chance(0.7) else others + pages

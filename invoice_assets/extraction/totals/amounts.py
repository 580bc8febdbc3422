"""An invoice's lines and amounts. They are positive here even on a credit note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import exp

from invoice_assets.extraction.lines.details import ReadLine, read_lines
from invoice_assets.extraction.lines.items import choose_items
from invoice_assets.extraction.payment.settlement import settle
from invoice_assets.extraction.payment.steps import payment_rows
from invoice_assets.extraction.ranking.choice import Choice, runners_up
from invoice_assets.extraction.ranking.ranking import Option, Ranking
from invoice_assets.extraction.totals.doubts import doubt_about_sign, doubt_about_total
from invoice_assets.extraction.totals.dual_currency import converted, payable_in_other_currency, split_by_currency
from invoice_assets.extraction.totals.equations import Arithmetic, Equation, amount_due
from invoice_assets.extraction.totals.fields import with_totals
from invoice_assets.extraction.totals.figures import Figure, find_figures
from invoice_assets.extraction.totals.sections import with_sections
from invoice_assets.extraction.totals.signs import as_on_an_invoice, has_negative_total
from invoice_assets.extraction.totals.tax_summary import with_tax_detail
from invoice_assets.model.invoice import Doubt, Invoice
from invoice_assets.model.signs import negated_line
from invoice_assets.model.totals import check_totals

REGULAR_SHARE = 0.6


@dataclass(frozen=True)
class Amounts:
    invoice: Invoice
    """With only its amounts, lines, and their evidence and doubts."""
    lines: Sequence[ReadLine]
    table_rows: set[int]
    choices: Mapping[str, Choice] = field(default_factory=dict)
    gross: Figure | None = None
    is_negative: bool = False
    """The total is printed with a minus, in brackets or with CR."""
    is_converted: bool = False
    payment_rows: Mapping[int, bool] = field(default_factory=dict)


def read_amounts(ranking: Ranking) -> Amounts:
    sheet, items = ranking.sheet, choose_items(ranking)
    lines = read_lines(ranking, items.amounts)
    if items.total < 0:
        lines = [replace(read, line=negated_line(read.line)) for read in lines]
    invoice = Invoice(
        lines=tuple(read.line for read in lines),
        has_all_lines=items.adds_up or (items.is_sure and _is_regular(lines)),
        evidence={f"lines.{number}": read.evidence for number, read in enumerate(lines, 1)},
    )
    item_rows = {row for read in lines for row in read.rows}
    headings = {cell.row for cell in ranking.cells("heading") if cell.row < max(item_rows, default=0)}
    amounts = Amounts(invoice, lines, item_rows | headings)
    found = find_figures(ranking, item_rows)
    if (sectioned := with_sections(ranking, found)) is not ranking:
        ranking, found = sectioned, find_figures(sectioned, item_rows)
    printed = [figure for figure in found if figure.number not in items.amounts]
    figures, foreign = split_by_currency(sheet, printed, amounts.table_rows)
    if is_negative := has_negative_total(ranking, figures):
        figures = as_on_an_invoice(figures)
    equations = Arithmetic(ranking, figures, abs(items.total) if invoice.has_all_lines else None).equations()
    if not equations:
        return amounts
    best, due = equations[0], amount_due(ranking, equations[0].gross, figures)
    settlement = settle(sheet, best, due, figures, is_negative or bool(sheet.labelled("credit_title")))
    invoice = with_totals(sheet, invoice, best, due, settlement, figures, lines)
    invoice = with_tax_detail(invoice, sheet, lines, amounts.table_rows)
    doubt = doubt_about_total(sheet, best, figures, invoice.lines)
    doubt = doubt or doubt_about_sign(sheet, best, is_negative, printed, items.total)
    choices = _choices(ranking, equations, invoice)
    amounts = replace(
        amounts, gross=best.gross, is_negative=is_negative, payment_rows=payment_rows(figures, best.gross)
    )
    payable = None if due else payable_in_other_currency(best, foreign)
    if payable and (in_other_currency := converted(sheet, invoice, payable, foreign)):
        invoice, amounts = in_other_currency, replace(amounts, gross=payable, is_converted=True)
    elif payable:
        doubt = f'The page gives both "{best.gross.text}" and "{payable.text}"'
    choices = {
        name: replace(c, value=getattr(invoice, name), evidence=invoice.evidence.get(name))
        for name, c in choices.items()
    }
    choices["gross"] = replace(choices["gross"], doubt=doubt)
    if settlement.doubt:
        place = (settlement.due or best.gross).number.evidence("The amount to pay")
        invoice = replace(
            invoice, doubts=(Doubt("payable", settlement.doubt),), evidence=invoice.evidence | {"payable": place}
        )
    return replace(amounts, invoice=invoice, choices=choices)


def _is_regular(lines: Sequence[ReadLine]) -> bool:
    """Most lines multiply out, or none has a price, so there is no sign of a misread table."""
    is_unpriced = all(read.line.description and read.line.unit_price is None for read in lines)
    return is_unpriced or sum(read.is_checked for read in lines) >= REGULAR_SHARE * len(lines)


def _choices(ranking: Ranking, equations: Sequence[Equation], invoice: Invoice) -> dict[str, Choice]:
    """A value's chance is that of all the equations that have it."""
    best = equations[0]
    weights = [exp(equation.score - best.score) for equation in equations]
    # The total may be none of the figures at all.
    whole = sum(weights) + exp(min(-ranking.odds(best.gross.candidate, "gross"), 30)) * (not best.adds_up)
    is_confirmed = best.adds_up and not check_totals(invoice).mismatch
    choices = {}
    for name in ("gross", "subtotal", "tax"):
        options: dict[object, Option] = {}
        chance, (own, figure) = 0.0, best.term(name)
        for equation, weight in zip(equations, weights, strict=True):
            value, other = equation.term(name)
            if value == own:
                chance += weight / whole
            elif other:
                earlier = options.get(value, Option(other.candidate, 0.0, 1))
                options[value] = earlier._replace(chance=earlier.chance + weight / whole)
        rivals = sorted(options.values(), key=lambda option: -option.chance)
        values = {option.candidate: value for value, option in reversed(options.items())}
        printings = sum(c.number is not None and abs(c.number.value) == own for c in ranking.likely(name, above=-3))
        choices[name] = Choice(
            own,
            None,
            chance,
            runners_up(rivals, values.get),
            candidate=figure.candidate if figure else None,
            spread=ranking.spread_of(figure.candidate, name) if figure else 0.0,
            is_repeated=printings > 1,
            is_labelled=figure is not None and figure.called is not None,
            is_confirmed=is_confirmed,
        )
    return choices

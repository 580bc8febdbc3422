"""What each subject's rows have, as SQL: measures, dimensions and the conditions of filters."""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal

from sqlglot import exp

from invoice_assets.model.holds import HOLD_CODES, STATUSES
from invoice_assets.model.money import DEFAULT_DIGITS, minor_digits
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.calendar_spans import span_name
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.query import Bound, Choice, Filter, Period, Query, Span, Threshold

DATES = ("invoice_date", "due_date")
ORDER_MEASURES = ("ordered", "billed", "remaining", "received_not_invoiced")
# Only `reconciliation` has rows in these states.
DOCUMENT_STATES = ("copy", "extraction_error", "not_an_invoice", "rejected")
MINOR_UNITS = {
    "invoices": {
        **{measure: f"{measure}_minor" for measure in ("gross", "tax", "shipping", "discount", "difference")},
        "net": "subtotal_minor",
        "gross_less_tax": "(gross_minor - coalesce(tax_minor, 0))",
        "gross_less_shipping": "(gross_minor - coalesce(shipping_minor, 0))",
    },
    "lines": {"net": "net_minor"},
    "documents": {"gross": "gross_minor"},
    "orders": {measure: f"{measure}_minor" for measure in ORDER_MEASURES},
}
TIMES = {
    "day": "invoice_date",
    "week": "CAST(date_trunc('week', invoice_date) AS DATE)",
    "month": "date_format(invoice_date, 'yyyy-MM')",
    "quarter": "concat(year(invoice_date), '-Q', quarter(invoice_date))",
    "year": "CAST(year(invoice_date) AS STRING)",
    "due_month": "date_format(due_date, 'yyyy-MM')",
}
DOCUMENT_DIMENSIONS = TIMES | {"currency": "currency", "status": "status", "hold": "hold", "order": "po_id"}
DIMENSIONS = {
    "invoices": DOCUMENT_DIMENSIONS,
    "documents": DOCUMENT_DIMENSIONS,
    "lines": DOCUMENT_DIMENSIONS | {"item": "description", "invoice": "concat(document_id, '#', part)"},
    "orders": {"currency": "currency", "order": "po_id", "item": "description"},
}
STATES = {
    "held": f"status NOT IN ({', '.join(repr(code) for code in STATUSES if code not in HOLD_CODES)})",
    "cleared": "is_cleared",
    "credit_note": "document_type = 'credit_note'",
    "no_order": "po_id IS NULL",
}
ORDER_STATES = {"open": "is_closed IS NOT TRUE", "closed": "is_closed"}
KEY = "USING (document_id, part)"
LINES = (
    "JOIN (SELECT document_id, part, line, item_code, description, quantity, unit_price, net_minor "
    f"FROM invoice_lines) AS lines {KEY}"
)
EACH_HOLD = f"JOIN (SELECT DISTINCT document_id, part, hold FROM holds WHERE is_open) AS open_holds {KEY}"
TABLES = {"invoices": "invoices", "lines": "invoices", "documents": "reconciliation", "orders": "po_balances"}
SUBJECT_NAMES = {
    "invoices": "whole invoices",
    "lines": "items, whose amounts are net",
    "documents": "copies and other documents",
    "orders": "orders",
}


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("spark")


def _is_any(column: str, values: list[str] | tuple[str, ...]) -> str:
    return f"{column} IN ({', '.join(map(literal, values))})"


def within(value: str, bound: Bound) -> str:
    if bound.operator == "between":
        return f"{value} BETWEEN {bound.amount:f} AND {bound.upper or bound.amount:f}"
    return f"{value} {bound.operator} {bound.amount:f}"


class Source:
    """Notes the joins that its expressions need, so ask for `tables` last."""

    def __init__(self, query: Query, catalog: Catalog) -> None:
        self._query = query
        self._subject = query.subject
        self._catalog = catalog
        self._joins = [LINES] if query.subject == "lines" else []
        if query.subject == "orders" and not catalog.has_orders:
            raise Refusal("This company has no purchase orders.")

    def tables(self) -> str:
        return " ".join((TABLES[self._subject], *dict.fromkeys(self._joins)))

    def measure(self, name: str) -> str:
        """Money is in major units."""
        if name in MINOR_UNITS[self._subject]:
            unit = self._by_digits(lambda digits: f"{Decimal(1).scaleb(-digits):f}", precision=6)
            return f"{MINOR_UNITS[self._subject][name]} * {unit}"
        if (self._subject == "lines" and name in ("quantity", "unit_price")) or (
            self._subject != "orders" and name in DATES
        ):
            return name
        raise self._not_known(name)

    def rounded(self, money: str) -> str:
        return self._by_digits(lambda digits: f"round({money}, {digits})", precision=30)

    def dimension(self, name: str) -> str:
        if name == "supplier":
            variants = {name: spellings for name, spellings in self._catalog.spellings.items() if len(spellings) > 1}
            cases = [f"WHEN {_is_any('supplier_name', each)} THEN {literal(name)}" for name, each in variants.items()]
            return f"CASE {' '.join(cases)} ELSE supplier_name END" if cases else "supplier_name"
        if name == "period":
            periods = [each for each in self._query.filters if isinstance(each, Period) and len(each.spans) > 1]
            if periods:
                cases = [
                    f"WHEN {_during(periods[0].field, span)} THEN '{span_name(span)}'" for span in periods[0].spans
                ]
                return f"CASE {' '.join(cases)} END"
        if name not in DIMENSIONS[self._subject]:
            raise self._not_known(name)
        if name == "hold":
            self._joins.append(EACH_HOLD)
        if name == "due_month":
            self._check_due_dates()
        return DIMENSIONS[self._subject][name]

    def condition(self, chosen: Filter) -> str:
        match chosen:
            case Period():
                if not chosen.spans or Span(None, None) in chosen.spans:
                    raise Refusal("A period needs a first or a last day.")
                if chosen.field == "due_date":
                    self._check_due_dates()
                choices = [_during(self.measure(chosen.field), span) for span in chosen.spans]
            case Threshold():
                choices = [within(f"coalesce({self._bounded(chosen.measure)}, 0)", chosen.bound)]
            case Choice(field="state"):
                choices = [self._state(state) for state in chosen.values]
            case Choice():
                choices = [self._chosen(chosen)]
        condition = " OR ".join(choices)
        if chosen.is_negated:
            return f"NOT coalesce({condition}, false)"
        return f"({condition})" if len(choices) > 1 else condition

    def _bounded(self, measure: str) -> str:
        """Lines can be chosen by a figure of their invoice."""
        if self._subject == "lines" and measure in MINOR_UNITS["invoices"] and measure != "net":
            return Source(Query(), self._catalog).measure(measure)
        if measure in DATES:
            raise self._not_known(f"an amount of {measure}")
        return self.measure(measure)

    def _chosen(self, choice: Choice) -> str:
        match choice.field, self._subject:
            case "supplier", _:
                spellings = [spelling for name in choice.values for spelling in self._catalog.spellings[name]]
                return _is_any("supplier_name", spellings)
            case "currency", _:
                if absent := sorted({*choice.values} - {*self._catalog.currencies}):
                    raise Refusal(f"Nothing here is in {absent[0]}, and currencies are never converted.")
                return _is_any("currency", choice.values)
            case "order", "orders":
                return _is_any("po_id", choice.values)
            case "order", _:
                orders = "split(po_id, ' *, *')"
                return f"({' OR '.join(f'array_contains({orders}, {literal(order)})' for order in choice.values)})"
            case "item", "lines" | "orders":
                return self._is_item(choice.values)
            case "item", _:
                return self._has_row("invoice_lines", self._is_item(choice.values))
            case "invoice", "invoices" | "lines" | "documents":
                return _is_any("invoice_id", choice.values)
        raise self._not_known(choice.field)

    def _is_item(self, values: tuple[str, ...]) -> str:
        descriptions = set(self._catalog.items.names)
        named = [value for value in values if value in descriptions]
        coded = [value for value in values if value not in descriptions]
        tests = [_is_any(column, each) for column, each in (("description", named), ("item_code", coded)) if each]
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _state(self, state: str) -> str:
        if self._subject == "orders":
            if state in ORDER_STATES:
                return ORDER_STATES[state]
        elif state == "copy":
            return "duplicate_of IS NOT NULL" if self._subject == "documents" else "false"
        elif state in HOLD_CODES:
            # A released invoice still does not add up, but it no longer waits for anything.
            is_waiting = state in ("needs_review", "awaiting_receipt")
            return self._has_row("holds", f"hold = '{state}'" + (" AND is_open" if is_waiting else ""))
        elif state in STATES or state in STATUSES:
            return STATES.get(state, f"status = '{state}'")
        raise self._not_known(f'"{state}"')

    def _has_row(self, table: str, condition: str) -> str:
        """A join, as Sail takes no EXISTS inside CASE."""
        flag = f"found_{len(self._joins) + 1}"
        rows = f"SELECT DISTINCT document_id, part, true AS {flag} FROM {table} WHERE {condition}"
        self._joins.append(f"LEFT JOIN ({rows}) AS {table}_{len(self._joins) + 1} {KEY}")
        return f"{flag} IS NOT NULL"

    def _by_digits(self, expression: Callable[[int], str], precision: int) -> str:
        codes = defaultdict(list)
        for code in self._catalog.currencies:
            codes[minor_digits(code)].append(code)
        codes.pop(DEFAULT_DIGITS, None)
        if not codes:
            return expression(DEFAULT_DIGITS)
        # Sail gives a CASE the type of its first branch, so all must have one type.
        decimal = f"DECIMAL({precision}, {max(DEFAULT_DIGITS, *codes)})"
        cases = [
            f"WHEN {_is_any('currency', codes[digits])} THEN CAST({expression(digits)} AS {decimal})"
            for digits in codes
        ]
        return f"CASE {' '.join(cases)} ELSE CAST({expression(DEFAULT_DIGITS)} AS {decimal}) END"

    def _check_due_dates(self) -> None:
        if not self._catalog.days["due_date"]:
            raise Refusal("No invoice here states a due date.")

    def _not_known(self, what: str) -> Refusal:
        return Refusal(f"{what.replace('_', ' ').capitalize()} is not known for {SUBJECT_NAMES[self._subject]}.")


def _during(field: str, span: Span) -> str:
    if span.first and span.last:
        return f"{field} BETWEEN DATE '{span.first}' AND DATE '{span.last}'"
    return f"{field} >= DATE '{span.first}'" if span.first else f"{field} <= DATE '{span.last}'"

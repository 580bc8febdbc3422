"""A query's measures, dimensions and conditions as SQL, with the joins that they need."""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal

from invoice_assets.model.holds import HOLD_CODES
from invoice_assets.model.money import DEFAULT_DIGITS, minor_digits
from invoice_assets.publishing import figures
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.calendar_spans import span_name
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.query import STAGES, Bound, Choice, Filter, Period, Query, Span, Threshold
from invoice_assets.questions.subjects import DATES, INVOICES, KEY, OF_DOCUMENTS, SUBJECTS, TIMES, is_any, literal

NO_ORDERS = "This company has no purchase orders."
EACH_HOLD = f"JOIN (SELECT DISTINCT document_id, part, hold FROM holds WHERE is_open) AS open_holds {KEY}"
REASONS = f"""LEFT JOIN (SELECT document_id, part,
    array_join(array_sort(collect_set(concat(rtrim('.', detail), '.'))), ' ') AS reason,
    array_join(array_sort(collect_set(CASE WHEN is_open THEN remedy END)), ' ') AS remedy
    FROM holds GROUP BY document_id, part) AS reasons {KEY}"""
DERIVED = f"LEFT JOIN (SELECT document_id, part, derived_due_date FROM derived_due_dates) AS derived {KEY}"
EVENTS = f"JOIN (SELECT document_id, part, arrived_on, batch FROM reconciliation) AS events {KEY}"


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
        self._rows = SUBJECTS[query.subject]
        self._joins: list[str] = []
        if query.subject == "orders" and not catalog.has_orders:
            raise Refusal(NO_ORDERS)

    def tables(self) -> str:
        return " ".join((self._rows.table, *dict.fromkeys(self._joins)))

    def measure(self, name: str) -> str:
        """Money is in major units."""
        if name in self._rows.minor_units:
            unit = self._by_digits(lambda digits: f"{Decimal(1).scaleb(-digits):f}", precision=6)
            return f"{self._rows.minor_units[name]} * {unit}"
        if name in self._rows.measures:
            return self._rows.measures[name]
        if (name, self._subject) == ("po_required", "suppliers"):
            exempt = self._catalog.exempt_suppliers
            return _case({is_any("supplier_id", exempt): "false"} if exempt else {}, name)
        match name if self._subject in OF_DOCUMENTS else None:
            case "due_date" if self._catalog.derived_due_days:
                self._joins.append(DERIVED)
                return "coalesce(due_date, derived_due_date)"
            case "due_date":
                return name
            case "days_overdue":
                today, due = f"DATE '{self._catalog.today}'", self.measure("due_date")
                return f"CASE WHEN {due} < {today} THEN datediff({today}, {due}) END"
            case "reason" | "remedy":
                self._joins.append(REASONS)
                return name
            case "arrived_on" | "exported_on":
                self._joins += [] if self._subject == "documents" else [EVENTS]
                if name == "arrived_on":
                    return name
                days = {f"batch = {batch}": f"DATE '{day}'" for batch, day in self._catalog.batch_days.items()}
                return _case(days, "CAST(NULL AS DATE)")
        raise self._not_known(name)

    def rounded(self, money: str) -> str:
        return self._by_digits(lambda digits: f"round({money}, {digits})", precision=30)

    def dimension(self, name: str) -> str:
        if name == "supplier":
            variants = ((name, each) for name, each in self._catalog.spellings.items() if len(each) > 1)
            return _case({is_any("supplier_name", each): literal(name) for name, each in variants}, "supplier_name")
        for chosen in self._query.filters:  # the sides of a comparison
            if name == "period" and isinstance(chosen, Period) and len(chosen.spans) > 1:
                return _case(
                    {_during(self.measure(chosen.field), span): literal(span_name(span)) for span in chosen.spans}
                )
            if (
                name == "state"
                and isinstance(chosen, Choice)
                and len(chosen.values) > 1
                and {*chosen.values} <= {*STAGES}
            ):
                return _case({self._state(state): literal(state) for state in chosen.values})
        if name != "currency" and name not in self._rows.dimensions:
            raise self._not_known(name)
        self._joins += [EACH_HOLD] if name == "hold" else []
        return self._rows.dimensions.get(name, name).format(self.measure(self._query.calendar) if name in TIMES else "")

    def condition(self, chosen: Filter) -> str:
        match chosen:
            case Period():
                if not chosen.spans or Span(None, None) in chosen.spans:
                    raise Refusal("A period needs a first or a last day.")
                if chosen.field == "due_date" and not self._catalog.days["due_date"]:
                    raise Refusal("No invoice here has a due date.")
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
        if self._subject == "lines" and measure in INVOICES.minor_units and measure != "net":
            return Source(Query(), self._catalog).measure(measure)
        if measure in DATES:
            raise self._not_known(f"an amount of {measure}")
        return self.measure(measure)

    def _chosen(self, choice: Choice) -> str:
        match choice.field, self._subject:
            case "supplier", _:
                spellings = [spelling for name in choice.values for spelling in self._catalog.spellings[name]]
                return is_any("supplier_name", spellings)
            case "currency", _:
                if absent := sorted({*choice.values} - {*self._catalog.currencies}):
                    raise Refusal(f"Nothing here is in {absent[0]}, and currencies are never converted.")
                return is_any("currency", choice.values)
            case "order", "orders":
                return is_any("po_id", choice.values)
            case "order", "invoices" | "lines" | "documents" | "register":
                orders = "split(po_id, ' *, *')"
                return f"({' OR '.join(f'array_contains({orders}, {literal(order)})' for order in choice.values)})"
            case "item", "lines" | "orders":
                return self._is_item(choice.values)
            case "item", "invoices" | "documents":
                return self._has_row("invoice_lines", self._is_item(choice.values))
            case ("invoice" | "document", "invoices" | "lines" | "documents") | ("invoice", "register"):
                return is_any(f"{choice.field}_id", choice.values)
        raise self._not_known(choice.field)

    def _is_item(self, values: tuple[str, ...]) -> str:
        descriptions = set(self._catalog.items.names)
        named = [value for value in values if value in descriptions]
        coded = [value for value in values if value not in descriptions]
        tests = [is_any(column, each) for column, each in (("description", named), ("item_code", coded)) if each]
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _state(self, state: str) -> str:
        if state in self._rows.states:
            return self._rows.states[state]
        if (state, self._subject) == ("needs_order", "suppliers"):
            if not self._catalog.has_orders:
                raise Refusal(NO_ORDERS)
            if self._catalog.company.settings().company.po_required == "if_ordered":
                raise Refusal("Here a supplier needs an order if it is ordered from.", ("Open orders by supplier",))
            return f"coalesce({self.measure('po_required')}, true)"
        match state if self._subject in OF_DOCUMENTS else None:
            case "no_due_date":
                return f"{self.measure('due_date')} IS NULL"
            case "owed":
                return f"({is_any('status', figures.OWED_STATUSES)} AND NOT {self._state('not_owed')})"
            case "not_owed":
                return self._has_row("holds", f"is_open AND {is_any('hold', figures.NOT_OWED_HOLDS)}")
            case "duplicate":
                repeats = self._has_row("holds", is_any("hold", figures.REPEAT_HOLDS))
                return f"(({self._state('copy')} OR {repeats}) AND {is_any('status', figures.CAUGHT_STATUSES)})"
            case "no_lines":
                return f"NOT {self._has_row('invoice_lines', 'true')}"
            case hold if hold in HOLD_CODES:
                # A released invoice still does not add up, but it no longer waits for anything.
                is_waiting = state in ("on_hold", "needs_review", "awaiting_receipt")
                return self._has_row("holds", f"hold = '{state}'" + (" AND is_open" if is_waiting else ""))
        raise self._not_known(f'"{state}"')

    def _has_row(self, table: str, condition: str) -> str:
        """A join, as Sail takes no EXISTS inside CASE."""
        flag = f"found_{len(self._joins) + 1}"
        rows = f"SELECT DISTINCT document_id, part, true AS {flag} FROM {table} WHERE {condition}"
        self._joins.append(f"LEFT JOIN ({rows}) AS {table}_{len(self._joins) + 1} {KEY}")
        return f"({flag} IS NOT NULL)"

    def _by_digits(self, expression: Callable[[int], str], precision: int) -> str:
        codes = defaultdict(list)
        for code in self._catalog.currencies:
            codes[minor_digits(code)].append(code)
        codes.pop(DEFAULT_DIGITS, None)
        if not codes:
            return expression(DEFAULT_DIGITS)
        # Sail gives a CASE the type of its first branch, so all must have one type.
        decimal = f"DECIMAL({precision}, {max(DEFAULT_DIGITS, *codes)})"
        cases = {is_any("currency", codes[digits]): f"CAST({expression(digits)} AS {decimal})" for digits in codes}
        return _case(cases, f"CAST({expression(DEFAULT_DIGITS)} AS {decimal})")

    def _not_known(self, what: str) -> Refusal:
        return Refusal(f"{what.replace('_', ' ').capitalize()} is not known for {self._rows.name}.")


def _case(values: dict[str, str], otherwise: str = "CAST(NULL AS STRING)") -> str:
    cases = " ".join(f"WHEN {condition} THEN {value}" for condition, value in values.items())
    return f"CASE {cases} ELSE {otherwise} END" if values else otherwise


def _during(field: str, span: Span) -> str:
    if span.first and span.last:
        return f"{field} BETWEEN DATE '{span.first}' AND DATE '{span.last}'"
    return f"{field} >= DATE '{span.first}'" if span.first else f"{field} <= DATE '{span.last}'"

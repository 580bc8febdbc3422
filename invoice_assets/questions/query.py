"""The typed query: all that a question can mean. The vocabulary fills it, and so does a model."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

Subject = Literal["invoices", "lines", "documents", "orders", "suppliers", "register"]
Aggregate = Literal["sum", "average", "median", "min", "max", "count"]
Amount = Literal["gross", "owed", "net", "tax", "shipping", "discount", "gross_less_tax", "gross_less_shipping"]
OrderAmount = Literal["ordered", "billed", "remaining", "received_not_invoiced"]
Number = Literal["quantity", "received_quantity", "unit_price", "days_overdue"]
Calendar = Literal["invoice_date", "due_date"]
Measure = Literal[Amount, OrderAmount, Number, Calendar]
Detail = Literal["due_date", "arrived_on", "exported_on", "order", "reason", "remedy", "quantities"]
DateField = Literal[Calendar, "arrived_on", "exported_on"]
Time = Literal["day", "week", "month", "quarter", "year", "period"]
Thing = Literal["invoice", "document", "line", "supplier", "item", "order", "currency", "status", "state", "hold"]
Dimension = Literal[Thing, Time]
Operator = Literal[">", ">=", "<", "<=", "=", "between"]


@dataclass(frozen=True)
class Figure:
    """One number of each row of the answer. A count is of a dimension; the other aggregates are of a measure."""

    aggregate: Aggregate
    of: Measure | Dimension


@dataclass(frozen=True)
class Choice:
    """Keeps rows that have any of the values."""

    field: Literal["supplier", "item", "currency", "invoice", "document", "order", "state"]
    values: tuple[str, ...]
    is_negated: bool = False


@dataclass(frozen=True)
class Span:
    """Both days are included. A null end is open."""

    first: date | None
    last: date | None


@dataclass(frozen=True)
class Period:
    """Keeps rows in any of the spans. The dimension `period` has a row for each span."""

    spans: tuple[Span, ...]
    field: DateField = "invoice_date"
    is_negated: bool = False


@dataclass(frozen=True)
class Bound:
    """In major units. `between` includes both amount and upper."""

    operator: Operator
    amount: Decimal
    upper: Decimal | None = None


@dataclass(frozen=True)
class Threshold:
    """Keeps rows whose measure is within the bound."""

    measure: Measure
    bound: Bound
    is_negated: bool = False


Filter = Choice | Period | Threshold
# No document is at two of these.
STAGES = ("held", "cleared", "exported", "rejected")
HELD, OWED = Choice("state", ("held",)), Choice("state", ("owed",))


@dataclass(frozen=True)
class Ranking:
    """Orders by the first figure, or a list by its first measure, and keeps the places first to last."""

    is_descending: bool = True
    first: int = 1
    last: int | None = None
    within: tuple[Dimension, ...] = ()


@dataclass(frozen=True)
class Query:
    """With figures it gives a row for each group. Without, it lists the subject's rows and the `listed` measures."""

    subject: Subject = "invoices"
    figures: tuple[Figure, ...] = ()
    listed: tuple[Measure, ...] = ()
    groups: tuple[Dimension, ...] = ()
    filters: tuple[Filter, ...] = ()
    having: Bound | None = None
    """Keeps groups by their first figure."""
    ranking: Ranking | None = None
    share_of: Filter | None = None
    """Gives the percentage of the first figure that also passes this filter."""
    has_shares: bool = False
    """Gives each group's percentage of the first figure."""
    overall: Literal["sum", "average", "count"] | None = None
    """Reduces the rows of the answer to one."""
    details: tuple[Detail, ...] = ()
    """More columns for a list."""
    calendar: Calendar = "invoice_date"
    """The day by which groups of days, weeks, months, quarters and years go."""

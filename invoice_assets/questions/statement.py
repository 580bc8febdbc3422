"""A typed query as Spark SQL."""

from dataclasses import dataclass

import sqlglot

from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.query import OWED, Figure, Period, Query, Ranking
from invoice_assets.questions.sources import Source, within
from invoice_assets.questions.subjects import DATES, OF_DOCUMENTS, SUBJECTS, TIMES

DETAIL_COLUMNS = {
    "order": ("po_id",),
    "quantities": ("unit_price", "ordered_quantity", "received_quantity", "billed_quantity", "is_closed"),
}
OFTEN_NOTHING = ("total_tax", "total_shipping", "total_discount", "total_received_not_invoiced")
NOT_MONEY = ("quantity", "received_quantity", "days_overdue", "po_required", *DATES)


@dataclass(frozen=True)
class Statement:
    sql: str
    money_columns: tuple[str, ...]


def is_money(figure: Figure) -> bool:
    return figure.aggregate != "count" and figure.of not in NOT_MONEY


def column_name(figure: Figure) -> str:
    if figure.aggregate == "count":
        return f"{figure.of}_count"
    return f"{'total' if figure.aggregate == 'sum' else figure.aggregate}_{figure.of}"


def compile_query(query: Query, catalog: Catalog) -> Statement:
    builder = _Builder(query, Source(query, catalog))
    return Statement(sqlglot.transpile(builder.sql(), "spark", pretty=True)[0], tuple(builder.money_columns))


class _Builder:
    """Rows or groups first; then, around them, any shares, places and overall figure."""

    def __init__(self, query: Query, source: Source) -> None:
        self._query = query
        self._source = source
        self._figures = query.figures or tuple(Figure("sum", measure) for measure in query.listed)
        if not self._figures and query.subject != "suppliers":
            raise Refusal("The question does not say what to work out.")
        if (query.figures and query.listed) or (not query.figures and (query.groups or query.having or query.share_of)):
            raise Refusal("A list cannot also be grouped.")
        self._names = [column_name(figure) for figure in query.figures] or list(query.listed)
        self.money_columns = [name for name, figure in zip(self._names, self._figures, strict=True) if is_money(figure)]
        self._key = next(iter(self._names), "supplier")
        # Amounts are ranked and added within a currency, never across.
        self._currency = ["currency"] if self._key in self.money_columns else []
        self._columns: dict[str, str] = {}

    def sql(self) -> str:
        query = self._query
        rows = self._grouped() if query.figures else self._listed()
        if query.has_shares:
            whole = f"sum({self._key}) OVER ({_partition(self._currency)})"
            rows = f"SELECT *, {_percentage(self._key, whole)} AS share_pct FROM ({rows}) AS totals"
            self._columns["share_pct"] = ""
        if query.ranking and query.ranking.last:
            rows = self._placed(rows, query.ranking)
        return self._overall(rows) if query.overall else rows + self._order()

    def _grouped(self) -> str:
        query = self._query
        groups = dict.fromkeys((*query.groups, *(["currency"] if self.money_columns else [])))
        keys = {_label(group): self._source.dimension(group) for group in groups}
        figures = dict(zip(self._names, map(self._aggregated, query.figures), strict=True))
        if query.share_of:
            part = self._aggregated(query.figures[0], self._source.condition(query.share_of))
            whole = figures[self._key]
            figures = {"share_pct": _percentage(part, whole), self._key: part, "out_of": whole}
            self.money_columns += ["out_of"] * len(self._currency)
        labels = {name: key for name, key in keys.items() if name != "currency" or "currency" in query.groups}
        self._columns = labels | figures | keys
        grouping = f" GROUP BY {', '.join(keys.values())}" if keys else ""
        having = f" HAVING {within(figures[self._key], query.having)}" if query.having else ""
        having = having or (f" HAVING {figures[self._key]} <> 0" if self._is_often_nothing() else "")
        return self._select() + grouping + having

    def _is_often_nothing(self) -> bool:
        """Most currencies have no row to give for shipping, or for one supplier's share."""
        query = self._query
        is_charge = len(query.figures) == 1 and self._key in OFTEN_NOTHING
        is_top = query.ranking and query.ranking.last and query.ranking.is_descending
        is_suppliers_share = getattr(query.share_of, "field", "") == "supplier" and self._currency
        return bool(is_suppliers_share or (is_charge and not query.share_of and (is_top or not query.groups)))

    def _aggregated(self, figure: Figure, only_if: str | None = None) -> str:
        if figure.aggregate == "count":
            return self._count(figure.of, only_if)
        value = self._source.measure(figure.of)
        if figure.of in DATES and figure.aggregate not in ("min", "max"):
            raise Refusal("Dates can be listed, but not added up or averaged.")
        value = f"CASE WHEN {only_if} THEN {value} END" if only_if else value
        # Division cuts digits off, which leaves the rounding exact; avg would round twice.
        special = {
            "average": f"sum({value}) / nullif(count({value}), 0)",
            "median": f"CAST(median({value}) AS DECIMAL(26, 7))",
        }
        result = (special | {"sum": f"coalesce(sum({value}), 0)"}).get(figure.aggregate, f"{figure.aggregate}({value})")
        if is_money(figure):
            return self._source.rounded(result) if figure.aggregate in special or figure.of == "unit_price" else result
        return f"round({result}, 2)" if figure.aggregate in special else result

    def _count(self, dimension: str, only_if: str | None) -> str:
        if dimension == SUBJECTS[self._query.subject].noun:
            return f"count_if({only_if})" if only_if else "count(*)"
        value = self._source.dimension(dimension)
        return f"count(DISTINCT CASE WHEN {only_if} THEN {value} END)" if only_if else f"count(DISTINCT {value})"

    def _listed(self) -> str:
        query = self._query
        within_groups = query.ranking.within if query.ranking else ()
        self._columns = {_label(group): self._source.dimension(group) for group in (*within_groups, "supplier")}
        self._columns |= {name: name for name in SUBJECTS[query.subject].listed}
        dates = [chosen.field for chosen in query.filters if isinstance(chosen, Period)]
        usual = {"lines": ["net"], "suppliers": ["po_required"]}.get(query.subject, ["gross"])
        amounts = [] if {*query.listed} - {*NOT_MONEY} else usual
        self.money_columns = [name for name in (*query.listed, *amounts) if name not in (*NOT_MONEY, "unit_price")]
        self._columns |= {name: self._source.measure(name) for name in (*dates, *query.listed, *amounts)}
        self._columns["currency"] = "currency"
        for detail in query.details:
            columns = DETAIL_COLUMNS.get(detail)
            self._columns |= {name: name for name in columns} if columns else {detail: self._source.measure(detail)}
        if query.subject in OF_DOCUMENTS:
            self._columns["document_id"] = "document_id"
        return self._select()

    def _select(self) -> str:
        query = self._query
        conditions = [self._source.condition(chosen) for chosen in query.filters]
        if query.having or (query.ranking and query.ranking.last):
            conditions += [
                f"{self._source.dimension(group)} IS NOT NULL" for group in query.groups if group in (*TIMES, "order")
            ]
        if leaves_out_credits(query):
            conditions.append("document_type IS DISTINCT FROM 'credit_note'")
        columns = [value if value == name else f"{value} AS {name}" for name, value in self._columns.items()]
        where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
        return f"SELECT {', '.join(columns)} FROM {self._source.tables()}{where}"

    def _placed(self, rows: str, ranking: Ranking) -> str:
        partition = _partition([*self._currency, *map(_label, ranking.within)])
        place = f"rank() OVER ({partition} ORDER BY {self._key} {'DESC' if ranking.is_descending else 'ASC'})"
        placed = f"SELECT *, {place} AS place FROM ({rows}) AS candidates WHERE {self._key} IS NOT NULL"
        places = (
            f"place <= {ranking.last}" if ranking.first == 1 else f"place BETWEEN {ranking.first} AND {ranking.last}"
        )
        return f"SELECT {', '.join(self._columns)} FROM ({placed}) AS placed WHERE {places}"

    def _overall(self, rows: str) -> str:
        if self._query.overall == "count":
            counted = ", ".join(map(_label, self._query.groups))
            self.money_columns = []
            if len(self._query.groups) != 1:
                raise Refusal("Only one kind of thing can be counted at a time.")
            return f"SELECT count(DISTINCT {counted}) AS {self._query.groups[0]}_count FROM ({rows}) AS chosen"
        measure = self._key if self._key not in DATES else self.money_columns[0]
        currency = ["currency"] if measure in self.money_columns else []
        name = f"{'total' if self._query.overall == 'sum' else 'average'}_{measure.removeprefix('total_')}"
        value = f"sum({measure})"
        if self._query.overall == "average":
            mean = f"CAST({value} AS DECIMAL(28, 6)) / nullif(count({measure}), 0)"
            value = self._source.rounded(mean) if currency else f"round({mean}, 2)"
        self.money_columns = [name] * len(currency)
        grouping = " GROUP BY currency ORDER BY currency" if currency else ""
        return f"SELECT {', '.join((f'{value} AS {name}', *currency))} FROM ({rows}) AS chosen{grouping}"

    def _order(self) -> str:
        query = self._query
        labels = list(map(_label, query.groups))
        by_figure = f"{self._key} {'ASC' if query.ranking and not query.ranking.is_descending else 'DESC'} NULLS LAST"
        if query.ranking:
            ties = labels or ["invoice_id"] * ("invoice_id" in self._columns)
            keys = [*self._currency, *map(_label, query.ranking.within), by_figure, *ties]
        elif not query.figures:
            first = ["due_date"] if OWED in query.filters and "due_date" in self._columns else []
            order = (*first, "invoice_date", "invoice_id", "po_id", "po_line", "document_id", "supplier")
            keys = [name for name in order if name in self._columns]
        else:
            is_by_label = len(labels) != 1 or labels[0] in (*TIMES, "period")
            keys = [*(["currency"] if self.money_columns else []), *([] if is_by_label else [by_figure]), *labels]
        return f" ORDER BY {', '.join(dict.fromkeys(keys))}" if keys else ""


def leaves_out_credits(query: Query) -> bool:
    """Being negative, a credit note would always be the smallest invoice."""
    is_lowest_row = (
        not query.figures and query.ranking and not query.ranking.is_descending and {*query.listed[:1]} - {*NOT_MONEY}
    )
    is_lowest = is_lowest_row or [figure.aggregate for figure in query.figures] == ["min"]
    asks_for_credits = any("credit_note" in getattr(chosen, "values", ()) for chosen in query.filters)
    return bool(is_lowest) and not asks_for_credits and query.subject in OF_DOCUMENTS


def _label(group: str) -> str:
    return "po_id" if group == "order" else group


def _partition(columns: list[str]) -> str:
    return f"PARTITION BY {', '.join(dict.fromkeys(columns))}" if columns else ""


def _percentage(part: str, whole: str) -> str:
    return f"round(CAST({part} AS DECIMAL(26, 4)) * 100 / nullif({whole}, 0), 2)"

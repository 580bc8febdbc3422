"""Questions and SQL on a company's current report, for the commands, the review page and agents."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING, Any, Self

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.money import minor_digits
from invoice_assets.publishing.generations import current_generation
from invoice_assets.questions.answer import Answer, Chart, Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.database import Database
from invoice_assets.questions.english.parser import parse
from invoice_assets.questions.english.tagging import Tagger
from invoice_assets.questions.query import Choice, Query
from invoice_assets.questions.reading import describe
from invoice_assets.questions.statement import column_name, compile_query, is_money

if TYPE_CHECKING:
    from invoice_assets.model.settings import QuestionSettings

EXAMPLES = ("Total spend by supplier", "Spend per month", "Which invoices are held?")


class QuestionService:
    """Safe to share between threads. Each call reads the generation that is current at the time."""

    def __init__(self, company: Company, today: Callable[[], date] = date.today) -> None:
        self._company = company
        self._today = today
        self._database = Database()
        self._catalog: Catalog | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def warm_up(self) -> None:
        """Starts the engine and reads the names, so that the first question is as quick as the rest."""
        try:
            self.ask("Top item by spend")
            _ = self._current_catalog().items
        except UserError:
            return  # the first question reports it

    def query(self, sql: str) -> Answer:
        try:
            return self._database.run(sql, current_generation(self._company), self._company.settings().questions)
        except Refusal as refusal:
            return Answer(sql=sql, refused=str(refusal))

    def ask(self, question: str) -> Answer:
        catalog, settings = self._current_catalog(), self._company.settings().questions
        try:
            try:
                tagger = Tagger(question, catalog)
                query = parse(tagger.terms(), catalog, self._today())
            except Refusal as refusal:
                if settings.model is None:
                    raise
                return self._ask_model(question, catalog, settings, refusal)
            answer = self._answer(query, catalog, settings)
        except Refusal as refusal:
            suggestions = tuple(other for other in refusal.suggestions if self._is_understood(other, catalog))
            return Answer(refused=str(refusal), suggestions=suggestions or EXAMPLES)
        respelt = f" Took {', '.join(tagger.respellings)}." if tagger.respellings else ""
        return replace(answer, reading=f"{answer.reading}{respelt}")

    def _is_understood(self, question: str, catalog: Catalog) -> bool:
        try:
            parse(Tagger(question, catalog).terms(), catalog, self._today())
        except Refusal:
            return False
        return True

    def _ask_model(self, question: str, catalog: Catalog, settings: "QuestionSettings", refusal: Refusal) -> Answer:
        from invoice_assets.questions.language_model import query_from_model

        assert settings.model
        name = settings.model.name
        try:
            query = query_from_model(question, catalog, settings.model, settings.seconds, self._today())
            answer = self._answer(query, catalog, settings)
        except Refusal as second:
            raise Refusal(f"{refusal} The model {name} did not help: {second}", refusal.suggestions) from second
        return replace(answer, model=name, reading=f"Read by the model {name}, so check it: {answer.reading}")

    def _current_catalog(self) -> Catalog:
        generation, catalog = current_generation(self._company), self._catalog
        if catalog is None or catalog.generation != generation:
            catalog = self._catalog = Catalog(generation)
        return catalog

    def _answer(self, query: Query, catalog: Catalog, settings: "QuestionSettings") -> Answer:
        statement = compile_query(query, catalog)
        answer = self._database.run(statement.sql, catalog.generation, settings)
        rows = answer.rows or _row_of_zeros(query, answer.columns, catalog)
        rows = [_tidy(row, statement.money_columns) for row in rows]
        reading = describe(query, has_several_currencies=len(catalog.currencies) > 1)
        return replace(answer, reading=reading, rows=rows, chart=_chart(query, answer))


def _row_of_zeros(query: Query, columns: tuple[str, ...], catalog: Catalog) -> list[dict[str, Any]]:
    """A total is grouped by currency, so SQL gives no row for the total of nothing."""
    is_total = query.figures and all(figure.aggregate in ("sum", "count") for figure in query.figures)
    if not is_total or query.groups or query.share_of:
        return []
    chosen = [each for each in query.filters if isinstance(each, Choice) and each.field == "currency"]
    currencies = chosen[0].values if chosen and not chosen[0].is_negated else catalog.currencies
    currency = currencies[0] if len(currencies) == 1 else None
    return [dict.fromkeys(columns, 0) | {"currency": currency}]


def _tidy(row: dict[str, Any], money_columns: tuple[str, ...]) -> dict[str, Any]:
    """An SQL column has one number of digits, whereas each currency has its own."""
    unit = Decimal(1).scaleb(-minor_digits(row.get("currency")))
    tidied = dict(row)
    for name, value in row.items():
        if value is not None and name in money_columns:
            tidied[name] = Decimal(value).quantize(unit, ROUND_HALF_UP)
        elif isinstance(value, Decimal):
            tidied[name] = Decimal(f"{value.normalize():f}")
    return tidied


def _chart(query: Query, answer: Answer) -> Chart | None:
    if len(query.groups) != 1 or query.overall or len(answer.rows) < 2:
        return None
    figure = query.figures[0]
    has_one_unit = not is_money(figure) or len({row["currency"] for row in answer.rows}) == 1
    value = "share_pct" if query.share_of else column_name(figure)
    is_numeric = all(isinstance(row[value], int | Decimal) for row in answer.rows)
    return Chart(answer.columns[0], value) if has_one_unit and is_numeric else None

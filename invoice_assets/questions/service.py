"""Questions and SQL on a company's current report, for the commands, the review page and agents."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING, Any, Self

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.money import minor_digits
from invoice_assets.model.wording import counted, plain_number
from invoice_assets.publishing.generations import current_generation
from invoice_assets.questions.answer import Answer, Chart, Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.database import Database
from invoice_assets.questions.english.parser import parse
from invoice_assets.questions.english.tagging import Tagger
from invoice_assets.questions.left_out import gap_in_words, gaps
from invoice_assets.questions.query import Choice, Figure, Query
from invoice_assets.questions.reading import describe
from invoice_assets.questions.statement import NOT_MONEY, column_name, compile_query, is_money
from invoice_assets.questions.subjects import SUBJECTS

if TYPE_CHECKING:
    from invoice_assets.model.settings import QuestionSettings

EXAMPLES = ("Total spend by supplier", "Spend per month", "What is held and why?", "What is due soon?")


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
                query = parse(tagger.terms(), catalog)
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
            parse(Tagger(question, catalog).terms(), catalog)
        except Refusal:
            return False
        return True

    def _ask_model(self, question: str, catalog: Catalog, settings: "QuestionSettings", refusal: Refusal) -> Answer:
        from invoice_assets.questions.language_model import query_from_model

        assert settings.model
        name = settings.model.name
        try:
            query = query_from_model(question, catalog, settings.model, settings.seconds)
            answer = self._answer(query, catalog, settings)
        except Refusal as second:
            raise Refusal(f"{refusal} The model {name} did not help: {second}", refusal.suggestions) from second
        return replace(answer, model=name, reading=f"Read by the model {name}, so check it: {answer.reading}")

    def _current_catalog(self) -> Catalog:
        catalog = Catalog(self._company, current_generation(self._company), self._today())
        if self._catalog is None or self._catalog != catalog:
            self._catalog = catalog
        return self._catalog

    def _answer(self, query: Query, catalog: Catalog, settings: "QuestionSettings") -> Answer:
        answer = self._run(query, catalog, settings)
        sentences = [describe(query, has_several_currencies=len(catalog.currencies) > 1), *_in_all(query, answer)]
        if "derived_due_date" in (answer.sql or ""):
            sentences.append("A due date that is not stated is derived from payment terms.")
        found = (gap_in_words(name, gap, self._run(gap, catalog, settings).rows) for name, gap in gaps(query, catalog))
        if left_out := "; ".join(filter(None, found)):
            sentences.append(f"Left out: {left_out}.")
        return replace(answer, reading=" ".join(sentences), chart=_chart(query, answer))

    def _run(self, query: Query, catalog: Catalog, settings: "QuestionSettings") -> Answer:
        statement = compile_query(query, catalog)
        answer = self._database.run(statement.sql, catalog.generation, settings)
        rows = answer.rows or _row_of_zeros(query, answer.columns, catalog)
        return replace(answer, rows=[_tidy(row, statement.money_columns) for row in rows])


def _in_all(query: Query, answer: Answer) -> list[str]:
    row_count = Figure("count", SUBJECTS[query.subject].noun)
    if row_count in query.figures and len(answer.rows) > 1 and not (query.groups or query.share_of):
        return [f"That is {counted(sum(row[column_name(row_count)] for row in answer.rows), row_count.of)} in all."]
    amounts = [measure for measure in query.listed if measure not in (*NOT_MONEY, "unit_price")]
    if not amounts or query.subject == "documents" or query.overall or answer.is_cut or len(answer.rows) < 2:
        return []
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for row in (row for row in answer.rows if row[amounts[0]] is not None):
        sums[row["currency"] or "in no known currency"] += row[amounts[0]]
    totals = ", ".join(f"{total:,} {currency}" for currency, total in sorted(sums.items()))
    return [f"The {len(answer.rows):,} rows come to {totals}."] if sums else []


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
    digits = minor_digits(row.get("currency"))
    unit = Decimal(1).scaleb(-digits)
    tidied = dict(row)
    for name, value in row.items():
        if value is not None and name in money_columns:
            tidied[name] = Decimal(value).quantize(unit, ROUND_HALF_UP)
        elif isinstance(value, Decimal):
            tidied[name] = plain_number(value, digits if name == "unit_price" else 0)
    return tidied


def _chart(query: Query, answer: Answer) -> Chart | None:
    if len(query.groups) != 1 or query.overall or len(answer.rows) < 2:
        return None
    figure = query.figures[0]
    has_one_unit = not is_money(figure) or len({row["currency"] for row in answer.rows}) == 1
    value = "share_pct" if query.share_of else column_name(figure)
    is_numeric = all(isinstance(row[value], int | Decimal) for row in answer.rows)
    return Chart(answer.columns[0], value) if has_one_unit and is_numeric else None

"""Questions and SQL on a company's current report, for the commands, the review page and agents."""

from typing import Self

from invoice_assets.model.company import Company
from invoice_assets.publishing.generations import current_generation
from invoice_assets.questions.answer import Answer, Refusal
from invoice_assets.questions.database import Database


class QuestionService:
    """Safe to share between threads. Each call reads the generation that is current at the time."""

    def __init__(self, company: Company) -> None:
        self._company = company
        self._database = Database()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def warm_up(self) -> None:
        self.query("SELECT count(*) FROM invoices")

    def ask(self, question: str) -> Answer:
        return Answer(refused="Questions in English are not available yet; use SQL.")

    def query(self, sql: str) -> Answer:
        try:
            return self._database.run(sql, current_generation(self._company), self._company.settings().questions)
        except Refusal as refusal:
            return Answer(sql=sql, refused=str(refusal))

from types import SimpleNamespace

import pytest

from invoice_assets.model.company import Company
from invoice_assets.questions.service import QuestionService
from invoice_assets.records.batches import list_batches
from tests.questions.expected import TABLES
from tests.questions.ledger import TODAY, publish_tables


@pytest.fixture(scope="session")
def ledger_company(tmp_path_factory):
    # The engine takes a path with brackets for a pattern.
    root = tmp_path_factory.mktemp("ledger") / "Müller [2026]"
    (root / "inbox").mkdir(parents=True)
    company = Company.open(root)
    list_batches(company)  # makes the records, as a run would
    publish_tables(company, TABLES)
    return company


@pytest.fixture(scope="session")
def questions(ledger_company):
    with QuestionService(ledger_company, lambda: TODAY) as service:
        yield service


@pytest.fixture
def shared_engine(questions, monkeypatch):
    """Further services and commands query the Sail process that is already running, which spares each its own start."""
    running = SimpleNamespace(run=questions._database.run, close=lambda: None)
    monkeypatch.setattr("invoice_assets.questions.service.Database", lambda: running)


@pytest.fixture
def service(company, shared_engine):
    """On a company for which the test publishes its own rows."""
    with QuestionService(company, lambda: TODAY) as service:
        yield service

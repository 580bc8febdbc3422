from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invoice_assets.publishing.generations import current_generation
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.parser import parse
from invoice_assets.questions.english.tagging import Tagger
from invoice_assets.questions.reading import describe
from invoice_assets.questions.statement import compile_query
from tests.questions.expected import verdict
from tests.questions.ledger import TODAY

TOPICS = sorted(path.stem for path in (Path(__file__).parent / "wordings").glob("*.py"))
QUESTIONS = {
    question: wanted
    for name in TOPICS
    for question, wanted in import_module(f"tests.questions.wordings.{name}").QUESTIONS.items()
}
WORDS = sorted({word for question in QUESTIONS for word in question.split()})


@pytest.fixture(scope="module")
def catalog(ledger_company):
    return Catalog(ledger_company, current_generation(ledger_company), TODAY)


@pytest.mark.parametrize("question", QUESTIONS)
def test_answers_agree_with_plain_python(questions, question):
    answer = questions.ask(question)
    assert verdict(answer, QUESTIONS[question]) == "right", answer


@settings(max_examples=100)
@given(st.sampled_from(sorted(QUESTIONS)), st.sampled_from(["taxis", "lease", "night", "Zanzibar", "红"]), st.data())
def test_an_unknown_word_is_never_dropped(catalog, question, unknown, data):
    words = question.split()
    words.insert(data.draw(st.integers(0, len(words))), unknown)
    with pytest.raises(Refusal):
        parse(Tagger(" ".join(words), catalog).terms(), catalog)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join) | st.text(max_size=30))
def test_any_text_gives_a_query_or_a_refusal(catalog, question):
    with suppress(Refusal):
        query = parse(Tagger(question, catalog).terms(), catalog)
        assert compile_query(query, catalog).sql.startswith("SELECT")
        assert describe(query, has_several_currencies=True)

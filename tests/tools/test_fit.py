from dataclasses import replace

import numpy as np

from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.extraction.ranking.model import Model, load_model, save_model
from invoice_assets.extraction.ranking.network import log_odds
from invoice_assets.extraction.ranking.roles import ROLES
from invoice_assets.model.invoice import Buyer
from tools.fit import cross_validate
from tools.fitting import descent, recipe
from tools.fitting.corpus import typed_documents
from tools.fitting.examples import YES, drawn_example
from tools.fitting.keys import keyed_example


def test_a_seed_always_draws_the_same_document():
    one, same, other = (drawn_example(seed) for seed in (1, 1, 2))
    assert np.array_equal(one.graph.features, same.graph.features)
    assert np.array_equal(one.targets, same.targets)
    assert one.targets.shape != other.targets.shape


def test_a_key_marks_the_candidate_that_prints_its_value():
    document = next(each for each in typed_documents(recipe.TYPED) if "Greek captions" in each.layout)
    numbers = keyed_example(document.reading.pages, document.answer).targets[:, ROLES["invoice_id"]]
    unprinted = replace(document.answer, expected={"invoice_id": "X-1"})
    assert (numbers == YES).sum() == 1
    assert YES not in keyed_example(document.reading.pages, unprinted).targets[:, ROLES["invoice_id"]]


def test_a_short_fit_learns_the_totals_and_is_saved_as_a_model_that_reads(tmp_path, monkeypatch):
    documents = [each for each in typed_documents(recipe.TYPED) if each.layout.startswith("kinds")][:8]
    monkeypatch.setattr(recipe, "typed_documents", lambda _: documents)
    monkeypatch.setattr(descent, "ROUNDS", 1)
    monkeypatch.setattr(descent, "BATCH_CANDIDATES", 512)
    monkeypatch.setattr(descent, "BATCH_WORDS", 9000)
    final, *held_back = recipe.fit_network(documents, 0.012, tmp_path, False, seed=0)
    example = drawn_example(0)
    odds, is_total = log_odds(final, example.graph)[:, ROLES["gross"]], example.targets[:, ROLES["gross"]] == YES
    assert odds[is_total].max() > np.median(odds[odds > -30]) + 1

    trust = cross_validate(documents, [Model((weights,), {}) for weights in held_back])
    save_model(Model((final,), trust), tmp_path / "model.npz")
    invoices = extract_invoices(documents[0].reading, Buyer(), model=load_model(tmp_path / "model.npz"))
    assert 0 < invoices[0].probabilities["supplier_name"] < 1

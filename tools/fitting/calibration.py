"""The probability that a chosen value is right, fitted on documents that the networks had not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from invoice_assets.evaluation.comparison import agrees
from invoice_assets.evaluation.scores import MONEY_FIELDS
from invoice_assets.extraction.documents.parts import split_pages
from invoice_assets.extraction.invoices import rank_contents
from invoice_assets.extraction.page_invoice import choose_fields
from invoice_assets.extraction.ranking.model import Model
from invoice_assets.extraction.ranking.network import Weights
from invoice_assets.extraction.trust.verdicts import ESSENTIAL, NAMES
from invoice_assets.extraction.trust.witnesses import witnesses
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.totals import check_totals
from tools.fitting.corpus import Keyed

# The variances of the weights that all fields share, and of each field's own difference from those.
SHARED_VARIANCE, OWN_VARIANCE = 4.0, 0.1
# The least probability that is ever trusted: in what moves money, and in the rest.
LEAST_FOR_MONEY, LEAST = 0.9, 0.7
# An error that is surer than this is a misreading, which no threshold would catch without holding most documents.
MOST = 0.95


class Trial(NamedTuple):
    """One field of one document."""

    document: str
    field: str
    witnesses: list[float]
    is_right: bool
    is_held_anyway: bool


def trials(document: Keyed, model: Model) -> Iterator[Trial]:
    (whole,) = rank_contents(document.reading, model)
    ranking = split_pages(whole, model.networks)[0][0].ranking
    invoice, choices = choose_fields(ranking, Buyer(), model)
    is_held = invoice.error or invoice.doubts or check_totals(invoice).mismatch or invoice.document_type == "other"
    is_held = is_held or any(choice.doubt for choice in choices.values())
    answer = document.answer
    # A key does not compare a due date that is not printed, but that none is found is right all the same.
    if answer.remarks.get("due_date", True) is None:
        answer = replace(answer, expected=answer.expected | {"due_date": None})
    for field, choice in choices.items():
        if field in answer.expected and not (choice.value is None and field in ESSENTIAL):
            is_right = agrees(answer, field, getattr(invoice, field))
            seen = list(witnesses(choice, ranking.sheet).values())
            yield Trial(document.answer.document_id, field, seen, is_right, bool(is_held))


def calibrate(tried: Sequence[Trial]) -> Weights:
    """A logistic regression. Errors are few, so each field leans on what the others show."""
    seen, right = np.array([trial.witnesses for trial in tried], float), np.array([trial.is_right for trial in tried])
    is_field = np.array([[trial.field == field for field in NAMES] for trial in tried])
    design = np.hstack([seen, (is_field[:, :, None] * seen[:, None, :]).reshape(len(seen), -1)])
    stiffness = 1 / np.repeat([SHARED_VARIANCE, *[OWN_VARIANCE] * len(NAMES)], seen.shape[1])
    fitted = np.zeros(design.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-design @ fitted))
        curvature = (design.T * chances * (1 - chances)) @ design + np.diag(stiffness)
        fitted += np.linalg.solve(curvature, design.T @ (right - chances) - stiffness * fitted)
    shared, *own = fitted.reshape(-1, seen.shape[1])
    least = _thresholds(tried, chances)
    return {field: np.r_[least[field], shared + weights].round(3) for field, weights in zip(NAMES, own, strict=True)}


def _thresholds(tried: Sequence[Trial], chances: np.ndarray) -> dict[str, float]:
    """Raised until no document is trusted with a wrong field that moves money."""
    least = {field: LEAST_FOR_MONEY if field in MONEY_FIELDS else LEAST for field in NAMES}
    held = {t.document for t, chance in zip(tried, chances, strict=True) if t.is_held_anyway or chance < least[t.field]}
    for trial, chance in zip(tried, chances, strict=True):
        if trial.field in MONEY_FIELDS and not trial.is_right and trial.document not in held and chance < MOST:
            least[trial.field] = max(least[trial.field], chance + 0.002)
    return least

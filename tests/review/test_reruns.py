import threading

from invoice_assets.model.errors import UserError
from invoice_assets.review.reruns import Reruns


def test_requests_during_a_run_share_one_more_run():
    started, may_finish, runs = threading.Event(), threading.Event(), []
    reruns = Reruns(lambda: (runs.append(1), started.set(), may_finish.wait()))
    reruns.request()
    started.wait()
    for _ in range(5):
        reruns.request()
    may_finish.set()
    reruns.wait()
    assert len(runs) == 2


def test_a_failure_is_shown_until_a_run_succeeds():
    failures = [UserError("suppliers.csv is gone")]

    def run():
        if failures:
            raise failures.pop()

    reruns, errors = Reruns(run), []
    for _ in range(2):
        reruns.request()
        reruns.wait()
        errors.append(reruns.error)
    assert errors == ["suppliers.csv is gone", None]

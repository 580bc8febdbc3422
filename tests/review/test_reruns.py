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


def test_a_page_is_woken_when_a_run_ends_though_another_follows():
    started, may_finish = threading.Event(), threading.Semaphore(0)
    reruns = Reruns(lambda: (started.set(), may_finish.acquire()))
    reruns.wait_for_one(60)  # none is under way
    reruns.request()
    started.wait()
    reruns.request()
    page = threading.Thread(target=reruns.wait_for_one, args=(60,), daemon=True)
    page.start()
    page.join(0.1)
    has_waited = page.is_alive()
    may_finish.release()
    page.join(30)
    outcome = (has_waited, page.is_alive(), reruns.is_running)
    may_finish.release()
    assert outcome == (True, False, True)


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

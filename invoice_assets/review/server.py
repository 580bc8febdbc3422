"""Serving the review page on loopback."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from waitress import create_server

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.questions.service import QuestionService
from invoice_assets.review.app import create_app
from invoice_assets.review.desk import Desk

LOOPBACK = "127.0.0.1"
THREADS = 8


@contextmanager
def review_server(company: Company, *, made_by: str, port: int, rerun: Callable[[], object]) -> Iterator[Any]:
    """A Waitress server that is listening; `run()` serves. Port 0 takes any that is free.

    Leaving waits for the checks, so that the report has the last decisions.
    """
    with QuestionService(company) as questions:
        desk = Desk(company, made_by, rerun, questions)
        try:
            server = create_server(create_app(desk), host=LOOPBACK, port=port, threads=THREADS, ident="Invoice Assets")
        except OSError as error:
            raise UserError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from error
        threading.Thread(target=questions.warm_up, daemon=True).start()
        if desk.snapshots.current().unseen_statuses():
            desk.reruns.request()
        yield server
        desk.reruns.wait()

"""The sensor's look at the mailbox."""

import threading
from contextlib import suppress

from invoice_assets.intake.mailbox.collecting import collect_mail
from invoice_assets.intake.mailbox.failures import RefusedLoginError
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.settings import MailboxSettings, Settings

# Each refused login makes the wait this many times as long, so that a wrong password does not lock the account.
BACKOFF = 4
LONGEST_BACKOFF_SECONDS = 900


class MailPoller:
    """It takes mail in a thread, so that no tick waits for the server. A later tick finds it in `records/`."""

    def __init__(self, company: Company) -> None:
        self._company = company
        self._mailbox: MailboxSettings | None = None
        self._started_at = self._wait = 0.0
        self.thread = threading.Thread()

    def tick(self, now: float) -> None:
        with suppress(UserError):  # the run that the sensor starts fails with the same message
            settings = self._company.settings()
            is_due = settings.mailbox != self._mailbox or now - self._started_at >= self._wait
            if settings.mailbox and is_due and not self.thread.is_alive():
                self._mailbox, self._started_at = settings.mailbox, now
                self.thread = threading.Thread(target=self._poll, args=(settings, settings.mailbox), daemon=True)
                self.thread.start()

    def _poll(self, settings: Settings, mailbox: MailboxSettings) -> None:
        last_wait, self._wait = self._wait, mailbox.poll_seconds
        if isinstance(collect_mail(self._company, settings), RefusedLoginError):
            self._wait = max(self._wait, min(BACKOFF * last_wait, LONGEST_BACKOFF_SECONDS))

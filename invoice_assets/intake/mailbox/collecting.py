"""Taking new mail into `records/`. It needs no lock, so nothing else has to wait for the server."""

from collections.abc import Callable, Iterable, Iterator

from invoice_assets.intake.mailbox.failures import MailboxError
from invoice_assets.intake.mailbox.imap import opened_folder
from invoice_assets.intake.mailbox.messages import Fetched
from invoice_assets.model.company import Company
from invoice_assets.model.settings import MailboxSettings, Settings
from invoice_assets.records import mail

CONNECTIONS = 3
Progress = Callable[[list[int]], Iterable[int]]


def collect_mail(company: Company, settings: Settings, progress: Progress = iter) -> MailboxError | None:
    """What went wrong is returned, and noted for the report. What was taken until then is kept."""
    if not settings.mailbox:
        return None
    limits, failure = settings.limits, None
    try:
        for place, fetched in _new_messages(company, settings.mailbox, limits.file_bytes, progress):
            message = mail.Message(
                fetched.name,
                fetched.identity,
                fetched.outline,
                fetched.received_at.isoformat(),
                fetched.size,
                limits.size_error(fetched.size),
            )
            mail.add_message(company, place, message, fetched.content)
    except MailboxError as error:
        failure = error
    mail.note_problem(company, f"Mail may be waiting in the mailbox. {failure}" if failure else "")
    return failure


def _new_messages(
    company: Company, mailbox: MailboxSettings, limit_bytes: int, progress: Progress
) -> Iterator[tuple[mail.Place, Fetched]]:
    """Newest first, and those on which a connection broke last, so that a damaged one keeps no new mail out."""
    broke_on: list[int] = []
    while True:
        with opened_folder(mailbox, company.root) as folder:
            new, withheld = folder.uids - mail.settled_uids(company, folder.key, limit_bytes), []
            try:
                for uid in progress(sorted(new, key=lambda uid: (uid in broke_on, -uid))):
                    if fetched := folder.fetch(uid, limit_bytes):
                        yield mail.Place(folder.key, uid), fetched
                    else:
                        withheld.append(uid)
                break
            except MailboxError as error:
                broke_on.append(uid)
                if len(broke_on) == CONNECTIONS:
                    raise MailboxError(f"{error} That was on the message with UID {uid}.") from None
    if withheld:
        raise MailboxError(
            f"{mailbox.host} will not give {len(withheld):,} of the messages that it lists, such as UID {withheld[0]}."
        )

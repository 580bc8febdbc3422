"""The messages of the company's IMAP folder."""

import pyarrow as pa

from invoice_assets.intake.mailbox.collecting import collect_mail
from invoice_assets.model.document_tables import MAILBOX
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import TableCheck, table_asset
from invoice_assets.records.mail import load_messages

HAS_ALL_MAIL = TableCheck(
    "has_all_mail",
    "The last look at the mailbox took all its new mail.",
    lambda stored: stored.arrow(["problem"])["problem"].drop_null().to_pylist(),
)


@table_asset(
    MAILBOX,
    group="documents",
    reads=["mail", "mailbox problem"],
    fetch=lambda step: collect_mail(step.company, step.settings),
    checks=[HAS_ALL_MAIL],
)
def mailbox(step: Step) -> pa.Table:
    problem = step.survey.mailbox_problem
    return MAILBOX.from_rows([*([{"problem": problem}] if problem else []), *load_messages(step.company)])


ASSETS = (mailbox,)

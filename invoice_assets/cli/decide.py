"""`invoice-assets decide`."""

import click

from invoice_assets.cli.review import by_option
from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError

ACTIONS = (
    *("show", "correct", "supplier", "order", "pair", "exempt", "code"),
    *("release", "hold", "reject", "not-duplicate", "withdraw", "recall", "undo", "forget"),
)

run_option = click.option("--no-run", is_flag=True, help="Do not run the checks again afterwards.")


@click.command()
@click.argument("folder")
@click.argument("document_id")
@click.argument("action", type=click.Choice(ACTIONS), default="show", metavar="[ACTION]")
@click.argument("values", nargs=-1)
@click.option("--part", type=int, help="Which invoice, in a file that has several.")
@click.option("--reason", default="", help="Why. Every decision needs one.")
@by_option
@click.option("--no-alias", is_flag=True, help="With supplier or code: for this invoice only.")
@click.option("--factor", default="", help="With pair: units ordered for each one billed, such as 12 or 1/12.")
@run_option
def decide(
    folder: str,
    document_id: str,
    action: str,
    values: tuple[str, ...],
    part: int | None,
    reason: str,
    made_by: str,
    no_alias: bool,
    factor: str,
    no_run: bool,
) -> None:
    """Make one of the review page's decisions, then run the checks again.

    \b
    show                     its values, holds, decisions and fingerprint
    correct FIELD=VALUE...   also keys in a document that could not be read
    supplier SUPPLIER_ID     and learn its printed name for later invoices
    order PO_ID...
    pair LINE ORDER_LINE     and that item from then on; PO-17:2 names the order too
    exempt                   its supplier from needing an order
    release [FINGERPRINT]    its present holds; refused if the fingerprint differs
    hold                     as for a dispute, until it is undone or released
    reject
    not-duplicate [OTHER...] of the documents named, or of all that it is held for
    withdraw                 a row of invoices, or of posted_invoices by its row ID
    code FIELD=CODE...       account_code=429 or lines.2.tax_code=T1; remembered
    recall                   take it out of its batch, if the ERP does not have it
    undo [NUMBER]            its last decision, or that one
    forget [NUMBER]          what that decision taught for other invoices

    \b
    invoice-assets decide acme scan.pdf correct gross=1278.00 lines.2.quantity=5 --reason "Misread"
    """
    from invoice_assets.records.decision_log import Seen
    from invoice_assets.records.decisions import last_decision_number
    from invoice_assets.review.decider import Decider, RepeatedError
    from invoice_assets.review.scripted import Request, case_text, outcome_text

    company = Company.open(folder)
    request = Request(company, document_id, part, values)
    if action == "show":
        click.echo(case_text(request.case()))
        return
    decider = Decider(company, made_by, reason, Seen(last_decision_number(company)))
    try:
        decision = request.decide(decider, action, teach=not no_alias, factor=factor)
    except RepeatedError as repeated:  # no failure, so that a script can be run twice
        click.echo(repeated)
        if not no_run:
            run_checks_again(company)
        return
    has_run = not no_run and run_checks_again(company)
    click.echo(outcome_text(company, decision, has_run=has_run))


def run_checks_again(company: Company) -> bool:
    """A failed run is a warning: what the command did is on record, and a script must not do it again."""
    from invoice_assets.orchestration.running import run_company

    click.echo("Running the checks again...", err=True)
    try:
        run_company(company)
    except UserError as error:
        click.echo(f"Warning: that is recorded, but the checks could not run again. {error}", err=True)
        return False
    return True

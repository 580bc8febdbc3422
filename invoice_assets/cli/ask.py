"""`invoice-assets ask`."""

import click

from invoice_assets.model.company import Company


@click.command()
@click.argument("folder")
@click.argument("question")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object: reading, sql, rows and refused.")
def ask(folder: str, question: str, as_json: bool) -> None:
    """Answer a question in plain English, or say why it cannot be answered.

    \b
    invoice-assets ask acme "Top 5 suppliers by spend last quarter"
    """
    from invoice_assets.questions.display import answer_fields, answer_text, json_line
    from invoice_assets.questions.service import QuestionService

    with QuestionService(Company.open(folder)) as service:
        answer = service.ask(question)
    click.echo(json_line(answer_fields(answer)) if as_json else answer_text(answer))

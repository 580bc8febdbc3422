"""Has a model fill the typed query. It is sent the schema and the question, and nothing from the invoices."""

import json
import os
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from invoice_assets.model.errors import UserError
from invoice_assets.model.holds import STATUSES
from invoice_assets.model.settings import ModelSettings
from invoice_assets.questions.answer import Refusal
from invoice_assets.questions.catalog import Catalog
from invoice_assets.questions.english.tagging import Tagger
from invoice_assets.questions.query import Choice, Filter, Query
from invoice_assets.questions.subjects import SUBJECTS

TERM_KINDS = {"supplier": "supplier", "item": "item", "invoice": "invoice_id", "order": "order_id"}
INSTRUCTIONS = """\
Turn a question about a company's supplier invoices into a query. Reply with one JSON object that fits the schema.
If any part of the question cannot be expressed, never leave it out: set query to null and say why in refusal.
Subjects: invoices (each real invoice once), lines (items; net, quantity and unit_price), documents (also copies and
unreadable files), orders (ordered, billed, remaining and received_not_invoiced), suppliers (the supplier list),
register (bills posted in the ERP). Spend is gross for invoices and net for lines. What is owed, due or overdue takes
the measure owed and the state owed. Give suppliers, items and numbers as the question does, and currencies as ISO
codes. Payments, approvals, people and departments are not known.
States: {states}. Today is {today}.
Schema: {schema}"""


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")

    query: Query | None = None
    refusal: str | None = None


def query_from_model(question: str, catalog: Catalog, model: ModelSettings, seconds: float) -> Query:
    try:
        reply = Reply.model_validate_json(_complete(question, model, seconds, catalog), extra="forbid")
    except ValidationError as error:
        raise Refusal("Its reply was not a valid query.") from error
    if reply.query is None or reply.refusal:
        raise Refusal(reply.refusal or "It gave no query.")
    query = reply.query
    return replace(
        query,
        filters=tuple(_resolved(chosen, catalog) for chosen in query.filters),
        share_of=query.share_of and _resolved(query.share_of, catalog),
    )


def _complete(question: str, model: ModelSettings, seconds: float, catalog: Catalog) -> str:
    try:
        import openai
    except ImportError as error:
        raise UserError("[questions.model] needs an extra: pip install 'invoice-assets[llm]'") from error

    schema = TypeAdapter(Reply).json_schema()
    states = ", ".join(
        sorted({"owed", "duplicate", *STATUSES, *(state for each in SUBJECTS.values() for state in each.states)})
    )
    instructions = INSTRUCTIONS.format(states=states, today=catalog.today, schema=json.dumps(schema))
    try:
        with openai.OpenAI(base_url=model.url, api_key=_api_key(model), timeout=seconds, max_retries=0) as client:
            completion = client.chat.completions.create(
                model=model.name,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": question}],
                response_format={"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
            )
    except openai.OpenAIError as error:
        raise Refusal(f"{model.url} gave no answer: {error}") from error
    choices = getattr(completion, "choices", None)
    return (choices[0].message.content or "") if choices else ""


def _api_key(model: ModelSettings) -> str:
    """Always given, or the client would send OPENAI_API_KEY to whichever endpoint is set."""
    if model.api_key_variable is None:
        return "none"
    if key := os.environ.get(model.api_key_variable):
        return key
    raise Refusal(f"The environment variable {model.api_key_variable} is not set.")


def _resolved(chosen: Filter, catalog: Catalog) -> Filter:
    """Names are looked up as a person's are, so an unknown or ambiguous one is still refused."""
    if not isinstance(chosen, Choice):
        return chosen
    if not chosen.values:
        raise Refusal(f"It chose no {chosen.field}.")
    if chosen.field not in TERM_KINDS:
        return chosen
    names: list[str] = []
    for value in chosen.values:
        label = "" if chosen.field in ("supplier", "item") else chosen.field
        terms = Tagger(f"{label} {value}", catalog).terms()
        found = terms.take(TERM_KINDS[chosen.field])
        terms.take(f"end|dimension:{chosen.field}")
        if len(found) != 1 or list(terms):
            raise Refusal(f'"{value}" is not a known {chosen.field}.')
        names += found[0].value
    return replace(chosen, values=tuple(names))

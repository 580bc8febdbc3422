"""`settings.toml`, validated."""

import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.limits import Limits, OcrMode, ReadOptions

NonNegative = Annotated[Decimal, Field(ge=0)]
OrderRequirement = bool | Literal["if_ordered"]
Code = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Url = Annotated[str, Field(pattern=r"^[a-z0-9]+://.")]
# In capitals, so that a secret given in place of its variable's name is refused before any message can quote it.
Variable = Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")]


class Section(BaseModel):
    # A password that was typed into the file by mistake must not reach a traceback.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class CompanySettings(Section):
    names: tuple[str, ...] = ()
    tax_ids: tuple[str, ...] = ()
    po_required: OrderRequirement = True
    """For suppliers whose row does not say."""

    @property
    def buyer(self) -> Buyer:
        return Buyer(self.names, self.tax_ids)


class Tolerance(Section):
    """Exceeding either limit that is set holds the invoice. With neither set, any difference does."""

    percent: NonNegative | None = None
    amount: NonNegative | None = None


class Tolerances(Tolerance):
    suppliers: dict[str, Tolerance] = {}


class TableSettings(Section):
    columns: dict[str, str] = {}
    """Our column's name, to its heading in the file."""
    decimal_mark: Annotated[str, Field(pattern=r"^[.,]$")] | None = None
    date_order: Annotated[str, Field(pattern=r"^(DMY|MDY)$")] | None = None
    currency: str | None = None
    """For an export that has no currency column."""
    retired: bool = False
    """The company no longer has this table, so its absence does not stop a run."""


class ReadingSettings(Section):
    ocr: OcrMode = "auto"


class ScheduleSettings(Section):
    cron: str = "0 6 * * *"
    timezone: str = "UTC"


class EngineSettings(Section):
    url: Annotated[str, Field(pattern=r"^sc://")] | None = None
    partitions: Annotated[int, Field(ge=1)] | None = None
    """How many documents are read at once; by default, one for each core of this machine."""


class StorageSettings(Section):
    url: Url | None = None
    """Where the engine's workers find documents, cached lines and working tables, in place of `output/`."""
    inbox_url: Url | None = None


class OAuthSettings(Section):
    """Where the mailbox's access tokens come from, as each expires within about an hour."""

    token_url: Annotated[str, Field(pattern=r"^https://.")]
    client_id: str
    grant: Literal["client_credentials", "refresh_token"]
    scope: str | None = None
    client_secret_variable: Variable = "INVOICE_ASSETS_MAILBOX_CLIENT_SECRET"
    refresh_token_variable: Variable = "INVOICE_ASSETS_MAILBOX_REFRESH_TOKEN"


class MailboxSettings(Section):
    host: Annotated[str, Field(pattern=r"^[\w.:-]+$")]
    user: str
    since: date
    """It has no default, as old mail holds invoices that are long paid."""
    folder: str = "INBOX"
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    starttls: bool = False
    ca_file: Path | None = None
    poll_seconds: Annotated[int, Field(ge=5)] = 60
    password_variable: Variable = "INVOICE_ASSETS_MAILBOX_PASSWORD"
    token_variable: Variable = "INVOICE_ASSETS_MAILBOX_TOKEN"
    oauth: OAuthSettings | None = None


class ModelSettings(Section):
    """An OpenAI-compatible endpoint for the questions that the vocabulary refuses."""

    url: str
    name: str
    api_key_variable: str | None = None


class QuestionSettings(Section):
    model: ModelSettings | None = None
    row_limit: Annotated[int, Field(ge=1)] = 100_000
    seconds: Annotated[float, Field(gt=0)] = 30


class ExportSettings(Section):
    payment_terms: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    tax_codes: dict[NonNegative, Code] = {}
    """By rate, in percent."""
    no_tax_code: Code | None = None
    """For what is no supply, such as rounding. By default, the code of the rate 0."""
    account_codes: dict[Literal["shipping", "fee", "discount", "rounding", "withheld", "prepaid"], Code] = {}
    us_edition: bool | None = None
    """Of Xero or QuickBooks. By default, whether most invoices are in US dollars."""


class Settings(Section):
    company: CompanySettings = CompanySettings()
    tolerances: Tolerances = Tolerances()
    tables: dict[str, TableSettings] = {}
    reading: ReadingSettings = ReadingSettings()
    limits: Limits = Limits()
    schedule: ScheduleSettings = ScheduleSettings()
    engine: EngineSettings = EngineSettings()
    storage: StorageSettings = StorageSettings()
    mailbox: MailboxSettings | None = None
    export: ExportSettings = ExportSettings()
    questions: QuestionSettings = QuestionSettings()

    @field_validator("limits")
    @classmethod
    def _are_positive(cls, limits: Limits) -> Limits:
        if min(vars(limits).values()) <= 0:
            raise ValueError("each limit must be above 0")
        return limits

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(self.reading.ocr, self.limits)


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=Decimal))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: {error}") from error
    except ValidationError as error:
        raise UserError(f"{path}: {describe_problems(error)}") from error


def describe_problems(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ") for problem in error.errors()
    )

"""What a document says. Amounts are in major units here, as the currency may not be settled yet.

The classes that are stored declare their columns too: each field is annotated with its description.
"""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from invoice_assets.model.pages import Box

DocumentType = Literal["invoice", "credit_note", "other"]
PaymentMethod = Literal["transfer", "direct_debit", "card", "cash"]


@dataclass(frozen=True)
class Buyer:
    """The company's own names and tax IDs, which are never the supplier's."""

    names: tuple[str, ...] = ()
    tax_ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Evidence:
    page: int | None
    box: Box | None
    """As fractions of the page's width and height. None for a value that comes from XML or arithmetic."""
    text: str
    reason: str
    """Why the value is trusted."""


@dataclass(frozen=True, slots=True)
class RunnerUp:
    """Another value that the page may mean for a field."""

    value: str
    """As it would be typed in a correction; an amount has no sign."""
    probability: float
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Doubt:
    """A field that the reader cannot vouch for."""

    field: Annotated[str, "Field"]
    reason: Annotated[str, "Cause"]
    basis: Annotated[Literal["odds", "rule"] | None, "What raised it, if earlier invoices may settle it"] = None


@dataclass(frozen=True, slots=True)
class InvoiceLine:
    """On a credit note the amount and the quantity are negative, and the unit price is not."""

    item_code: Annotated[str | None, "Item code as printed"] = None
    description: Annotated[str | None, "Description as printed"] = None
    quantity: Annotated[Decimal | None, "Quantity; negative on a credit note"] = None
    unit_price: Annotated[Decimal | None, "Unit price as printed, in major units"] = None
    amount: Annotated[Decimal | None, "Line amount as printed, in major units"] = None
    net_amount: Annotated[Decimal | None, "Line amount without tax, only where the printed one includes it"] = None
    po_id: Annotated[str | None, "The order that the line itself, or a heading above it, names"] = None
    po_line: Annotated[str | None, "The order line that it says it bills"] = None
    buyer_item_code: Annotated[str | None, "The buyer's own code for the item"] = None
    tax_rate_pct: Annotated[Decimal | None, "The line's rate of tax, where it gives one"] = None
    unit: Annotated[str | None, "What the quantity counts, as printed"] = None


@dataclass(frozen=True, slots=True)
class TaxLine:
    rate_pct: Annotated[Decimal | None, "Rate"] = None
    base: Annotated[Decimal | None, "Base"] = None
    amount: Annotated[Decimal | None, "Tax"] = None


@dataclass(frozen=True, slots=True)
class SetAside:
    """Pages, or an attachment, that came with an invoice and are no bill of their own."""

    first_page: Annotated[int, "First page, as on an invoice"]
    last_page: Annotated[int, "Last page"]
    reason: Annotated[str, "What they are"]


@dataclass(frozen=True, slots=True)
class Element:
    """A layout block."""

    element_id: int
    type: Literal["title", "section_header", "text", "table", "page_header", "page_footer"]
    content: str
    page_id: int
    bbox: Box
    confidence: float


@dataclass(frozen=True, slots=True)
class Invoice:
    """One part of a document. Every amount of a credit note has the opposite sign to an invoice's."""

    part: Annotated[int, "Counts the invoices in one file or e-mail from 1"] = 1
    first_page: Annotated[int, "First page of this part; 0 or less where it has no pages"] = 0
    last_page: Annotated[int, "Last page of this part"] = 0
    """Both 0 for content without pages; minus the content's position for such an attachment of an e-mail."""
    document_type: Annotated[DocumentType | None, "invoice, credit_note or other"] = None
    supplier_name: Annotated[str | None, "Supplier's name"] = None
    supplier_tax_id: Annotated[str | None, "Supplier's tax ID as printed"] = None
    bank_accounts: Annotated[tuple[str, ...], "The accounts into which it asks to be paid"] = ()
    """An IBAN without spaces, or a bank code and an account number as printed."""
    payee: Annotated[str | None, "Who is to be paid, where that is not the seller"] = None
    invoice_id: Annotated[str | None, "Invoice number as printed"] = None
    invoice_date: Annotated[date | None, "Invoice date, or the tax point in its place"] = None
    due_date: Annotated[date | None, "Day on which payment is due"] = None
    currency: Annotated[str | None, "ISO 4217 code"] = None
    currency_candidates: Annotated[tuple[str, ...], "What a sign such as $ may mean, where the page does not say"] = ()
    """`currency` is then None, or a guess from the buyer's address, and is in doubt either way."""
    po_ids: Annotated[tuple[str, ...], "Order numbers as printed"] = ()
    cited_invoice_id: Annotated[str | None, "The earlier invoice that it credits, replaces, revises or follows"] = None
    replacement_notice: Annotated[str | None, "Words by which it replaces or revises an invoice, named or not"] = None
    delivery_ids: Annotated[tuple[str, ...], "Delivery notes"] = ()
    """These, the sites and the period tell two like invoices apart."""
    site_ids: Annotated[tuple[str, ...], "Sites or meters"] = ()
    billing_period: Annotated[str | None, "The period billed, as printed"] = None
    period_start: Annotated[date | None, "First day of that period, if it can be read as days"] = None
    period_end: Annotated[date | None, "Last day of that period, if it can be read as days"] = None
    subtotal: Annotated[Decimal | None, "Net before tax"] = None
    shipping: Annotated[Decimal | None, "Shipping"] = None
    fees: Annotated[Decimal | None, "Charges other than shipping"] = None
    discount: Annotated[Decimal | None, "Discount taken off; positive on an invoice"] = None
    tax: Annotated[Decimal | None, "All taxes"] = None
    withholding: Annotated[Decimal | None, "Tax withheld, where the printed total already has it taken off"] = None
    rounding: Annotated[Decimal | None, "Rounding that the total includes"] = None
    gross: Annotated[Decimal | None, "The invoice's total; negative for a credit note"] = None
    final_rounding: Annotated[Decimal | None, "Rounding that is added after the total"] = None
    deductions: Annotated[Decimal | None, "Withholding, retention and tax the buyer remits, after the total"] = None
    prepaid: Annotated[Decimal | None, "Deposits and payments against it, taken off after the total"] = None
    amount_due: Annotated[Decimal | None, "The printed amount due, which may include an earlier balance"] = None
    payment_method: Annotated[PaymentMethod | None, "How it is or will be paid; not a way that is only offered"] = None
    payment_reference: Annotated[str | None, "The reference to quote with the payment"] = None
    payment_terms: Annotated[str | None, "The words that say when it is to be paid, such as Net 30"] = None
    taxes: Annotated[tuple[TaxLine, ...], "Each printed tax"] = ()
    lines: Annotated[tuple[InvoiceLine, ...], "The lines"] = ()
    has_all_lines: Annotated[bool, "Whether the lines were read whole"] = False
    """They add up to a printed sum, fill a regular table down to one, or come from XML."""
    payment_notice: Annotated[str | None, "Printed words that say it is paid, or show a payment or deposit"] = None
    wrong_buyer: Annotated[str | None, "Whom it bills, where that is clearly not the company or it is our own"] = None
    set_aside: Annotated[tuple[SetAside, ...], "What came with it and is no bill of its own"] = ()
    doubts: Annotated[tuple[Doubt, ...], "Fields that the reader cannot vouch for"] = ()
    evidence: dict[str, Evidence] = field(default_factory=dict)
    """By field name; a line's is under `lines.N`, from 1."""
    probabilities: dict[str, float] = field(default_factory=dict)
    """By field name: how likely what was read from the page is to be right."""
    runners_up: dict[str, tuple[RunnerUp, ...]] = field(default_factory=dict)
    """By field name, the likeliest first."""
    error: Annotated[str | None, "Why it could not be read"] = None

    @property
    def payable(self) -> Decimal | None:
        """What is to go to the supplier now."""
        if self.gross is None:
            return None
        return self.gross + (self.final_rounding or 0) - (self.deductions or 0) - (self.prepaid or 0)

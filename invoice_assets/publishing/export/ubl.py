"""A UBL 2.1 file for each bill, with its original inside."""

import base64
import mimetypes
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from jinja2 import Template

from invoice_assets.model.company import Company
from invoice_assets.model.money import minor_digits, to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import plain_number
from invoice_assets.publishing.export.import_sheets import description
from invoice_assets.publishing.export.layout import Files, Layout
from invoice_assets.publishing.templating import template_environment
from invoice_assets.records.originals import read_original

# UNTDID 4461, in which 1 is "not defined".
MEANS_CODES = {"transfer": 30, "direct_debit": 49, "card": 48, "cash": 10, None: 1}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
SUFFIXES = {"pdf": ".pdf", "xml": ".xml", "html": ".html", "text": ".txt", "word": ".docx"}
# Parsers built on libxml2 refuse a text of over 10,000,000 characters.
LARGEST_EMBEDDED = 7_400_000
SMALLEST_PRICE = Decimal("0.0001")


class Original(NamedTuple):
    name: str
    media_type: str
    base64: str | None
    """None where it is too large."""


def obstacles(bill: TableRow, layout: Layout) -> Iterator[str]:
    if bill["gross_minor"] < 0 and bill["withheld_minor"]:
        yield "A credit note in UBL 2.1 has no place for what is withheld"


def files(company: Company, stem: str, bills: Sequence[TableRow], layout: Layout) -> Files:
    def name(place: int, bill: TableRow) -> str:
        return f"{stem}-{place:04d}-{re.sub(r'[^A-Za-z0-9]+', '_', bill['invoice_id'])[:40]}.xml"

    return {name(place, bill): partial(_content, company, bill, layout) for place, bill in enumerate(bills, 1)}


def _content(company: Company, bill: TableRow, layout: Layout) -> bytes:
    sign, currency = -1 if bill["gross_minor"] < 0 else 1, bill["currency"]
    lines = [_priced(line, sign, currency) for line in _lines(bill)]
    bands: dict[Decimal | None, list[TableRow]] = defaultdict(list)
    for line in lines:
        if line["tax_rate_pct"] is not None or line["tax_minor"]:
            bands[line["tax_rate_pct"]].append(line)
    po_ids = (bill["po_id"] or "").split(", ")
    text = _template().render(
        bill=bill,
        buyer=layout.buyer,
        is_credit=sign < 0,
        lines=lines,
        bands=bands,
        net_minor=sum(line["net_minor"] for line in lines),
        # The heading has room for one order. The lines name the others, if they can.
        po_id=po_ids[0] if {line["po_id"] for line in lines}.issuperset(po_ids[1:]) else bill["po_id"],
        means_code=MEANS_CODES[bill["payment_method"]],
        original=_original(company, bill) if bill["has_original"] else None,
        major=lambda minor: f"{to_major(sign * minor, currency):f}",
        number=lambda value: f"{plain_number(value):f}",
    )
    return NOT_IN_XML.sub(" ", text).encode()


def _lines(bill: TableRow) -> Iterator[TableRow]:
    """Rounding that comes after the total has an element of its own."""
    for line in bill["bill_lines"]:
        if line["kind"] != "rounding":
            yield line
        elif inside := line["net_minor"] - bill["final_rounding_minor"]:
            yield line | {"net_minor": inside}
    if bill["final_rounding_minor"] and not bill["rounding_minor"]:  # the two cancelled out
        blank: dict[str, Any] = dict.fromkeys(line) | {"line": max(each["line"] for each in bill["bill_lines"]) + 1}
        yield blank | {"description": "Rounding", "net_minor": -bill["final_rounding_minor"], "tax_minor": 0}


def _priced(line: TableRow, sign: int, currency: str) -> TableRow:
    """A price is never negative. One that does not come out even is given for the whole quantity."""
    net, quantity = to_major(sign * line["net_minor"], currency), abs(line["quantity"] or Decimal(1))
    is_even = not (net / quantity) % SMALLEST_PRICE
    price = plain_number(abs(net) / quantity if is_even else abs(net), minor_digits(currency))
    priced = {"quantity": -quantity if net < 0 else quantity, "price": f"{price:f}", "name": description(line)}
    return line | priced | {"base_quantity": None if is_even else quantity}


def _original(company: Company, bill: TableRow) -> Original:
    """Of an e-mail or an archive, only the file that is this invoice."""
    from invoice_assets.reading.failures import UnreadableError, damage_reported
    from invoice_assets.reading.file_types import file_type
    from invoice_assets.reading.render import file_at  # PDFium is slow to import

    data, name, place = read_original(company, bill["sha256"]), bill["document_id"], bill["first_page"] or 0
    if (kind := file_type(data)) not in ("pdf", "image", "xml"):
        with suppress(UnreadableError), damage_reported("original"):
            file, _ = file_at(data, place, company.settings().limits)
            data, name, kind = file.data, file.name or name, file.kind
    name, suffix = PurePosixPath(name).name, SUFFIXES.get(kind or "", "")
    name += "" if name.lower().endswith(suffix) else suffix
    media_type = _media_types().guess_type(name)[0] or "application/octet-stream"
    return Original(name, media_type, base64.b64encode(data).decode() if len(data) <= LARGEST_EMBEDDED else None)


@cache
def _media_types() -> mimetypes.MimeTypes:
    """Python's own list, which unlike the system's is the same on every machine."""
    return mimetypes.MimeTypes()


@cache
def _template() -> Template:
    return template_environment().get_template("ubl.xml")

"""An invoice as the ERP is to get it, and a person's choice of its codes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import PURCHASE_ORDERS, SUPPLIERS
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.model.schema import TEXT, TableRow
from invoice_assets.model.wording import printable
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.export.bills import prepared_bills
from invoice_assets.publishing.export.codes import CHARGES, CODES, OWN_CHOICE, main_line, supplier_keys
from invoice_assets.records.actions import ChooseCodes, CodedLine
from invoice_assets.records.batches import batch_invoices
from invoice_assets.review.case import Case
from invoice_assets.review.snapshot import Snapshot
from invoice_assets.storage.files import digest_of

CODE_FIELD = re.compile(rf"(?:lines\.(\d{{1,6}})\.)?({'|'.join(CODES)})", re.ASCII)
LONGEST_CODE = 200
MOST_SUGGESTIONS = 300


def bills_of(snapshot: Snapshot, keys: Sequence[str]) -> Iterator[TableRow]:
    """`keys` are as in `Snapshot.documents`."""
    is_wanted = pc.is_in(snapshot.documents["key"], pa.array(keys, TEXT))
    return prepared_bills(snapshot.company, snapshot.columns, snapshot.table(RECONCILIATION).filter(is_wanted))


@dataclass(frozen=True)
class Coding:
    case: Case

    @cached_property
    def bill(self) -> TableRow | None:
        """As it was frozen, once it is exported. None for what is no bill, such as a copy."""
        row = self.case.row
        if self.case.status == "exported" and row["batch"]:
            frozen = among(batch_invoices(self.case.snapshot.company, row["batch"]), "sha256", [row["sha256"]])
            own = (each for each in frozen.to_pylist() if each["first_page"] == row["first_page"])
            return next((each for each in own if each["bill_lines"]), None)
        return next(bills_of(self.case.snapshot, [f"{row['document_id']}|{row['part']}"]), None)

    @property
    def lines(self) -> list[TableRow]:
        return self.bill["bill_lines"] if self.bill else []

    @property
    def lines_digest(self) -> str:
        return digest_of([(line["line"], line["description"], str(line["tax_rate_pct"])) for line in self.lines])

    @property
    def derivation(self) -> str | None:
        """Whose terms gave its due date."""
        source = self.bill and self.bill["due_date_source"]
        if not self.bill or source in (None, "stated"):
            return None
        terms = f", “{self.bill['terms']}”" if self.bill.get("terms") else ""
        return f"derived from the {str(source).replace('_', '’s ')}{terms}"

    def suggestions(self, name: str) -> list[str]:
        snapshot, settings = self.case.snapshot, self.case.snapshot.company.settings().export
        own = settings.tax_codes if name == "tax_code" else settings.account_codes
        listed = (pc.unique(snapshot.table(table)[name])[:MOST_SUGGESTIONS] for table in (SUPPLIERS, PURCHASE_ORDERS))
        return sorted({*own.values(), *(code for codes in listed for code in codes.drop_null().to_pylist())})

    def choice(self, texts: Mapping[str, str], *, teach: bool) -> ChooseCodes | None:
        """Fields are named as `account_code` or `lines.2.tax_code`. None if all of it is already decided."""
        if self.bill is None:
            raise UserError(f"{self.case.name} is no bill to be exported, so it has no codes.")
        if not texts:
            raise UserError("Give an account or a tax code.")
        chosen: dict[int, dict[str, str]] = {}
        for field, text in sorted(texts.items(), key=lambda item: item[0].startswith("lines.")):
            if not (match := CODE_FIELD.fullmatch(field)):
                raise UserError(f"{field!r} is no code. Give account_code, tax_code or, say, lines.2.account_code.")
            if not (code := " ".join(text.split())) or len(code) > LONGEST_CODE or printable(code) != code:
                raise UserError(f"{field} needs a code as the ERP shows it. To take one back, undo its decision.")
            for line in self._meant(match[1] and int(match[1]), match[2]):
                chosen.setdefault(line["line"], {})[match[2]] = code
        lines = [(line, chosen[line["line"]]) for line in self.lines if line["line"] in chosen]
        if all(_is_decided(line, name, code) for line, codes in lines for name, code in codes.items()):
            return None
        given = (line | dict.fromkeys(CODES) | codes | {"leads": self._leads(line)} for line, codes in lines)
        coded = list(map(CodedLine.model_validate, given))
        return ChooseCodes(lines=coded, supplier_keys=supplier_keys(self.bill) if teach else [])

    def _meant(self, number: int | str | None, name: str) -> list[TableRow]:
        """A code for the whole invoice is for its goods, which the charges follow."""
        if number is not None:
            if not (found := [line for line in self.lines if line["line"] == number]):
                raise UserError(f"{self.case.name} has no line {number} for the ERP.")
            return found
        goods = [line for line in self.lines if line["kind"] not in CHARGES] or self.lines
        if name == "tax_code" and len({line["tax_rate_pct"] for line in goods}) > 1:
            raise UserError(f"{self.case.name} has several rates of tax, so give a tax code line by line.")
        return goods

    def _leads(self, line: TableRow) -> list[str]:
        return [name for name in CODES if line is self._leaders.get(line["tax_rate_pct"] if name == "tax_code" else "")]

    @cached_property
    def _leaders(self) -> dict[object, TableRow]:
        rates = {line["tax_rate_pct"] for line in self.lines}
        by_rate = {rate: main_line(line for line in self.lines if line["tax_rate_pct"] == rate) for rate in rates}
        return by_rate | {"": main_line(self.lines)}


def _is_decided(line: TableRow, name: str, code: str) -> bool:
    return bool(line[name] == code and line.get(f"{name}_source") == OWN_CHOICE)

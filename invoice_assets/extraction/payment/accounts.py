"""The accounts that a page asks to be paid into, and who is to be paid."""

from collections.abc import Iterator

from invoice_assets.extraction.candidates.names import company_in
from invoice_assets.extraction.header.parties import Parties
from invoice_assets.extraction.layout.places import Found
from invoice_assets.extraction.layout.sentences import HEDGES, Prose, Sentence
from invoice_assets.extraction.layout.sheet import Cell
from invoice_assets.extraction.payment.domestic_accounts import find_domestic_accounts
from invoice_assets.extraction.payment.ibans import find_ibans
from invoice_assets.extraction.payment.printed_account import PrintedAccount
from invoice_assets.values.accounts import distinct_accounts
from invoice_assets.values.names import is_same_name, name_key

DEBITING = frozenset({"direct_debit", "debited", "mandate"})
BLOCK_LINES = 5


def find_accounts(prose: Prose, parties: Parties, is_debited: bool) -> Found[tuple[str, ...]] | None:
    buyer_cells, supplier = parties.buyer_cells, name_key(parties.supplier.value or "")
    ibans = [iban for iban in find_ibans(prose.sheet) if iban.cell not in buyer_cells or "IBAN" in iban.cell.text]
    printed = [*ibans, *find_domestic_accounts(prose, buyer_cells, bool(ibans))]
    suppliers = [account for account in printed if not _is_buyers(prose, account, supplier, is_debited)]
    if not suppliers:
        return None
    first = suppliers[0]
    evidence = first.cell.evidence(first.reason, first.start, first.end)
    return Found(distinct_accounts(account.value for account in suppliers), evidence)


def _is_buyers(prose: Prose, account: PrintedAccount, supplier: str, is_debited: bool) -> bool:
    """The nearest words that say whose account it is decide: in its sentence, to its left, or in the block above."""
    sentence, offset = prose.sentence_at(account.cell, account.start)
    cues = [cue for cue in sentence.saying("buyer_account", "pay_to") if cue.start < offset]
    if cues:
        return "buyer_account" in cues[-1].concepts
    if sentence.concepts & DEBITING and (is_debited or "debited" in sentence.concepts):
        return "transfer" not in sentence.concepts or is_debited
    for before in (sentence, *_sentences_before(prose, account.cell, sentence)):
        names_supplier = supplier and not before.concepts & DEBITING and supplier in name_key(before.text)
        if names_supplier or (before.concepts & {"pay_to", "transfer"} and "debited" not in before.concepts):
            return False
        # Only where it is collected anyway may a mere neighbour cost the supplier an account.
        is_caption = "buyer_account" in before.concepts and (before.text.endswith(":") or len(before.text) < 30)
        if is_caption or (is_debited and before.concepts & {*DEBITING, "buyer_account"}):
            return True
    return False


def _sentences_before(prose: Prose, cell: Cell, own: Sentence) -> Iterator[Sentence]:
    sheet = prose.sheet
    sentences = prose.sentences_of(own.cell)
    yield from reversed(sentences[: sentences.index(own)])
    caption = sheet.left_of(cell) if own.cell is cell else None
    line: Cell | None = own.cell
    if caption and not any(map(str.isdigit, caption.text)):
        yield from prose.sentences_of(caption)
        line = caption
    for _ in range(BLOCK_LINES):
        line = line and sheet.over(line, lines=1.2)
        if line is None:
            return
        right = sheet.right_of(line) if caption else None
        for other in filter(None, (right, line)):
            yield from reversed(prose.sentences_of(other))


def find_payee(prose: Prose, known_names: list[str]) -> Found[str] | None:
    """The company to which the page says that the debt is assigned, as to a factor."""
    for sentence, phrase in prose.saying("assigned"):
        if sentence.concepts & {"invoice", "debt"} and not sentence.before(phrase) & HEDGES:
            for words in (sentence.text[phrase.end :], sentence.text[: phrase.start]):
                name = company_in(words)
                if name and not any(is_same_name(name, known) for known in known_names):
                    start = max(sentence.text.find(name), 0)
                    return Found(name, sentence.evidence("The debt is assigned to it", start, start + len(name)))
    return None

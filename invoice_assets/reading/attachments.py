"""Every file that a document holds, each with its position, in the order that numbers their pages.

Decisions and exports are bound to those numbers, so both orders are part of the stored format. Positions go first to an
e-mail's own documents, then to its other attachments, then to the files inside any of them, and last to the texts of
messages. Pages run the same way, but those of Word and HTML files follow all of the own documents'. A new kind goes at
the end.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module

from invoice_assets.model.limits import Limits
from invoice_assets.reading.containers.asides import is_page_sized, judged
from invoice_assets.reading.containers.parts import MAX_NESTING, Allowance, Part, too_deep
from invoice_assets.reading.failures import PastLimitError, UnreadableError
from invoice_assets.reading.file_types import plain_type

# The module of `containers` that opens each type. It is imported only when such a file comes.
OPENERS = {
    **{"email": "emails", "msg": "outlook", "winmail": "outlook", "signed": "signed"},
    **{"zip": "archives", "word": "archives", "pdf": "pdfs"},
}
WRAPPERS = ("email", "msg", "winmail", "signed", "zip")
"""They have nothing of their own to read, so the files inside them stand for them."""
DOCUMENT_SUFFIXES = (".pdf", ".tif", ".tiff", ".doc", ".docx", ".xls", ".xlsx", ".zip", ".msg")


def files_in(data: bytes, limits: Limits) -> list[Part]:
    """Positions count from 1, but a document's only own file has 0."""
    document, allowance = Part(None, data), Allowance(limits)
    own, lesser = [document], []
    if document.kind == "email":
        parts = [(_is_own_document(part), judged(part)) for part in _opened(document, allowance)]
        own, lesser = [part for is_own, part in parts if is_own], [part for is_own, part in parts if not is_own]
    files, inner = [], []
    for number, file in enumerate([*own, *lesser]):
        outer, inside = _unpacked(file, allowance)
        if number < len(own) and file.kind in WRAPPERS and plain_type(file.data) == "pdf":
            outer, inside = _with_pages_kept(outer, inside)
        files.append(outer)
        inner += inside
    ordered = sorted([*files, *inner], key=lambda file: file.is_message_text)
    placed = [replace(file, position=position) for position, file in enumerate(ordered, 1)]
    if len(own) == 1:
        placed[0] = replace(placed[0], position=0)
    placed[: len(own)] = sorted(placed[: len(own)], key=lambda file: file.kind in ("word", "html", "text"))
    return [file for file in placed if file.kind not in WRAPPERS or file.aside or file.error]


def _is_own_document(part: Part) -> bool:
    """A damaged PDF or a spreadsheet may be the invoice."""
    if part.name is None:
        return False
    kind = plain_type(part.data)
    return is_page_sized(part) if kind == "image" else bool(kind) or part.name.lower().endswith(DOCUMENT_SUFFIXES)


def _opened(file: Part, allowance: Allowance) -> Iterable[Part]:
    if file.aside or file.error or file.kind not in OPENERS:
        return ()
    return import_module(f"invoice_assets.reading.containers.{OPENERS[file.kind]}").opened(file, allowance)


def _unpacked(file: Part, allowance: Allowance, depth: int = 1) -> tuple[Part, list[Part]]:
    """The file, and all those inside it. Past a limit, the outermost is refused whole."""
    try:
        inside = list(_inside(file, allowance, depth))
    except UnreadableError as error:
        if isinstance(error, PastLimitError) and depth > 1:
            raise
        if file.kind == "pdf":  # its own pages are still read
            return file, [Part(file.name, envelopes=file.envelopes, error=str(error))]
        return replace(file, error=str(error)), []
    if file.kind in WRAPPERS and not (inside or file.aside or file.error):
        return replace(file, aside="it holds no file"), []
    return file, inside


def _inside(file: Part, allowance: Allowance, depth: int) -> Iterator[Part]:
    for part in _opened(file, allowance):
        if depth > MAX_NESTING:
            raise too_deep()
        allowance.spend(1, len(part.data))
        name = part.name if file.kind == "signed" or not (file.name and part.name) else f"{file.name}/{part.name}"
        inner = judged(replace(part, name=name, envelopes=file.envelopes + part.envelopes))
        inner, deeper = _unpacked(inner, allowance, depth + 1)
        yield from (inner, *deeper)


def _with_pages_kept(wrapper: Part, inside: list[Part]) -> tuple[Part, list[Part]]:
    """One that PDFium opens as it stands has those pages' numbers. Its only PDF takes them; else it is read itself."""
    from invoice_assets.reading.containers.pdfs import page_count

    if not (count := page_count(wrapper.data)):
        return wrapper, inside
    pdfs = [file for file in inside if file.kind == "pdf"]
    if len(pdfs) == 1 and page_count(pdfs[0].data) == count:
        return pdfs[0], [file for file in inside if file is not pdfs[0]]
    errors = [Part(wrapper.name, error=wrapper.error)] if wrapper.error else []
    return replace(wrapper, declared="pdf", error=None), [*inside, *errors]

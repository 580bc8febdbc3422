"""Which document each file is. Pure rules: nothing here touches the disk."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from itertools import count

from invoice_assets.model.schema import TableRow
from invoice_assets.records.arrivals import Arrival, Document, SeenFile


def free_id(wanted: str, *taken: Container[str]) -> str:
    candidates = (wanted if number == 1 else f"{wanted}#{number}" for number in count(1))
    return next(name for name in candidates if not any(name in names for names in taken))


class Register:
    """The known documents, brought up to date with the files that are there now."""

    def __init__(
        self, known: Mapping[str, Document], files: Mapping[str, SeenFile], arrival: Arrival, other_ids: Container[str]
    ) -> None:
        self.documents = dict(known)
        self._files = files
        self._arrival = arrival
        self._other_ids = other_ids

    def forget_half_written(self, was_half_written: Callable[[Document, SeenFile], bool]) -> None:
        for document in self._displaced():
            file = self._files.get(document.file)
            if file is not None and was_half_written(document, file):
                del self.documents[document.document_id]

    def follow_renames(self) -> None:
        displaced = defaultdict(list)
        for document in self._displaced():
            displaced[document.sha256].append(document)
        for file in self._unclaimed() if displaced else ():
            if candidates := displaced[file.sha256]:
                # Intake can give one file several IDs, and they move together.
                old_name = candidates[0].file
                displaced[file.sha256] = [document for document in candidates if document.file != old_name]
                for document in candidates:
                    if document.file == old_name:
                        self.documents[document.document_id] = document._replace(file=file.file)

    def apply_intake(self, rows: list[TableRow]) -> list[TableRow]:
        """Binds each row to the bytes that it first meets, and returns the rows that have met none yet."""
        if not rows:
            return []
        bound = {document.intake_id: document for document in self.documents.values() if document.intake_id}
        unbound = {(each.file, each.sha256): each for each in self.documents.values() if not each.intake_id}
        find_file = _file_finder(self._files)
        waiting = []
        for row in rows:
            file = find_file(row["file"] or "")
            document = bound.get(row["document_id"])
            if document is None and file is not None:
                document = unbound.pop((file.file, file.sha256), None) or self._admit(row["document_id"], file)
            if document is None:
                waiting.append(row)
            else:
                self.documents[document.document_id] = _with_intake(document, row, file)
        return waiting

    def admit_new(self) -> None:
        for file in self._unclaimed():
            self._admit(file.file, file)

    def _admit(self, wanted_id: str, file: SeenFile) -> Document:
        document_id = free_id(wanted_id, self.documents, self._other_ids)
        document = Document(document_id, file.sha256, file.size, file.file, file.error, *self._arrival)
        self.documents[document_id] = document
        return document

    def _displaced(self) -> list[Document]:
        """Documents whose bytes are no longer under their name, earliest first."""
        displaced = (
            document
            for document in self.documents.values()
            if (file := self._files.get(document.file)) is None or file.sha256 != document.sha256
        )
        return sorted(displaced, key=lambda document: (document.arrival, document.document_id))

    def _unclaimed(self) -> list[SeenFile]:
        claimed = {(document.file, document.sha256) for document in self.documents.values()}
        return sorted(file for file in self._files.values() if (file.file, file.sha256) not in claimed)


def _with_intake(document: Document, row: TableRow, file: SeenFile | None) -> Document:
    is_same_file = document.intake_file in (None, row["file"]) or (file is not None and file.sha256 == document.sha256)
    if not is_same_file:
        problem = f"intake gives this ID to {row['file']}, but it belongs to {document.intake_file}, which came first"
        return document._replace(intake_problem=problem)
    return document._replace(
        intake_id=row["document_id"],
        intake_file=row["file"],
        intake_supplier_id=row["supplier_id"],
        intake_po_id=row["po_id"],
        intake_currency=row["currency"],
        intake_problem=row["problem"],
    )


def _file_finder(files: Mapping[str, SeenFile]) -> Callable[[str], SeenFile | None]:
    """Finds a file by its name as people type it, unless that could mean several."""
    by_spelling = defaultdict(list)
    for file in files.values():
        by_spelling[_spelling(file.file)].append(file)

    def find(name: str) -> SeenFile | None:
        alike = by_spelling.get(_spelling(name)) or by_spelling.get(_spelling(name).removeprefix("inbox/"), [])
        return files.get(name) or (alike[0] if len(alike) == 1 else None)

    return find


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()

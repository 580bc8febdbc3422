"""Putting a batch's files in a folder. None is ever overwritten."""

import re
from pathlib import Path

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.publishing.export.formats import batch_name, file_stem
from invoice_assets.publishing.export.layout import Files
from invoice_assets.records.batches import Batch
from invoice_assets.storage.files import write_atomically


def batch_folder(company: Company, number: int) -> Path:
    return company.records / "batches" / batch_name(number)


def deliver(batch: Batch, files: Files, folder: Path) -> list[Path]:
    """Another company's batch of the same number may be waiting there, or this one as it was before a recall.

    Workbooks differ each time that they are made, so one counts as this batch's only beside this batch's rows.
    """
    for path in folder.glob(f"{batch_name(batch.number)}[-.]*") if batch.revision else ():
        if not re.match(rf"{file_stem(batch)}[-.]", path.name):
            raise UserError(f"{path} is from before a recall. Remove those files, so that only one set is imported.")
    present = {name for name in files if (folder / name).exists()}
    has_rows = any(name.endswith(".csv") for name in present)
    for name in sorted(present):
        if not (name.endswith(".xlsx") and has_rows) and (folder / name).read_bytes() != files[name]():
            raise UserError(f"{folder / name} holds other rows. Move it or choose another folder; the batch is kept.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if name not in present:
                write_atomically(folder / name, content())
    except OSError as error:
        raise UserError(f"{folder} cannot be written: {error.strerror}. The batch is kept; try again.") from error
    return [folder / name for name in files]

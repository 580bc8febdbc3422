"""Making a company folder: an empty one, or a copy of a bundled example."""

import shutil
from pathlib import Path

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError

COMPANY_VARIABLE = "INVOICE_ASSETS_COMPANY"
DEMO_FOLDER = Path("invoice-assets-demo")
EXAMPLES = Path(__file__).parent.parent / "examples"
EXAMPLE_MARK = ".example"


def copy_example(name: str, folder: Path) -> Company:
    """An earlier copy is kept as it is, with its decisions. Sample invoices never go into any other folder in use."""
    mark = folder / EXAMPLE_MARK
    if not (mark.is_file() and mark.read_text() == name):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} is already in use. Name a new or empty folder for the example.")
        shutil.copytree(EXAMPLES / name, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        mark.write_text(name)
    return Company.open(folder)


def create_company(folder: Path) -> Company:
    """Adds what the folder lacks, and changes nothing that it has."""
    from invoice_assets.intake.tables.templates import template_files

    files = {f"templates/{name}": text for name, text in template_files().items()}
    files["settings.toml"] = Path(__file__).with_name("settings_template.toml").read_text(encoding="utf-8")
    for name in ("inbox", "templates"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
    return Company.open(folder)

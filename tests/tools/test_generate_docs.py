import re
from dataclasses import fields

import pytest

from invoice_assets.model import settings
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.limits import Limits
from tools.generate_docs import DOCS, regenerated


@pytest.mark.parametrize("path", sorted(DOCS.glob("*.md")), ids=lambda path: path.name)
def test_the_docs_are_current(path):
    page = path.read_text(encoding="utf-8")
    assert regenerated(page) == page, "Run python tools/generate_docs.py"


def test_a_stale_block_is_rewritten_and_the_prose_kept():
    page = regenerated("Before\n<!-- generated: statuses -->\nstale\n<!-- end -->\nAfter\n")
    assert page.startswith("Before\n<!-- generated: statuses -->\n| Status")
    assert page.endswith("|\n<!-- end -->\nAfter\n")
    assert "| `awaiting_receipt` |" in page
    assert "stale" not in page


def test_every_setting_is_in_the_manual():
    manual = (DOCS / "inputs.md").read_text(encoding="utf-8").partition("## settings.toml")[2].partition("\n## ")[0]
    manual += (DOCS / "mailbox.md").read_text(encoding="utf-8")
    sections = [
        kind for kind in vars(settings).values() if isinstance(kind, type) and issubclass(kind, settings.Section)
    ]
    keys = {key for section in sections for key in section.model_fields}
    keys |= {field.name for field in (*fields(Buyer), *fields(Limits))}
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", manual))))
    assert keys - named == set()

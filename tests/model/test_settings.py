import re

import pytest

from invoice_assets.intake.folders import create_company
from invoice_assets.model.errors import UserError


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tolerance]\npercent = 2", "tolerance"),
        ("[tolerances]\npercent = -2", "tolerances.percent"),
        ("[company]\nname = 'Larkfield'", "company.name"),
        ("[limits]\npage = 2", "limits.page"),
        ("[limits]\npages = 0", "limits"),
        ("[engine]\nurl = 'sc://127.0.0.1:1'\n[storage]\nurl = 'bucket'", "storage.url"),
        ("[company", "line 1|end of document"),
    ],
)
def test_a_mistake_is_named(company, text, cause):
    company.settings_file.write_text(text)
    with pytest.raises(UserError, match=rf"settings\.toml.*({cause})"):
        company.settings()


def test_the_template_loads_with_every_example_switched_on(tmp_path):
    company = create_company(tmp_path / "new")
    template = company.settings_file.read_text()
    company.settings_file.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", template))
    settings = company.settings()
    assert (settings.tolerances.percent, settings.company.names) == (2, ("Example Assembly Ltd",))

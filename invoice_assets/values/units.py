"""Units of measure, as pages, orders and e-invoices (UN/ECE Recommendation 20) write them."""

import re
from decimal import Decimal
from typing import NamedTuple

# By what is measured, the spellings of each size. A ton and a gallon differ by country, and M may be a thousand.
SIZES = {
    "pieces": {
        "1": "each ea piece pieces pc pcs pce unit units item items stk st stück stuk stuks pz ud uds szt ks c62 h87",
        "12": "dozen dozens doz dz dzn dutzend dtzd douzaine docena",
        "144": "gross gro",
    },
    "kilograms": {
        "0.001": "g gr gram grams gramm gramme grammes grm",
        "1": "kg kgs kilo kilos kilogram kilograms kilogramm kgm",
        "1000": "t tonne tonnes tonnen tne",
    },
    "litres": {
        "0.001": "ml mlt millilitre millilitres milliliter milliliters",
        "0.01": "cl clt",
        "1": "l lt ltr ltrs litre litres liter liters litro litros litri",
        "100": "hl hlt hectolitre hectolitres hektoliter",
        "1000": "m3 m³ cbm mtq",
    },
    "metres": {
        "0.001": "mm mmt",
        "0.01": "cm cmt",
        "1": "m mtr metre metres meter meters metro metros lfm",
        "1000": "km kmt",
    },
    "hours": {"1": "h hr hrs hour hours std stunden hur"},
    "watt hours": {"1": "kwh", "1000": "mwh"},
}
PACKAGE = r"(?:box|bx|pack|pk|pkt|packet|case|carton|ctn|bag|set|karton|packung|vpe|bo[iî]te|lot|caja|doos)(?:e?s)?"
PACK = re.compile(rf"{PACKAGE}(?: ?(?:of|à|a|zu|de|van|x|/)? ?\(?(?P<count>[1-9]\d{{0,4}})\)?)?")


class Unit(NamedTuple):
    measure: str
    size: Decimal


UNITS = {
    spelling: Unit(measure, Decimal(size))
    for measure, sizes in SIZES.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split()
}


def is_unit(text: str) -> bool:
    """A box is one, though it has no size."""
    return _plain(text) in UNITS or PACK.fullmatch(_plain(text)) is not None


def parse_unit(text: str) -> Unit | None:
    pack = PACK.fullmatch(_plain(text))
    return Unit("pieces", Decimal(pack["count"])) if pack and pack["count"] else UNITS.get(_plain(text))


def conversion(billed: str | None, ordered: str | None) -> Decimal | None:
    """Units ordered for each one billed. A unit that is not given is taken for a piece, a kilogram or the like."""
    ours, theirs = (parse_unit(text or "") for text in (billed, ordered))
    if (billed and not ours) or (ordered and not theirs) or len({unit.measure for unit in (ours, theirs) if unit}) != 1:
        return None
    return (ours.size if ours else Decimal(1)) / (theirs.size if theirs else Decimal(1))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")

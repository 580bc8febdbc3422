"""The supplier and the buyer, as blocks, letterheads and footers."""

import re

from babel import Locale

from invoice_assets.values.text import squeezed
from tools.drawing import facts
from tools.drawing.boxes import CENTRE, LEFT, RIGHT, Box, grid, spread, stack, tag
from tools.drawing.house_style import HouseStyle


class Party:
    def __init__(self, style: HouseStyle, role: str) -> None:
        self.style, self.role = style, role
        fake = style.fake
        word = style.choice([fake.last_name, fake.last_name, fake.word, fake.first_name, fake.city, self._coinage])()
        self.brand = word if word[1:] != word[1:].lower() else word.title()
        form = style.choice([" ", " ", " ", ", "]) + style.common(style.legal_forms)
        trade = style.words("trades")
        plain = style.pick({
            f"{self.brand} {trade}": 6, self.brand: 2, f"{self.brand} {fake.word().title()} {trade}": 2,
            f"{self.brand} & {fake.last_name()}": 0.7, f"{trade} {self.brand}": 0.7,
            f"{style.choice(['My', 'Your', 'Test', 'Demo', 'Sample', 'The', 'ABC', 'East'])} {trade}": 0.6,
        })  # fmt: skip
        is_unspaced = style.locale[:2] in ("ja", "zh")
        self.name = style.pick({
            plain + form: 0.5 if is_unspaced else 5, plain: 0.5 if is_unspaced else 3,
            fake.company(): 20 if is_unspaced else 1.5, fake.name(): 0.9 if role == "supplier" else 4,
        })  # fmt: skip
        if style.knows(f"{role}_placeholder") and style.chance(0.04):
            self.name = style.words(f"{role}_placeholder")
        elif style.chance(0.05) and not is_unspaced:
            joint = style.choice([", ", " ", " - ", " of ", " & "])
            self.name = f"{fake.last_name()}{joint}{self.name}" if style.chance(0.5) else f"{plain}{joint}{fake.city()}"
        self.is_firm = self.name.startswith(plain) and plain != self.brand
        if self.brand not in self.name:
            self.brand = self.name.split()[0].strip(",")
        self.address = [line.strip(" ,") for line in fake.address().split("\n")]
        if style.chance(0.15):
            self.address = [piece for line in self.address for piece in line.split(", ")]
        if style.chance(0.15):
            self.address.insert(
                style.randint(0, 1), style.choice([fake.city(), f"{fake.last_name()} {style.words('place')}"])
            )
        if style.chance(0.1):
            self.address = [fake.street_address().split("\n")[0], fake.city(), fake.city(), fake.postcode()]
        if style.chance(0.3):
            self.address.append(fake.country() if style.chance(0.3) else self._country())
        if style.is_terse and style.chance(0.6):
            self.address = self.address[-1:]
        if style.chance(0.13):
            self.name = self.name.upper()
            self.address = [line.upper() for line in self.address] if style.chance(0.5) else self.address
        self.address = [tag(line, "@address") for line in self.address]
        site = squeezed(style.choice([self.brand, plain, plain, "example", fake.word()]))
        self.domain = f"{site if site.isascii() else fake.domain_word()}.{style.choice(['com', fake.tld()])}"

    def _coinage(self) -> str:
        style = self.style
        if style.chance(0.3):
            return style.fake.lexify("?" * style.randint(2, 4)).upper()
        syllables = (style.choice("bcdfgklmnprstvxz") + style.choice("aeiouy") for _ in range(style.randint(2, 3)))
        return ("".join(syllables) + style.choice(["", "n", "x", "tech", "soft", "co"])).title()

    def _country(self) -> str:
        return Locale(self.style.language).territories[self.style.locale[-2:]]

    @property
    def named(self) -> str:
        return tag(self.name, self.role)

    def contacts(self, share: float) -> list[tuple[str, str]]:
        style, fake = self.style, self.style.fake
        ways = [
            (style.words("phone"), fake.phone_number().split("x")[0]),
            (style.words("email"), f"{style.choice(['info', 'billing', 'sales', fake.user_name()])}@{self.domain}"),
            (
                style.words("tax_id"),
                fake.bothify(style.choice(["??#########", "##-#######", "##?????####?#Z#"])).upper(),
            ),
            *([("", f"www.{self.domain}"), (style.words("phone"), fake.phone_number())] * (self.role == "supplier")),
        ]
        chosen = [way for index, way in enumerate(ways) if style.chance(share / (1 + index // 3))]
        return [("" if style.chance(0.25) else caption, tag(value, "@contact")) for caption, value in chosen]

    def contact_lines(self, share: float) -> list[str]:
        return [f"{c}{self.style.colon or ':'} {value}" if c else value for c, value in self.contacts(share)]

    def block(self, caption: str = "", align: float = LEFT, scale: float = 1, is_named: bool = True) -> Box:
        style, pen = self.style, self.style.pen
        share = style.choice([0, 0.5, 0.8] if self.role == "supplier" else [0, 0, 0.3, 0.6])
        share /= 1 + 3 * style.is_terse
        address = self.address if style.chance(0.6 if style.is_terse else 0.9) else []
        address = [", ".join(address)] if style.chance(0.15) else address
        name = self.named * is_named
        if style.language == "zh" and style.chance(0.7):
            name = f"{style.words('name')}：{name}"
            caption *= style.chance(0.5)  # or it is set vertically, and lost
        if self.role == "buyer" and style.knows("honorific"):
            name += f" {style.words('honorific')}"
        heading = caption and caption + style.colon
        if caption and style.chance(0.16):
            fields = [
                (style.caption("name"), name),
                *zip([style.caption("address"), "", "", ""], address, strict=False),
            ]
            fields.insert(style.randint(0, 1), (style.words("attention").strip(":"), style.fake.name()))
            fields = fields[1:] if fields[0][1] != name and style.chance(0.7) else fields
            fields += self.contacts(0.6)
            if style.chance(0.15):
                style.shuffle(fields)
            if style.chance(0.15):
                body = facts.under(style, [(label or style.words("address"), value) for label, value in fields], 420, 3)
            elif style.chance(0.5):
                body = pen.lines([f"{label}: {value}" if label else value for label, value in fields], 240)
            else:
                rows = [[pen.text(label and label + style.colon), pen.text(value, 200)] for label, value in fields]
                body = grid(rows, [LEFT, LEFT], style.uniform(5, 40))
            return stack([pen.sized(1.1, True).text(heading), body], 2).as_zone(f"{self.role}_block")
        naming = style.pick({"": 5, f"{style.words('attention')} ": 4, f"{style.words('name')}: ": 1})
        person = naming + tag(style.fake.name(), "@person")
        extra = style.pick({"": 7, person: 1.3 + (self.role == "buyer"), style.words("department"): 0.6})
        is_extra_first = style.chance(0.35) and self.is_firm
        lines = [extra * (not is_extra_first), *address, *self.contact_lines(share)]
        placing = style.pick({"over": 8, "beside": 1.2, "inline": 1}) if caption else "over"
        name = f"{heading} {name}" if placing == "inline" else name
        name_box = pen.sized(scale, style.chance(0.6)).text(name, style.uniform(90, 260) * scale**0.5, align)
        slogan = pen.sized(style.choice([0.9, 1])).text(
            style.words(style.choice(["slogan", "trades"])) * style.chance(0.06 + 0.12 * (scale > 1.2))
        )
        body = stack([pen.text(extra * is_extra_first), name_box, slogan, pen.lines(lines, 250, align)], align=align)
        label = pen.sized(style.uniform(0.8, 1.25), True).text(heading * (placing != "inline"))
        if placing == "beside":
            body = grid([[label, body]], [LEFT, LEFT], style.uniform(6, 45))
        else:
            body = stack([label, body], style.choice([0, 0, 3, 9]), align)
        return body.as_zone(f"{self.role}_block")

    def logo(self, is_only_name: bool) -> Box:
        """As OCR reads it: the name, a word of it or its initials, perhaps with a slogan."""
        style = self.style
        short = " ".join(self.name.split()[:2]).strip(",&")
        initials = "".join(word[0] for word in self.name.split()[:3])
        text = style.pick(
            {self.brand: 4, short: 3, initials: 0 if is_only_name else 1, "LOGO": 0.4 * (not is_only_name)}
        )
        text = self._coinage() if not is_only_name and style.chance(0.12) else text  # a brand unlike the name
        is_name = is_only_name or text == self.name
        if not is_name and style.chance(0.3):  # lettering that OCR garbles
            text = "".join(style.choice([letter, letter, letter, "", style.choice("oeSlC")]) for letter in text)
        text = style.choice([text, text.upper(), text.lower()])
        pen = style.pen.sized(style.uniform(1.3, 3.2), True)
        name = pen.text(tag(text, "@logo", *["supplier"] * is_name), 1e9 if style.chance(0.75) else 1, CENTRE)
        slogan = style.pen.sized(style.uniform(0.7, 1.4)).text(style.words("slogan") * style.chance(0.25))
        return stack([name, slogan], align=CENTRE).as_zone("supplier_block")

    def one_line(self, is_named: bool = True, share: float = 0) -> str:
        separator = self.style.choice([" · ", " | ", ", ", " - ", " • ", " – ", " "])
        return separator.join([*[self.named] * is_named, *self.address, *self.contact_lines(share)])

    def bank_lines(self) -> list[str]:
        style, fake = self.style, self.style.fake
        bank = style.choice(["{} Bank", "Bank of {}", "{} Bank AG", "Sparkasse {}", "Banco {}", "{} Bank Ltd", "{}"])
        lines = [f"{style.words('bank')}: " * style.chance(0.6) + bank.format(fake.city())]
        holder = self.named if style.chance(0.8) else style.choice([fake.name(), fake.company()])
        lines += [f"{style.words('payee')}: {holder}"] * style.chance(0.3)
        lines += ["IBAN: " + " ".join(re.findall(".{1,4}", fake.iban()))] * style.chance(0.6)
        codes = ["########", "##-##-##", "????????XXX", "#### #### ####"]
        return lines + [f"{style.words('bank_fact')}: {fake.bothify(c).upper()}" for c in style.some(codes, 0, 2)]

    def footer(self, width: float, is_named: bool) -> Box:
        style, pen = self.style, self.style.pen.sized(self.style.uniform(0.65, 1))
        if style.chance(0.5):
            lines = [self.one_line(is_named, 0.5), " | ".join(self.bank_lines()) * style.chance(0.4)]
            return stack([pen.lines(lines, width, CENTRE)], align=CENTRE, width=width).as_zone("supplier_block")
        director = [f"{style.words('attention')} {style.fake.name()}", *self.contact_lines(0.3)]
        others = style.some([self.contact_lines(0.9), self.bank_lines(), director], 1, 3)
        columns = [[self.named * is_named, *self.address], *others]
        boxes = [pen.lines(lines, width / len(columns)) for lines in columns]
        return spread(boxes, width, style.choice([LEFT, RIGHT])).as_zone("supplier_block")

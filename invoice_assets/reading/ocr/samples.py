"""Text drawn in Pillow's own font, on which the int8 networks are calibrated and tested."""

import random
import string
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

_WORDS = (
    "Invoice No. Date Due TOTAL Subtotal VAT Qty Price Amount Bill to: Payment terms 30 days Bank IBAN Ltd GmbH & Co "
    "Rechnung Facture delivery freight (net) Tax 15% box of paper, steel bolts @ $ # Order Street PO Box Page 1/2"
)


def sample_text(chance: random.Random) -> str:
    code = "".join(chance.choices(string.ascii_uppercase, k=3)) + f"-{chance.randrange(10**6):06}"
    pieces = [*chance.choices(_WORDS.split(), k=3), f"{chance.uniform(0, 30_000):,.2f}", code]
    return " ".join(chance.sample(pieces, chance.randint(1, 4)))


def sample_strips(count: int, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    chance = random.Random(seed)
    for index in range(count):
        text, font = sample_text(chance), ImageFont.load_default(32)
        strip = Image.new("L", (int(font.getlength(text)) + 20, chance.randint(38, 50)), 255)
        weight = chance.choice([0, 0, 0.5, 1])
        ImageDraw.Draw(strip).text((10, strip.height / 2), text, 0, font, "lm", stroke_width=weight)
        yield text, _worn(np.asarray(strip), chance, is_inverted=index % 8 == 7)


def sample_pages(count: int, seed: int) -> Iterator[np.ndarray]:
    chance = random.Random(seed)
    for index in range(count):
        page = Image.new("L", (768, 640), 255)
        draw = ImageDraw.Draw(page)
        draw.rectangle((0, 190, 768, 228), 40)
        for top in range(40, 600, 40):
            for left in (20, 420):
                font = ImageFont.load_default(chance.choice([16, 18, 20, 24, 34]))
                draw.text((left, top), sample_text(chance)[:24], 255 if top == 200 else 0, font)
        draw.line((0, 395, 768, 395), 0, 2)
        yield cv2.resize(
            _worn(np.asarray(page), chance, is_inverted=index == 5), (384, 320), interpolation=cv2.INTER_AREA
        )


def _worn(pixels: np.ndarray, chance: random.Random, *, is_inverted: bool) -> np.ndarray:
    ink, paper = chance.choice([0, 0, 40, 90]), chance.choice([255, 255, 230, 190])
    if is_inverted:
        ink, paper = paper, ink
    soft = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), chance.choice([0.3, 0.6, 1.0, 1.6]))
    noise = np.random.default_rng(chance.randrange(2**32)).normal(0, chance.choice([0, 0, 3, 10]), pixels.shape)
    return np.clip(ink + soft / 255 * (paper - ink) + noise, 0, 255).astype(np.uint8)

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from invoice_assets.model.limits import ReadOptions
from invoice_assets.reading.document import read_document
from invoice_assets.reading.ocr.geometry import rectangle
from invoice_assets.reading.ocr.networks import Alphabet
from invoice_assets.reading.ocr.recognition import decode, text_of
from invoice_assets.reading.ocr.stamps import unstamped_strip
from tests.reading.pages import TEXTS, assert_boxes_fit, invoice, lines, pdf, picture, read, saved, texts

FIGURES = {"INV-20114", "1,100.00", "84.50", "1,184.50"}


@pytest.fixture(scope="module")
def scan():
    return picture()


def assert_read_straight(data):
    [page] = read(data).pages
    assert [line.text for line in page.lines] == TEXTS
    boxes = {line.text: line.box for line in page.lines}
    assert boxes["Total to pay"].top == pytest.approx(boxes["1,184.50"].top, abs=4)
    assert boxes["Total to pay"].left == pytest.approx(boxes["Invoice number"].left, abs=7)
    assert_boxes_fit(data, page)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 2, -12, 187])
def test_a_turned_scan_is_read_and_shown_upright(scan, degrees):
    assert_read_straight(saved(scan.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")))


def test_a_mirroring_exif_orientation_is_obeyed(scan):
    exif = Image.Exif()
    exif[0x0112] = 5
    assert_read_straight(saved(scan.transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif))


def photographed(image, desk):
    corners = np.float32([(0, 0), (image.width, 0), image.size, (0, image.height)])
    view = cv2.getPerspectiveTransform(corners, np.float32([(170, 90), (1130, 150), (1210, 860), (90, 900)]))
    return Image.fromarray(cv2.warpPerspective(np.asarray(image), view, (1300, 1000), borderValue=(desk,) * 3))


def test_a_photograph_from_an_angle_is_flattened(scan):
    assert_read_straight(saved(photographed(scan, desk=70), "JPEG"))


def test_rows_are_levelled_where_the_sheet_has_no_edges(scan):
    assert texts(saved(photographed(scan, desk=255), "JPEG")) == TEXTS


def test_a_dark_letterhead_is_not_taken_for_the_desk(scan):
    page = scan.copy()
    page.paste(ImageOps.invert(scan.crop((0, 0, scan.width, 110))))
    assert TEXTS[0] in texts(saved(photographed(page, desk=10), "JPEG"))


def shadowed(image):
    return Image.fromarray((np.asarray(image) * np.linspace(0.25, 1, image.width)[:, None]).astype(np.uint8))


def dim(image):
    noise = np.random.default_rng(0).normal(0, 2, (image.height, image.width))
    return Image.fromarray((np.asarray(image.convert("L")) * 0.13 + 15 + noise).astype(np.uint8))


def shaken(image):
    return Image.fromarray(cv2.blur(np.asarray(image), (17, 1)))


def stamped(image):
    stamp = Image.new("RGB", image.size, "white")
    ImageDraw.Draw(stamp).text((720, 615), "ENTERED", (255, 90, 90), ImageFont.load_default(50))
    return Image.fromarray(np.minimum(np.asarray(image), np.asarray(stamp)))


def coarse(image):
    return image.resize((420, 300), Image.Resampling.LANCZOS)


@pytest.mark.parametrize("spoil", [shadowed, dim, stamped, coarse])
def test_figures_survive_a_poor_picture(scan, spoil):
    assert set(texts(saved(spoil(scan)))) >= FIGURES


def test_a_shaken_photograph_is_sharpened_but_not_trusted(scan):
    found = lines(saved(shaken(scan)))
    assert {text for line in found for text in (line.text, *line.alternatives)} >= FIGURES
    assert max(line.confidence for line in found) < 0.9


def test_words_stay_apart_at_low_resolution(scan):
    assert texts(saved(coarse(scan))) == TEXTS


def test_an_illegible_page_is_not_read_with_confidence(scan):
    found = read(saved(scan.filter(ImageFilter.GaussianBlur(5)))).pages[0].lines
    assert found
    assert [line.text for line in found if line.confidence >= 0.9 and line.text not in TEXTS] == []


def test_an_amount_cut_by_the_edge_of_the_picture_is_doubted(scan):
    found = {line.text: line.confidence for line in lines(saved(scan.crop((0, 0, 819, scan.height))))}
    assert found["Total to pay"] > 0.9
    assert [confidence for text, confidence in found.items() if text.startswith("1,184")] == [0.3]


def test_a_column_of_lone_digits_is_read_digit_by_digit():
    def draw(canvas):
        for row, digit in enumerate("1701819"):
            canvas.drawString(30, 250 - 13 * row, "Steel bolts")
            canvas.drawString(250, 250 - 13 * row, digit)

    assert [text for text in texts(saved(picture(draw))) if text != "Steel bolts"] == list("1701819")


def test_a_run_of_equal_digits_keeps_its_length():
    printed = [
        f"Please pay to account {number} at the branch" for number in ("11211111072", "2100000001112", "649999999011")
    ]

    def draw(canvas):
        canvas.setFont("Times-Roman", 11)
        for row, text in enumerate(printed):
            canvas.drawString(30, 250 - 20 * row, text)

    assert texts(saved(picture(draw))) == printed


def test_a_crowded_number_is_read_again_in_its_place_in_a_long_line():
    text = "Please remit in full to 1110001112 within thirty days"

    def draw(canvas):
        canvas.scale(0.75, 1)
        canvas.drawString(30, 20, text)

    assert texts(saved(picture(draw, size=(260, 50)))) == [text]


def test_a_stamp_is_taken_off_print_but_the_fringes_of_a_screenshot_are_left():
    print_only = picture(lambda canvas: canvas.drawString(5, 6, "Total 1,184.50"), size=(80, 20))
    black, quad = np.asarray(print_only), rectangle(*print_only.size)
    fringed = np.dstack([np.roll(black[..., channel], channel - 1, axis=1) for channel in range(3)])
    stamped = black.copy()
    stamped[:, np.arange(print_only.width) % 10 < 4, 1:] = 0
    assert unstamped_strip(Image.fromarray(fringed), quad) is None
    assert np.array_equal(unstamped_strip(Image.fromarray(stamped), quad), black[..., 0])


def test_a_letter_o_before_digits_is_not_a_zero():
    def draw(canvas):
        canvas.drawString(30, 250, "PO334118")
        canvas.drawString(30, 220, "IN0057850")

    assert texts(saved(picture(draw))) == ["PO334118", "IN0057850"]


def transparent(image):
    ink = Image.new("RGBA", image.size, "black")
    ink.putalpha(ImageOps.invert(image.convert("L")))
    return saved(ink)


ENCODINGS = {
    "transparent": transparent,
    "cmyk": lambda image: saved(image.convert("CMYK"), "JPEG"),
    "webp": lambda image: saved(image, "WEBP"),
    "16-bit": lambda image: saved(Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 200 + 9000)),
    "fax": lambda image: saved(
        image.resize((image.width, image.height // 2)).convert("1", dither=Image.Dither.NONE),
        "TIFF",
        compression="group4",
        dpi=(204, 98),
    ),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_image_encodings(scan, encoding):
    assert set(texts(ENCODINGS[encoding](scan))) >= FIGURES


def test_the_pages_of_a_tiff_keep_their_order_on_two_threads(scan):
    others = [picture(lambda canvas, page=page: canvas.drawString(30, 250, f"Sheet {page} of 4")) for page in (2, 3, 4)]
    data = saved(scan, "TIFF", save_all=True, append_images=others)
    pages = read_document(data, ReadOptions(), threads=2).pages
    assert [(page.view.number, page.lines[0].text) for page in pages] == [
        (1, TEXTS[0]),
        (2, "Sheet 2 of 4"),
        (3, "Sheet 3 of 4"),
        (4, "Sheet 4 of 4"),
    ]
    assert_boxes_fit(data, pages[2])


def test_ocr_always_reads_a_digital_page_from_its_pixels():
    assert [(line.text, line.source) for line in lines(pdf(invoice), ocr="always")] == [(text, "ocr") for text in TEXTS]


def test_decoding_keeps_the_runner_up_and_a_character_that_was_nearly_read():
    slices = np.array([[0, 0.7, 0.3, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0.6, 0, 0, 0.4], [0, 0, 1, 0], [0, 0, 1, 0]])
    symbols = decode(slices, ["", "3", "8", "."])
    assert text_of(symbols) == "338"
    assert [(symbol.probability, symbol.rival) for symbol in symbols] == [(0.7, "8"), (0.6, "3."), (1, None)]


def test_a_sign_of_another_script_beside_others_is_kept_though_a_blank_scores_well_there():
    alphabet = Alphabet(np.array([[5, 13, 0], [0, 0, 0], [20, 0, 0], [0, 20, 0]], np.float32), ["", "5", "年", "月"])
    assert text_of(decode(*alphabet.probabilities(np.eye(2, dtype=np.float32)))) == "年月"

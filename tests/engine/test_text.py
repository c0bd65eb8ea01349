"""The `text` section as a user meets it, on pictures that are drawn here."""

import json
import subprocess

import jsonschema
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests import library
from tests.bench.text_sets import textures

SANS = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    """Its model folder is empty, so these tests also show that text needs no other model."""
    return library.Context(tmp_path_factory.mktemp("no-models"))


def drawn(*lines, size=(640, 480), ground=(225, 220, 200), ink=(30, 30, 70)):
    """Each line is (text, x, y, font size)."""
    image = ground if isinstance(ground, Image.Image) else Image.new("RGB", size, ground)
    for text, x, y, points in lines:
        ImageDraw.Draw(image).text((x, y), text, ink, ImageFont.truetype(SANS, points))
    return image


def strings(context, image, **options):
    return [line["string"] for line in context.text(np.asarray(image), **options)]


SIGN = (("Platform 4", 60, 60, 48), ("Exit", 460, 66, 40), ("Trains to London", 60, 300, 26))
SIGN_TEXT = [line[0] for line in SIGN]


@pytest.mark.parametrize(
    "text",
    [
        "Open from 9:30 to 17:45",
        "Größe und Qualität für alle",
        "Château de la forêt fermé",
        "Mañana será otro día",
        "Perché la città è più bella",
        "Ideeën uit België",
        "Proszę zamknąć książkę",
        "www.example.org",
        "Only $12.50 (was $20)",
        "KR 4827-HM",
    ],
)
def test_reads_a_line(context, text):
    assert strings(context, drawn((text, 30, 200, 34))) == [text]


def test_lines_come_in_reading_order_with_tight_boxes(context):
    lines = context.text(np.asarray(drawn(*SIGN)))
    assert [line["string"] for line in lines] == SIGN_TEXT
    for line, source in zip(lines, SIGN, strict=True):
        ink = drawn(source, ground="black", ink="white").getbbox()
        box = np.array(line["bbox"]) * (0.64, 0.48, 0.64, 0.48)
        assert np.abs(box - ink).max() < 0.4 * source[3]
        assert list(line) == ["string", "bbox", "score"]


@pytest.mark.parametrize("degrees", [-35, -12, 12, 35])
def test_tilted_lines(context, degrees):
    image = drawn(("Fresh bread", 200, 190, 36), ("every morning", 180, 240, 36))
    image = image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=image.getpixel((0, 0)))
    assert strings(context, image) == ["Fresh bread", "every morning"]


def test_small_and_huge_text_in_a_4k_frame(context):
    image = drawn(("SALE", 300, 200, 900), ("Serial number", 3500, 2000, 15), size=(3840, 2160))
    assert strings(context, image) == ["SALE", "Serial number"]


@pytest.mark.parametrize(("ground", "ink"), [("black", "white"), ("#787878", "#646464")])
def test_light_and_faint_ink(context, ground, ink):
    assert strings(context, drawn(*SIGN, ground=ground, ink=ink)) == SIGN_TEXT


def test_pictures_without_text(context, samples):
    pictures = [case.picture for case in textures(15, dev=True)]
    pictures.append(np.asarray(Image.open(samples.cat).convert("RGB")))
    assert [context.text(picture) for picture in pictures] == [[]] * len(pictures)


def test_text_conf_and_max_text_lines_keep_the_best(context):
    image = drawn(*SIGN, ("B7", 500, 400, 20)).filter(ImageFilter.GaussianBlur(1.5))
    lines = context.text(np.asarray(image))
    lowest, second = sorted(line["score"] for line in lines)[:2]
    assert lowest < second
    best = [line["string"] for line in lines if line["score"] > lowest]
    assert strings(context, image, text_conf=second) == best
    assert strings(context, image, max_text_lines=len(best)) == best
    assert strings(context, image, max_text_lines=0) == []


def test_a_long_page_is_cut_at_its_end(context):
    rows = [(f"Train {number} leaves the station", 30, 30 * number, 20) for number in range(1, 15)]
    lines = context.text(np.asarray(drawn(*rows)))
    best = [line for line in lines if line["score"] == 1]
    assert len(best) > 5
    assert context.text(np.asarray(drawn(*rows)), max_text_lines=5) == best[:5]


def test_white_text_on_a_transparent_photo(oasis, tmp_path):
    clear = Image.new("RGBA", (400, 200), (255, 255, 255, 0))
    drawn(("EXIT", 100, 60, 60), ground=clear, ink="white").save(tmp_path / "a.png")
    output = subprocess.check_output([oasis, "describe", tmp_path / "a.png", "--sections", "text"])
    assert [line["string"] for line in json.loads(output)["text"]] == ["EXIT"]


def test_keywords_never_invent_text(context):
    keywords = ["exits", "edit", "platform 9", "brains", "danger"]
    assert strings(context, drawn(*SIGN), keywords=keywords, keyword_bias=100) == SIGN_TEXT
    assert strings(context, drawn(), keywords=keywords, keyword_bias=100, text_conf=0) == []


def test_keywords_settle_a_look_alike(context):
    image = drawn(("KO10B", 200, 200, 30)).filter(ImageFilter.GaussianBlur(2.6))
    options = {"keyword_bias": 100, "text_conf": 0}
    assert strings(context, image, keywords=["ko10b"], **options) == ["KO10B"]
    assert strings(context, image, keywords=["k010b"], **options) == ["K010B"]
    assert strings(context, image, keywords=["k010b"], keyword_bias=0) == strings(context, image)


def test_roi_and_fields(context):
    pixels = np.asarray(drawn(*SIGN))
    (line,) = context.text(pixels, roi=[650, 50, 1000, 400])
    assert line["string"] == "Exit"
    assert line["bbox"] == pytest.approx(context.text(pixels)[1]["bbox"], abs=15)
    assert context.text(pixels, fields=[]) == [{"string": text} for text in SIGN_TEXT]


def test_turned_and_squeezed_pictures(context):
    image = drawn(*SIGN)
    left, top, right, bottom = context.text(np.asarray(image))[0]["bbox"]
    stored = np.ascontiguousarray(np.rot90(image))
    lines = context.text(library.picture(stored, orientation=1))
    assert [line["string"] for line in lines] == SIGN_TEXT
    assert lines[0]["bbox"] == pytest.approx([top, 1000 - right, bottom, 1000 - left], abs=1)

    squeezed = library.picture(np.asarray(image.resize((320, 480))), pixel_aspect=2)
    assert [line["string"] for line in context.text(squeezed)] == SIGN_TEXT


def test_the_record_is_the_same_on_every_path_and_thread_count(context, monkeypatch):
    pixels = np.asarray(drawn(*SIGN).resize((320, 240)))
    expected = context.text(pixels)
    for path, threads in (("c", 2), ("avx2", 1), ("avx2", 3)):
        monkeypatch.setenv("OASIS_CPU", path)
        assert library.Context(threads=threads).text(pixels) == expected


def test_the_command_says_what_a_line_is_written_on(oasis, samples, tmp_path):
    image = Image.new("RGB", (760, 512), "gray")
    image.paste(Image.open(samples.person))
    ImageDraw.Draw(image).rectangle((130, 280, 260, 325), "white")
    drawn(("CREW", 145, 283, 34), ("Gate 12", 580, 20, 34), ground=image).save(tmp_path / "a.png")
    output = subprocess.check_output([oasis, "describe", tmp_path / "a.png", "--text-conf", "0.5"])
    record = json.loads(output)
    jsonschema.validate(record, json.loads((library.ROOT / "docs/record.schema.json").read_text()))
    names = {entry["id"]: entry["name"] for entry in record["objects"]}
    written_on = {line["string"]: names.get(line.get("object")) for line in record["text"]}
    assert (written_on["CREW"], written_on["Gate 12"]) == ("person", None)


def test_the_element_reads_video(oasis, tmp_path):
    drawn(*SIGN).save(tmp_path / "sign.jpg", quality=90)
    command = [oasis, "watch", tmp_path / "sign.jpg", "--sections", "text"]
    (frame,) = map(json.loads, subprocess.check_output(command).splitlines())
    assert [line["string"] for line in frame["record"]["text"]] == SIGN_TEXT

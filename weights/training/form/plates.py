"""Made-up number plates on the vehicles of COCO's train and dev photos, with what real ones bring:
bands, seals, bolts, state names, dealers' frames, badges and a camera's clock.

python -m weights.training.form.plates DATA FOLDER [--count N] [--seed N]
"""

import argparse
import functools
import random
import string
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..detector import coco
from ..text.paint import log_uniform

Colour = tuple[int, int, int]
Box = tuple[float, ...]

# In a serial, A is a letter, 9 a digit, * a seal or an emblem, and / the start of a second row.
# Some follow no layout that the engine lists.
EUROPE = (
    *(("D", serial) for serial in ("A*AA 9999", "AA*AA 999", "AAA*A 99", "AA*A 9999", "AA*A 99")),
    *(("F", "AA-999-AA"), ("I", "AA*999AA"), ("E", "9999 AAA"), ("GB", "AA99 AAA")),
    *(("PL", "AA*99999"), ("PL", "AAA*99AA"), ("PL", "AA*9999A"), ("CZ", "9A9*9999")),
    *(("SK", "AA*999AA"), ("HR", "AA*999-AA"), ("NL", "99-AAA-9"), ("B", "9-AAA-999")),
    *(("A", "A*99999 A"), ("N", "AA 99999"), ("S", "AAA 999"), ("RO", "AA 99 AAA")),
    *(("BG", "AA 9999 AA"), ("IRL", "99-A-99999"), ("P", "99*AA*99"), ("D", "AA*/AA 99")),
)
AMERICA = (
    *("9AAA999", "AAA-9999", "AAA*9999", "AAA 999", "999*AAA", "AA9*A9A", "999 AAA", "A99*AAA"),
    *("AA 99999", "AAA9999", "9AA 999", "999 9999", "AAA*A99", "9AA9999", "9A9 9AA", "AAAAAA"),
)
BRAZIL = ("AAA-9999", "AAA-9999", "AAA-9999", "AAA9A99", "AAA/9999")
STATES = ("California", "TEXAS", "NEW YORK", "Missouri", "OHIO", "Virginia", "FLORIDA", "Illinois")
MOTTOES = ("EMPIRE STATE", "Land of Lincoln", "SUNSHINE STATE", "dmv.ca.gov", "1803 2003", "")
TOWNS = ("SP-SAO PAULO", "BA-SALVADOR", "RJ-NITEROI", "PR-CURITIBA", "MG-BELO HORIZONTE")
DEALERS = ("AUTOHAUS NORD", "www.auto24.example", "CITY MOTORS", "Tel. 0555 010 199", "555-0142")
BADGES = (
    *("TDI", "2.0 TDI", "320d", "4X4", "V6", "E350", "COROLLA", "OCTAVIA", "FIESTA", "1.6 16V"),
    *("RAV4", "CX-5", "XC90", "F-150", "GL 450", "TOYOTA", "308", "HYBRID", "A4", "ML350", "FLEX"),
)
SERIAL_FONTS = (
    *("OSP-DIN.ttf", "RG2014B.ttf", "RG2014C.ttf", "RG2014D.ttf", "BebasNeue-Bold.otf"),
    *("RobotoCondensed-Medium.ttf", "routed-gothic-narrow.ttf", "OCRB.otf", "B612-Bold.otf"),
)
OTHER_FONTS = ("LiberationSans-Bold.ttf", "LiberationSerif-BoldItalic.ttf", "RG2014E.ttf")
BLACK, WHITE, BLUE = (20, 20, 20), (235, 235, 230), (20, 50, 160)
FRAME = 22  # plates are drawn in millimetres


@functools.cache
def _ink(text: str, font: str) -> Image.Image:
    canvas = Image.new("L", (90 * len(text) + 40, 160))
    ImageDraw.Draw(canvas).text((20, 20), text, 255, ImageFont.truetype(font, 90))
    return canvas.crop(canvas.getbbox())


def _write(image: Image.Image, text: str, font: str, box: Box, colour: Colour) -> None:
    """In the middle of the box, as high as it, and squeezed if it is too long."""
    if text:
        ink, (left, top, right, bottom) = _ink(text, font), box
        width = max(round(min(ink.width * (bottom - top) / ink.height, right - left)), 1)
        mask = ink.resize((width, round(bottom - top)), Image.Resampling.BILINEAR)
        image.paste(colour, (round((left + right - width) / 2), round(top)), mask)


def _seal(image: Image.Image, box: Box, rng: random.Random) -> None:
    left, top, right, bottom = box
    middles = rng.choice(((0.25, 0.75), (0.5,), (0.5,)))
    radius = (right - left) * rng.uniform(0.25, 0.48)
    for share in middles:
        x, y = (left + right) / 2, top + share * (bottom - top)
        tall = radius * (rng.uniform(1, 1.7) if len(middles) == 1 else 1)
        fill = (rng.randint(60, 230), rng.randint(40, 200), rng.randint(40, 200))
        ImageDraw.Draw(image).ellipse((x - radius, y - tall, x + radius, y + tall), fill, BLACK)
        _write(image, "+", OTHER_FONTS[0], (left, y - radius / 2, right, y + radius / 2), WHITE)


def _serial(image: Image.Image, serial: str, box: Box, colour: Colour, rng: random.Random) -> None:
    font, (left, top, right, bottom) = rng.choice(SERIAL_FONTS), box
    rows = serial.split("/")
    pitch = (bottom - top) / (len(rows) - 0.15)
    for number, row in enumerate(rows):
        shares = [{" ": 0.45, "-": 0.5, "*": 0.8}.get(symbol, 1) for symbol in row]
        step = min((right - left) / sum(shares), 0.62 * pitch)
        x, y = (left + right - step * sum(shares)) / 2, top + number * pitch
        for symbol, share in zip(row, shares, strict=True):
            cell = (x + 0.08 * step, y, x + (share - 0.08) * step, y + 0.85 * pitch)
            if symbol == "*":
                _seal(image, cell, rng)
            elif symbol == "-":
                dash = (cell[0] + 3, y + 0.37 * pitch, cell[2] - 3, y + 0.48 * pitch)
                ImageDraw.Draw(image).rectangle(dash, colour)
            else:
                _write(image, symbol.strip(), font, cell, colour)
            x += share * step


def _blank(width: int, height: int, ground: Colour, rng: random.Random) -> Image.Image:
    plate = Image.new("RGB", (width, height), ground)
    rim = rng.choice((BLACK, BLACK, ground))
    ImageDraw.Draw(plate).rounded_rectangle((2, 2, width - 3, height - 3), 8, None, rim, 3)
    return plate


def _european(country: str, serial: str, rng: random.Random) -> Image.Image:
    width, height = (280, 200) if "/" in serial else (520, 110)
    plate = _blank(width, height, (235, 200, 40) if country in ("NL", "GB") else WHITE, rng)
    band = 44 if rng.random() < 0.85 else 0
    draw = ImageDraw.Draw(plate)
    if band:
        draw.rectangle((3, 3, band, 107), BLUE)
        draw.ellipse((10, 16, 38, 44), None, (200, 190, 70), 2)
        _write(plate, country, OTHER_FONTS[0], (7, 68, band - 3, 94), WHITE)
    end = width - (36 if band and country in ("F", "I") else 0)
    if end < width:
        draw.rectangle((end, 3, width - 3, 107), BLUE)
        _write(plate, str(rng.randint(10, 95)), OTHER_FONTS[0], (end, 70, width - 5, 94), WHITE)
    _serial(plate, serial, (band + 10, 17, end - 12, height - 17), BLACK, rng)
    return plate


def _american(serial: str, rng: random.Random) -> Image.Image:
    plate = _blank(305, 152, rng.choice((WHITE, WHITE, (190, 215, 235), (235, 180, 60))), rng)
    draw, font = ImageDraw.Draw(plate), rng.choice(OTHER_FONTS)
    if rng.random() < 0.4:
        x, tint = rng.randint(0, 220), rng.randint(130, 210)
        draw.ellipse((x, 45, x + rng.randint(50, 130), 135), (tint, 190, tint))
    colour = rng.choice((BLACK, (20, 30, 100), (140, 25, 30)))
    _write(plate, rng.choice(STATES), font, (70, 10, 235, rng.randint(30, 40)), colour)
    _write(plate, rng.choice(MOTTOES), font, (50, 130, 255, 144), colour)
    for left, text in ((10, rng.choice(("JAN", "OCT", "08"))), (255, str(rng.randint(2012, 2027)))):
        draw.rectangle((left, 10, left + 40, 36), (rng.randint(90, 240), 170, rng.randint(0, 200)))
        _write(plate, text, OTHER_FONTS[0], (left + 2, 15, left + 38, 31), BLACK)
    _serial(plate, serial, (12, 50, 293, 122), colour, rng)
    return plate


def _brazilian(serial: str, rng: random.Random) -> Image.Image:
    width, height = (190, 170) if "/" in serial else (400, 130)
    ground, colour = rng.choice((*[((165, 168, 170), BLACK)] * 4, ((170, 35, 35), WHITE)))
    plate = _blank(width, height, ground, rng)
    _write(plate, rng.choice(TOWNS), OTHER_FONTS[0], (30, 14, width - 30, 32), colour)
    _serial(plate, serial, (16, 48, width - 16, height - 14), colour, rng)
    return plate


def _framed(plate: Image.Image, rng: random.Random) -> Image.Image:
    for x in (0.2, 0.8) if rng.random() < 0.6 else ():
        bolt = (x * plate.width, plate.height * rng.choice((0.12, 0.12, 0.5)))
        ImageDraw.Draw(plate).circle(bolt, 5, (110, 110, 110), BLACK)
    if rng.random() < 0.4:
        return plate
    frame = Image.new("RGB", (plate.width + 12, plate.height + 6 + FRAME), BLACK)
    frame.paste(plate, (6, 6))
    box = (20, plate.height + 9, plate.width - 8, frame.height - 3)
    _write(frame, rng.choice(DEALERS), rng.choice(OTHER_FONTS), box, WHITE)
    return frame


def _plate(rng: random.Random) -> tuple[Image.Image, str]:
    region = rng.randrange(3)
    country, layout = rng.choice(EUROPE)
    layout = (layout, rng.choice(AMERICA), rng.choice(BRAZIL))[region]
    letters = string.ascii_uppercase
    if region == 1 and rng.random() < 0.8:  # most states leave these out
        letters = "".join(letter for letter in letters if letter not in "IOQ")
    serial = "".join(rng.choice({"A": letters, "9": string.digits}.get(s, s)) for s in layout)
    draw = (functools.partial(_european, country), _american, _brazilian)[region]
    return _framed(draw(serial, rng), rng), "".join(filter(str.isalnum, serial))


def _vehicles(data: Path) -> list[tuple[Path, Box]]:
    return [
        (photo.path, truth.box)
        for split in ("train", "dev")
        for photo in coco.read_photos(data / "coco" / split)
        for truth in photo.truths
        if truth.name in ("car", "truck", "bus") and truth.box[2] - truth.box[0] > 0.2
    ]


def _photo(path: Path, box: Box, plate: Image.Image, rng: random.Random) -> Image.Image:
    whole = Image.open(path).convert("RGB")
    left, top, right, bottom = np.array(box) * (whole.size * 2)
    scene = whole.resize((640, 480), Image.Resampling.BICUBIC, (left, top, right, bottom))
    letters = log_uniform(rng, 12, 42)
    for _ in range(rng.choice((0, 1, 2, 3))):
        x, y = rng.uniform(0, 480), rng.uniform(60, 190)
        place = (x, y, x + 160, y + max(letters * rng.uniform(0.35, 1), 6))
        _write(scene, rng.choice(BADGES), rng.choice(OTHER_FONTS), place, WHITE)
    if rng.random() < 0.15:
        _write(scene, "2027-03-14 09:26:53  CAM 0412", OTHER_FONTS[0], (8, 8, 630, 28), WHITE)

    # Drawn at twice the size, so that the warp does not alias.
    size = np.array(plate.size) * letters / 72 * (rng.uniform(0.7, 1), 1)
    small = np.asarray(plate.resize(tuple((2 * size).astype(int)), Image.Resampling.LANCZOS))
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    lean = np.array([(1, rng.gauss(0, 0.07)), (rng.gauss(0, 0.08), 1)])
    corners = (square - 0.5) * size @ lean + (rng.uniform(200, 440), rng.uniform(280, 390))
    corners += [(0, rng.gauss(0, 0.03) * size[1]) for _ in square]
    warp = cv2.getPerspectiveTransform(
        (square * small.shape[1::-1]).astype(np.float32), (2 * corners).astype(np.float32)
    )
    shade = np.linspace(rng.uniform(0.45, 1), 1, len(small))[:, None, None] * rng.uniform(0.5, 1)
    pixels = cv2.resize(np.asarray(scene), (1280, 960))
    lit = (small * shade + rng.uniform(0, 20)).astype(np.uint8)
    cv2.warpPerspective(lit, warp, (1280, 960), pixels, borderMode=cv2.BORDER_TRANSPARENT)
    pixels = cv2.resize(pixels, scene.size, interpolation=cv2.INTER_AREA)
    pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.3, 0.6 + letters / 30))
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(1, 6), (480, 640, 1))
    return Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))


def generate(data: Path, folder: Path, count: int, seed: int = 0) -> Iterator[tuple[Path, str]]:
    """Each photo, and the letters and digits of its plate."""
    vehicles, rng = _vehicles(data), random.Random(seed)
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        plate, serial = _plate(rng)
        path = folder / f"{index:04}-{serial}.jpg"
        _photo(*rng.choice(vehicles), plate, rng).save(path, quality=rng.randint(45, 90))
        yield path, serial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for path, _ in generate(arguments.data, arguments.folder, arguments.count, arguments.seed):
        print(path)


if __name__ == "__main__":
    main()

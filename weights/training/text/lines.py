"""The reader's training samples: synthetic lines, real crops and pictures without text."""

import random
import re

import cv2
import numpy as np

from .fonts import CAP_HEIGHT, Face, Fonts
from .paint import Painter, log_uniform, resized
from .phrases import Phrases, upper
from .strips import HEIGHT, STRIDE, normalised

_DRAWN_HEIGHT = 34  # lines are drawn larger than they are read, as they are in most photos
_MAX_WIDTH = 320
_PLATE = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z\d -]{6,}")


def _side_by_side(inks: list[np.ndarray], gap: int, drop: float) -> np.ndarray:
    """`drop` is where the shorter pieces sit: 0 at the top, 1 at the bottom."""
    height = max(map(len, inks))
    canvas = np.zeros((height, sum(ink.shape[1] + gap for ink in inks) - gap), np.uint8)
    x = 0
    for ink in inks:
        place(canvas, ink, x, round((height - len(ink)) * drop))
        x += ink.shape[1] + gap
    return canvas


def _emblem(rng: random.Random) -> np.ndarray:
    """A seal, a crest or a little picture, such as parts the groups of a number plate."""
    width, height = rng.randint(7, 22), rng.randint(9, CAP_HEIGHT)
    ink = np.zeros((height, width), np.uint8)
    if rng.random() < 0.3:
        radius = min(width // 2, height // 4)
        for y in (height // 4, 3 * height // 4):
            cv2.circle(ink, (width // 2, y), radius, rng.randint(50, 200), -1)
    else:
        for _ in range(rng.randint(1, 4)):
            corners = [(rng.randrange(width), rng.randrange(height)) for _ in range(6)]
            cv2.fillPoly(ink, [cv2.convexHull(np.array(corners, np.int32))], rng.randint(50, 255))
    return ink


def set_line(rng: random.Random, face: Face, text: str) -> tuple[np.ndarray, str]:
    """The ink of `text` with random spacing and weight, and the text as it then reads."""
    if face.capitals_only and face.has(upper(text)):
        text = upper(text)
    tracking = rng.uniform(3, 14) if rng.random() < 0.1 else rng.uniform(-1.8, 2.2)
    ink = face.typeset(text, tracking, rng.triangular(7, 22, 11))
    if text.isupper() and len(text) > 2 and text[:2].isalpha() and rng.random() < 0.08:
        initial, rest = face.typeset(text[0]), face.typeset(text[1:], tracking)
        rest = resized(rest, rest.shape[1] * 0.8, rest.shape[0] * rng.uniform(0.68, 0.85))
        ink = _side_by_side([initial, rest], 2, 1)
    elif re.fullmatch(r"(?=.*\d)[A-Z\d]+ [A-Z\d]+", text) and rng.random() < 0.4:
        first, second = (face.typeset(group, tracking) for group in text.split())
        ink = _side_by_side([first, _emblem(rng), second], rng.randint(2, 6), 0.5)
    if rng.random() < 0.2 and tracking > -0.8:
        grow = rng.choice(((2, 2), (2, 2), (1, 3), (2, 3), (3, 3), (2, 4)))
        ink = cv2.dilate(np.pad(ink, 1), np.ones(grow, np.uint8))
    return ink, text


def place(canvas: np.ndarray, ink: np.ndarray, x: int, y: int) -> None:
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    cell = canvas[max(y, 0) :, max(x, 0) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(cell, ink[: cell.shape[0], : cell.shape[1]], out=cell)


class Lines:
    def __init__(
        self, painter: Painter, fonts: Fonts, phrases: Phrases, real: list[tuple[np.ndarray, str]]
    ) -> None:
        self.rng = painter.rng
        self.painter = painter
        self.fonts = fonts
        self.phrases = phrases
        self.real = real

    def _surround(self, ink: np.ndarray, pad: int) -> np.ndarray:
        """Pads `ink` and puts in the padding what a cut catches: other lines, rules, borders."""
        rng = self.rng
        height, width = ink.shape
        canvas = cv2.copyMakeBorder(ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
        for side in (-1, 1):
            if rng.random() < 0.2:
                y = pad + side * (height + rng.randint(1, 9))
                place(canvas, ink[:, ::-1], pad + rng.randint(-40, 40), y)
        if rng.random() < 0.14:
            left, top, right, bottom = (rng.randint(3, 16) for _ in range(4))
            corners = (pad - left, pad - top), (pad + width + right, pad + height + bottom)
            cv2.rectangle(canvas, *corners, rng.randint(120, 255), rng.randint(1, 4))
        if rng.random() < 0.03:
            ends = [(rng.randrange(width + 2 * pad), y) for y in (0, height + 2 * pad)]
            cv2.line(canvas, ends[0], ends[1], rng.randint(100, 255), 1)
        return canvas

    def _mount(self, ink: np.ndarray, pad: int) -> np.ndarray:
        """As _surround(), for a number plate: its rim, a country's band, bolts and small print."""
        rng = self.rng
        height, width = ink.shape
        canvas = cv2.copyMakeBorder(ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
        has_print = rng.random() < 0.5
        top, bottom = (rng.randint(9, 19) if has_print else rng.randint(2, 6) for _ in "tb")
        left, right = pad - rng.randint(2, 10), pad + width + rng.randint(2, 10)
        corners = (left, pad - top), (right, pad + height + bottom)
        if has_print:
            small = resized(ink[:, ::-1], width * rng.uniform(0.4, 0.9), rng.randint(6, 10))
            for y in (pad - len(small) - rng.randint(1, 3), pad + height + rng.randint(1, 3)):
                place(canvas, small, pad + (width - small.shape[1]) // 2, y)
        elif rng.random() < 0.6:
            band = (left - rng.randint(8, 16), pad + height + bottom)
            cv2.rectangle(canvas, corners[0], band, rng.randint(130, 255), -1)
        cv2.rectangle(canvas, *corners, rng.randint(100, 255), rng.randint(1, 3))
        for _ in range(rng.choice((0, 0, 2))):
            bolt = (pad + rng.randrange(width), pad + rng.choice((-2, height // 2, height + 2)))
            cv2.circle(canvas, bolt, 2, rng.randint(0, 255), -1)
        return canvas

    def _cut(
        self, image: np.ndarray, box: tuple[float, ...], stretch: float, sign: tuple[int, ...]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Cuts `box` out with the errors that the finder makes, and says what of it is on `sign`.

        Both are left, top, right and bottom.
        """
        rng = self.rng
        left, top, right, bottom = box
        size = bottom - top
        width = round((right - left) / size * stretch * _DRAWN_HEIGHT)
        width = min(max(width, 12), _MAX_WIDTH * _DRAWN_HEIGHT // HEIGHT)
        slack = size * (0.09 if rng.random() < 0.2 else 0.03)
        lean = size * (rng.gauss(0, 0.13) if rng.random() < 0.4 else 0)
        corners = [(left + lean, top), (right + lean, top)]
        corners += [(right - lean, bottom), (left - lean, bottom)]
        source = np.array([(x, y + rng.gauss(0, slack)) for x, y in corners], np.float32)
        target = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width, _DRAWN_HEIGHT)
        matrix = cv2.getPerspectiveTransform(source, target.astype(np.float32))
        cut = cv2.warpPerspective(
            image, matrix, (width, _DRAWN_HEIGHT), borderMode=cv2.BORDER_REPLICATE
        )
        outline = np.array(sign, np.float32)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(1, 4, 2)
        outline = cv2.perspectiveTransform(outline, matrix).round().astype(np.int32)
        on_sign = cv2.fillConvexPoly(np.zeros_like(cut), outline, 255)
        if rng.random() < 0.2:
            grid = np.indices(cut.shape, np.float32)
            rows, columns = np.asarray(grid[0]), np.asarray(grid[1])
            if rng.random() < 0.5:
                rows += rng.uniform(-7, 7) * ((columns * (2 / width) - 1) ** 2 - 0.45)
            else:
                rows += self.painter.clouds(_DRAWN_HEIGHT, width, 12) * rng.uniform(0.4, 1.4)
                columns += self.painter.clouds(_DRAWN_HEIGHT, width, 12) * rng.uniform(0.4, 1.4)
            cut, on_sign = (
                cv2.remap(layer, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
                for layer in (cut, on_sign)
            )
        return cut, on_sign

    def _end_sign(self, image: np.ndarray, on_sign: np.ndarray) -> np.ndarray:
        """Puts something else where the sign has ended."""
        beyond = self.painter.photo(len(image), image.shape[1], log_uniform(self.rng, 0.5, 1.5))
        return np.where(on_sign, image, beyond)

    def synthetic(self) -> tuple[np.ndarray, str]:
        rng, painter = self.rng, self.painter
        text = self.phrases.line(rng)
        ink, text = set_line(rng, self.fonts.pick(rng, text), text)
        size, pad = max(len(ink), 0.7 * CAP_HEIGHT), 20
        loose = 0.36 if rng.random() < 0.2 else 0.2
        ends = 0.9 if rng.random() < 0.2 else 0.5
        box = (
            pad - size * rng.uniform(0.03, ends),
            pad - size * rng.uniform(0.02, loose),
            pad + ink.shape[1] + size * rng.uniform(0.03, ends),
            pad + size * (1 + rng.uniform(0.02, loose)),
        )
        stretch = log_uniform(rng, 0.42, 1.6) if rng.random() < 0.5 else rng.uniform(0.8, 1.1)
        stretch = max(stretch, 7.5 * len(text) * (box[3] - box[1]) / HEIGHT / (box[2] - box[0]))
        left, top, right, bottom = (round(log_uniform(rng, 1, 14)) for _ in range(4))
        sign = (pad - left, pad - top, pad + ink.shape[1] + right, pad + len(ink) + bottom)
        surround = self._mount if _PLATE.fullmatch(text) and rng.random() < 0.7 else self._surround
        ink, on_sign = self._cut(surround(ink, pad), box, stretch, sign)
        height, width = ink.shape

        paper, tone = painter.tones()
        image = painter.surface(height, width, paper, tone - paper)
        painter.write(image, ink, paper, tone, 0.75 * height)
        if rng.random() < 0.35:
            image = self._end_sign(image, on_sign)
        image = painter.light(image, height)
        if rng.random() < 0.35:
            rows = rng.uniform(10 if text.isascii() else 15, 24) / min(stretch, 1) ** 0.5
            image = resized(image, width * rows / height, rows)
        blur = len(image) / height * (1.7 if text.isascii() else 1.2) * min(stretch, 1)
        return painter.photograph(image, blur, 0.11 * abs(tone - paper)), text

    def augmented(self) -> tuple[np.ndarray, str]:
        rng, painter = self.rng, self.painter
        crop, text = rng.choice(self.real)
        height, width = crop.shape
        margins = [height * rng.uniform(-0.03, 0.4) for _ in range(2)]
        margins += [height * rng.uniform(-0.07, 0.14) for _ in range(2)]
        box = (-margins[0], -margins[2], width + margins[1], height + margins[3])
        stretch = max(log_uniform(rng, 0.7, 1.3), 8 * len(text) * height / HEIGHT / width)
        image, on_sign = self._cut(crop, box, stretch, (0, 0, width, height))
        image, spread = image.astype(np.float32), float(image.std())
        if rng.random() < 0.5:
            image = self._end_sign(image, on_sign)
        if rng.random() < 0.4:
            image += painter.surface(len(image), image.shape[1], 0, 2 * spread)
        if rng.random() < 0.2:
            image = rng.choice((cv2.erode, cv2.dilate))(image, np.ones((2, 2), np.uint8))
        return painter.photograph(painter.light(image, _DRAWN_HEIGHT), 1, 0.2 * spread), text

    def empty(self) -> tuple[np.ndarray, str]:
        rng, painter = self.rng, self.painter
        width = rng.randint(24, 130)
        if rng.random() < 0.55:
            image = painter.pattern(_DRAWN_HEIGHT, width)
        else:
            pieces = [painter.photo(_DRAWN_HEIGHT, width, log_uniform(rng, 0.3, 2)) for _ in "ab"]
            image = max(pieces, key=lambda piece: float(piece.std()))
        return painter.photograph(image, 1.2, 8), ""

    def sample(self) -> tuple[np.ndarray, str]:
        """A strip as the reader takes it, and its text."""
        kind = self.rng.random()
        if kind < 0.07:
            image, text = self.empty()
        elif kind < 0.15 and self.real:
            image, text = self.augmented()
        else:
            image, text = self.synthetic()
        frames = max(round(image.shape[1] * HEIGHT / len(image) / STRIDE), 2)
        return normalised(resized(image, frames * STRIDE, HEIGHT)), text

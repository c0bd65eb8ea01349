"""The finder's training samples: tiles of synthetic scenes and of street photos, with targets."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from .corpus import Word
from .finder import CELL, LARGEST, SMALLEST, UNIT_HEIGHT
from .fonts import CAP_HEIGHT, Fonts
from .lines import place, set_line
from .paint import Painter, log_uniform, resized
from .phrases import Phrases

ROWS, COLUMNS = 160, 256
_Y, _X = (np.indices((ROWS // CELL, COLUMNS // CELL), np.float32) + 0.5) * CELL

Box = tuple[float, float, float, float]  # left, top, width, height


@dataclass
class Sheet:
    """Maps the tile's points to a flat sheet of text, through perspective and then a bend."""

    matrix: np.ndarray
    bend: float = 0.0
    middle: float = 0.0

    def __call__(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        u, v, w = (a * x + (b * y + c) for a, b, c in self.matrix.tolist())
        w = np.maximum(w, 0.05)
        u, v = u / w, v / w
        if not self.bend:
            return u, v
        radius = 1 / self.bend
        across, up = u - self.middle, (radius - v) * math.copysign(1, radius)
        distance = np.hypot(across, up) * math.copysign(1, radius)
        return self.middle + np.arctan2(across, up) * abs(radius), radius - distance


def _zeros(*channels: int) -> np.ndarray:
    return np.zeros((*_X.shape, *channels), np.float32)


@dataclass
class Tile:
    image: np.ndarray
    targets: np.ndarray = field(default_factory=lambda: _zeros(4))  # as finder.cells() has them
    unsure: np.ndarray = field(default_factory=_zeros)  # 1 where the score is not judged
    measured: np.ndarray = field(default_factory=_zeros)  # 1 where the geometry is judged
    emphasis: np.ndarray = field(default_factory=_zeros)  # added weight, for short lines

    def mark(self, sheet: Sheet, boxes: list[Box], doubt: float = 0.0) -> None:
        """Sets the targets of the lines in `boxes`, whose ends may be `doubt` heights off."""
        u, v = sheet(_X, _Y)
        v_x, v_y = sheet(_X + 1, _Y)[1] - v, sheet(_X, _Y + 1)[1] - v
        scale = 1 / (np.hypot(v_x, v_y) + 1e-6)
        for left, top, width, height in boxes:
            pixels = height * scale
            off = np.abs(v - (top + height / 2)) * scale
            beyond = (np.abs(u - (left + width / 2)) - width / 2) * scale
            reach = np.maximum(0.22 * pixels, 2.2)
            sized = (pixels >= SMALLEST) & (pixels <= LARGEST) & (v_y * scale > 0.6)
            core = (off <= reach) & (beyond < 1) & sized
            if doubt:
                near = (off <= 0.5 * pixels) & (beyond < doubt * pixels)
            else:
                near = (off <= reach + 0.1 * pixels) & (beyond < 2)
            self.unsure[near & (pixels < 1.6 * LARGEST)] = 1
            self.targets[core, 0] = 1
            self.emphasis[core] = min(max(3 * height / width - 1, 0), 3)
            if not doubt:
                at = near & (pixels > 0.8 * SMALLEST) & (pixels < 1.4 * LARGEST)
                at &= v_y * scale > 0.5
                self.measured[at] = 1
                self.targets[at, 1] = (top + height / 2 - v[at]) / v_y[at] / CELL
                self.targets[at, 2] = np.log(pixels[at] / UNIT_HEIGHT)
                self.targets[at, 3] = np.arctan2(-v_x[at], v_y[at])

    def ignore(self, polygon: np.ndarray) -> None:
        corners = np.round(polygon / CELL - 0.5).astype(np.int32)
        cv2.fillPoly(self.unsure, [corners], 1)
        cv2.polylines(self.unsure, [corners], True, 1, 2)


class Scenes:
    def __init__(
        self,
        painter: Painter,
        fonts: Fonts,
        phrases: Phrases,
        crops: list[np.ndarray],
        streets: list[tuple[np.ndarray, list[Word]]],
    ) -> None:
        self.rng = painter.rng
        self.painter = painter
        self.fonts = fonts
        self.phrases = phrases
        self.crops = crops
        self.streets = streets

    def _block(self) -> tuple[np.ndarray, list[Box]]:
        """The ink of a sign or a paragraph, with its margin, and the box of each line."""
        rng = self.rng
        count = rng.choices((1, 2, 3, 5), (0.55, 0.22, 0.15, 0.08))[0]
        varied, centred = rng.random() < 0.5, rng.random() < 0.6
        face = self.fonts.pick(rng, "")
        inks: list[np.ndarray] = []
        for _ in range(count):
            text = self.phrases.line(rng, rng.choice((0, 0, 2)) if count < 5 else 3)
            if rng.random() < (0.35 if count == 1 else 0.06):
                text = text[: rng.randint(1, 3)].strip()
            if varied or not face.has(text):
                face = self.fonts.pick(rng, text)
            ink = set_line(rng, face, text)[0]
            if varied and inks:
                zoom = log_uniform(rng, 0.4, 1.5)
                ink = resized(ink, ink.shape[1] * zoom, len(ink) * zoom)
            inks.append(ink)
        widest = max(ink.shape[1] for ink in inks)
        left, y = (round(log_uniform(rng, 2, 36)) for _ in range(2))
        top, leading, boxes = y, round(log_uniform(rng, 2, 22)), []
        for ink in inks:
            x = left + (widest - ink.shape[1]) // 2 * centred
            boxes.append((x, y, ink.shape[1], len(ink)))
            y += len(ink) + leading
        canvas = np.zeros((y - leading + top, widest + 2 * left), np.uint8)
        for ink, box in zip(inks, boxes, strict=True):
            place(canvas, ink, box[0], box[1])
        if min(left, top) > 6 and rng.random() < 0.3:
            frame = (2, 2, canvas.shape[1] - 4, len(canvas) - 4)
            cv2.rectangle(canvas, frame, 255, rng.randint(1, 4))
        return canvas, list(boxes)

    def _sheet(self, height: int, width: int, zoom: float, flat: bool) -> Sheet:
        """A random place in the tile for a sheet of the given size."""
        rng = self.rng
        angle = rng.uniform(-0.8, 0.8) if rng.random() < 0.16 else rng.gauss(0, 0.05)
        stretch = log_uniform(rng, 0.42, 1.4) if rng.random() < 0.6 and not flat else 1
        shear = rng.gauss(0, 0.2) if rng.random() < 0.25 else 0
        cos, sin = math.cos(angle) / zoom, math.sin(angle) / zoom
        x, y = rng.uniform(0.1, 0.9) * COLUMNS, rng.uniform(0.05, 0.95) * ROWS
        matrix = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        matrix = matrix @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
        depth = rng.uniform(-0.5, 0.5) / width if rng.random() < 0.3 else 0
        matrix = np.array([[1 / stretch, shear, 0], [0, 1, 0], [depth, 0, 1]]) @ matrix
        matrix = np.array([[1, 0, width / 2], [0, 1, height / 2], [0, 0, 1]]) @ matrix
        curved = not flat and rng.random() < 0.12 and width > 1.8 * height
        return Sheet(matrix, rng.uniform(-1.6, 1.6) / width if curved else 0, width / 2)

    def _add(self, tile: Tile, taken: np.ndarray) -> None:
        """Adds a block of text, a blank panel or a real word, if it finds a free place."""
        rng, painter = self.rng, self.painter
        kind = rng.random()
        real = kind < 0.2 and bool(self.crops)
        size = rng.triangular(6, 38, 10) if rng.random() < 0.94 else log_uniform(rng, 38, 130)
        if real:
            content = rng.choice(self.crops)
            boxes: list[Box] = [(3, 0.08 * len(content), content.shape[1] - 6, 0.84 * len(content))]
            zoom = max(size, 10) / len(content)
        else:
            content, boxes = self._block()
            zoom = size / CAP_HEIGHT
        if zoom < 0.7:  # shrink first, since the warp does not filter
            height, width = content.shape
            content = resized(content, width * zoom * 1.3, height * zoom * 1.3)
            across, down = content.shape[1] / width, len(content) / height
            boxes = [(x * across, y * down, w * across, h * down) for x, y, w, h in boxes]
            zoom /= down
        height, width = content.shape
        for _ in range(4):
            sheet = self._sheet(height, width, zoom, real)
            u, v = sheet(_X, _Y)
            slack = CELL / zoom
            area = (np.abs(u - width / 2) < width / 2 + slack) & (
                np.abs(v - height / 2) < height / 2 + slack
            )
            if area.any() and not (area & taken).any():
                break
        else:
            return
        taken |= area
        x, y, columns, rows = (CELL * n for n in cv2.boundingRect(area.view(np.uint8)))
        image = tile.image[y : y + rows, x : x + columns]
        u, v = sheet(
            np.arange(x, x + columns, dtype=np.float32) + 0.5,
            np.arange(y, y + rows, dtype=np.float32)[:, None] + 0.5,
        )
        warped, panel = (
            cv2.remap(layer, u - 0.5, v - 0.5, cv2.INTER_LINEAR)
            for layer in (content, np.full_like(content, 255))
        )
        cover = panel * np.float32(1 / 255)
        if real:
            image += warped - image * cover
            tile.mark(sheet, boxes, doubt=0.12)
            return
        paper, tone = painter.tones()
        mean, deviation = (value.item() for value in cv2.meanStdDev(image))
        if deviation < 45 and rng.random() < 0.6:  # straight on the background
            contrast = max(abs(tone - paper) / 2, 2.6 * deviation, 25)
            paper, tone = mean, min(max(mean + math.copysign(contrast, 128 - mean), 0), 255)
        else:
            image += (painter.surface(rows, columns, paper, tone - paper) - image) * cover
        if kind < 0.93:
            painter.write(image, warped, paper, tone, size)
            tile.mark(sheet, boxes)

    def synthetic(self) -> Tile:
        rng, painter = self.rng, self.painter
        kind = rng.random()
        if kind < 0.18:
            tile = Tile(painter.pattern(ROWS, COLUMNS))
        elif kind < 0.28:
            tile = Tile(painter.surface(ROWS, COLUMNS, rng.uniform(20, 240), 100))
        else:
            tile = Tile(painter.photo(ROWS, COLUMNS, log_uniform(rng, 0.4, 1.8)))
        taken = np.zeros(_X.shape, bool)
        for _ in range(rng.choice((0, 2, 3, 4, 5, 6))):
            self._add(tile, taken)
        image = painter.light(tile.image, 40)
        if rng.random() < 0.2:
            image = image * rng.uniform(0.3, 0.8) + rng.uniform(0, 50)
        tile.image = painter.photograph(image, 1.1, 9)
        return tile

    def street(self) -> Tile:
        rng = self.rng
        photo, words = rng.choice(self.streets)
        zoom = log_uniform(rng, 0.4, 1.3)
        rows, columns = round(ROWS / zoom), round(COLUMNS / zoom)
        legible = [word for word in words if word.text != "###"]
        x, y = rng.uniform(0, photo.shape[1]), rng.uniform(0, len(photo))
        if legible and rng.random() < 0.7:
            x, y = rng.choice(legible).polygon.mean(0)
        left = int(np.clip(x - columns * rng.random(), 0, photo.shape[1] - columns))
        top = int(np.clip(y - rows * rng.random(), 0, len(photo) - rows))
        image = resized(photo[top : top + rows, left : left + columns], COLUMNS, ROWS)
        tile = Tile(255 - image if rng.random() < 0.25 else image)
        for word in words:
            polygon = ((word.polygon - (left, top)) * zoom).astype(np.float32)
            if (polygon.max(0) < 0).any() or (polygon.min(0) > (COLUMNS, ROWS)).any():
                continue
            width, height = (float(np.linalg.norm(polygon[n] - polygon[0])) for n in (1, 3))
            if word.text == "###" or width < height or height < 9:
                tile.ignore(polygon)
                continue
            flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
            sheet = Sheet(cv2.getPerspectiveTransform(polygon, flat))
            tile.mark(sheet, [(1, 0.08 * height, width - 2, 0.84 * height)], doubt=0.7)
        return tile

    def sample(self) -> Tile:
        return self.street() if self.streets and self.rng.random() < 0.14 else self.synthetic()

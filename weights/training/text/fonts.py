"""The installed fonts of packages.txt, and lines of text set in them."""

import functools
import json
import random
import string
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from .alphabet import ALPHABET

CAP_HEIGHT = 28
CANVAS_HEIGHT = 72
BASELINE = 50

# Kept from training for the accent test. No other package holds a copy of these designs.
DEV_PACKAGES = {"fonts-cantarell", "fonts-crosextra-caladea", "fonts-sora"}
TEST_PACKAGES = {
    "fonts-clear-sans",
    "fonts-jetbrains-mono",
    "fonts-manrope",
    "fonts-sil-charis",
    "fonts-vollkorn",
}
# Relatives of the designs that most signs use, and a large set of display faces.
_PACKAGE_WEIGHTS = {
    "fonts-texgyre": 4.0,
    "fonts-urw-base35": 3.0,
    "fonts-liberation": 3.0,
    "fonts-roadgeek": 2.0,
    "fonts-open-sans": 2.0,
    "fonts-roboto-unhinted": 2.0,
    "fonts-bebas-neue": 2.0,
    "fonts-league-spartan": 2.0,
    "fonts-aenigma": 1.2,
}
_REFERENCES = ("DejaVuSans-Bold.ttf", "DejaVuSerif.ttf", "LiberationSans-Italic.ttf")


@dataclass
class Glyph:
    ink: np.ndarray
    left: int
    top: int
    advance: float


@dataclass
class Face:
    path: str
    package: str
    characters: str
    capitals_only: bool = False
    _glyphs: dict[str, Glyph] = field(default_factory=dict, repr=False)

    @functools.cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        font = ImageFont.truetype(self.path, 100, layout_engine=ImageFont.Layout.BASIC)
        cap_height = max(-font.getbbox("H", anchor="ls")[1], 30)
        return ImageFont.truetype(
            self.path, 100 * CAP_HEIGHT / cap_height, layout_engine=ImageFont.Layout.BASIC
        )

    def glyph(self, character: str) -> Glyph:
        if character not in self._glyphs:
            left, top, right, bottom = map(int, self._font.getbbox(character, anchor="ls"))
            top, bottom = max(top, 4 - BASELINE), min(bottom, CANVAS_HEIGHT - BASELINE - 4)
            image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
            ImageDraw.Draw(image).text((-left, -top), character, 255, self._font, anchor="ls")
            advance = self._font.getlength(character)
            self._glyphs[character] = Glyph(np.asarray(image), left, top, advance)
        return self._glyphs[character]

    def has(self, text: str) -> bool:
        return all(character in self.characters for character in text)

    def typeset(self, text: str, tracking: float = 0.0, space: float = 12.0) -> np.ndarray:
        """Ink coverage of `text`, cut to its bounding box. Lengths are in CAP_HEIGHT's pixels."""
        placed, pen = [], 0.0
        for character in text:
            if character == " ":
                pen += space + 2 * max(tracking, 0)
                continue
            glyph = self.glyph(character)
            placed.append((round(pen) + glyph.left, glyph))
            pen += glyph.advance + tracking
        start = min(x for x, _ in placed)
        end = max(x + glyph.ink.shape[1] for x, glyph in placed)
        canvas = np.zeros((CANVAS_HEIGHT, end - start), np.uint8)
        for x, glyph in placed:
            cell = canvas[BASELINE + glyph.top :, x - start :]
            cell = cell[: glyph.ink.shape[0], : glyph.ink.shape[1]]
            np.maximum(cell, glyph.ink[: len(cell)], out=cell)
        x, y, width, height = cv2.boundingRect(canvas)
        return canvas[y : y + height, x : x + width] if width else canvas


def _shapes(face: Face, characters: str) -> np.ndarray:
    """One unit vector a character, whose dot products say how alike the glyphs look."""
    rows = []
    for character in characters:
        small = cv2.resize(face.typeset(character), (12, 12), interpolation=cv2.INTER_AREA)
        shape = cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0).ravel()
        shape -= shape.mean()
        rows.append(shape / (np.linalg.norm(shape) + 1e-6))
    return np.stack(rows)


def _likeness(face: Face, shown: str, references: list[Face], meant: str) -> float:
    """The share of `shown` whose nearest reference glyphs include the one of `meant`."""
    shapes = _shapes(face, shown)
    match = np.max([shapes @ _shapes(other, meant).T for other in references], axis=0)
    return float(((match > match.diagonal()[:, None]).sum(1) < 2).mean())


def _inspect(path: str, package: str, references: list[Face]) -> Face | None:
    """None for symbol fonts and for faces too ornate to read."""
    mapped = TTFont(path, lazy=True).getBestCmap() or {}
    face = Face(path, package, "".join(c for c in ALPHABET if ord(c) in mapped))
    upper, lower = string.ascii_uppercase, string.ascii_lowercase
    if not face.has(upper + lower):
        return None
    as_upper = _likeness(face, lower, references, upper)
    as_lower = _likeness(face, lower, references, lower)
    if _likeness(face, upper, references, upper) < 0.4 or max(as_lower, as_upper) < 0.45:
        return None
    face.capitals_only = as_upper > as_lower

    def drawn(character: str) -> bool:
        """Some fonts map a character to nothing, or an accented letter to the plain one."""
        ink = face.glyph(character).ink
        twins = "" if character.isascii() else upper + lower
        return bool(ink.any()) and not any(np.array_equal(ink, face.glyph(c).ink) for c in twins)

    face.characters = " " + "".join(filter(drawn, face.characters.strip()))
    return face


def _survey() -> list[Face]:
    files = {}
    for package in (Path(__file__).parent / "packages.txt").read_text().split():
        listing = subprocess.run(["dpkg", "-L", package], capture_output=True, check=True)
        for path in map(Path, sorted(listing.stdout.decode().splitlines())):
            if path.suffix.lower() in (".ttf", ".otf") and path.is_file():
                files[path.stem] = (str(path), package)
    references = [Face(*files[Path(name).stem], ALPHABET) for name in _REFERENCES]
    faces = [_inspect(path, package, references) for path, package in files.values()]
    return [face for face in faces if face]


def installed_faces(cache: Path) -> list[Face]:
    """Every legible face of packages.txt. The survey is slow, so `cache` keeps its result."""
    index = cache / "fonts.json"
    if not index.exists():
        rows = [[f.path, f.package, f.characters, f.capitals_only] for f in _survey()]
        cache.mkdir(parents=True, exist_ok=True)
        index.write_text(json.dumps(rows))
    return [Face(*row) for row in json.loads(index.read_text())]


class Fonts:
    """Draws faces so that a package with many of them does not crowd out the others."""

    def __init__(self, faces: list[Face]) -> None:
        self.faces = faces
        packages = [face.package for face in faces]
        weights = []
        for face in faces:
            name = Path(face.path).stem.lower()
            weight = _PACKAGE_WEIGHTS.get(face.package, 1.0) / packages.count(face.package) ** 0.55
            weight *= 1.6 if any(word in name for word in ("bold", "black", "heavy")) else 1.0
            weight *= 0.4 if any(word in name for word in ("ital", "obli", "thin", "hair")) else 1.0
            weights.append(weight)
        self._cumulative = np.cumsum(weights).tolist()

    def pick(self, rng: random.Random, text: str) -> Face:
        while True:
            face = rng.choices(self.faces, cum_weights=self._cumulative)[0]
            if face.has(text):
                return face


def training_fonts(cache: Path) -> Fonts:
    held_out = DEV_PACKAGES | TEST_PACKAGES
    return Fonts([face for face in installed_faces(cache) if face.package not in held_out])

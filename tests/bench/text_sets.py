"""The pictures that text is measured on, each with the way to judge a reading of it."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from weights.training.text import corpus
from weights.training.text.alphabet import folded
from weights.training.text.fonts import DEV_PACKAGES, TEST_PACKAGES, Fonts, installed_faces
from weights.training.text.phrases import DICTIONARIES, Phrases, upper

Box = tuple[float, float, float, float]  # left, top, right and bottom, in pixels
Reading = list[tuple[str, Box]]


@dataclass
class Case:
    picture: np.ndarray  # BGR
    truth: str
    judge: Callable[[Reading], tuple[int, int]]  # how many things are right, and of how many


def colour(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path)))


def _scaled(image: np.ndarray, width: float, height: float) -> np.ndarray:
    method = cv2.INTER_AREA if height < len(image) else cv2.INTER_CUBIC
    return cv2.resize(image, (max(round(width), 1), max(round(height), 1)), interpolation=method)


def _placed(crop: np.ndarray, photo: Path) -> tuple[np.ndarray, Box]:
    zoom = min(48 / len(crop), 600 / crop.shape[1])
    crop = _scaled(crop, crop.shape[1] * zoom, len(crop) * zoom)
    picture = _scaled(colour(photo), 640, 480)
    height, width = crop.shape[:2]
    left, top = (640 - width) // 2, (480 - height) // 2
    picture[top : top + height, left : left + width] = crop
    return picture, (left, top, left + width, top + height)


def _centred_on(box: Box, reading: Reading) -> str:
    return " ".join(
        text
        for text, (left, top, right, bottom) in reading
        if box[0] <= (left + right) / 2 <= box[2] and box[1] <= (top + bottom) / 2 <= box[3]
    )


def _judge_word(box: Box, label: str, reading: Reading) -> tuple[int, int]:
    return folded(_centred_on(box, reading)) == folded(label), 1


def placed_words(crops: list[tuple[Path, str]], photos: list[Path]) -> Iterator[Case]:
    for index, (path, label) in enumerate(crops):
        picture, box = _placed(colour(path), photos[index % len(photos)])
        yield Case(picture, label, partial(_judge_word, box, label))


def _judge_photo(words: list[corpus.Word], reading: Reading) -> tuple[int, int]:
    right = 0
    for word in words:
        low, high = word.polygon.min(0), word.polygon.max(0)
        found = "".join(text for text, box in reading if all(box[:2] < high) and all(box[2:] > low))
        right += folded(word.text).replace("o", "0") in folded(found).replace("o", "0")
    return right, len(words)


def photo_words(photos: list[tuple[Path, list[corpus.Word]]]) -> Iterator[Case]:
    for path, labelled in photos:
        words = [word for word in labelled if len(folded(word.text)) >= 3]
        truth = " ".join(word.text for word in words)
        yield Case(colour(path), truth, partial(_judge_photo, words))


def _judge_accents(box: Box, label: str, reading: Reading) -> tuple[int, int]:
    """An accented letter is right when the same one, in the same case, lines up with it."""
    blocks = SequenceMatcher(None, label, _centred_on(box, reading), False).get_matching_blocks()
    matched = "".join(label[block.a : block.a + block.size] for block in blocks)
    return sum(not c.isascii() for c in matched), sum(not c.isascii() for c in label)


def _judge_exactly(box: Box, label: str, reading: Reading) -> tuple[int, int]:
    return _centred_on(box, reading) == label, 1


def accented_lines(cache: Path, photos: list[Path], dev: bool, judge: Callable) -> Iterator[Case]:
    """500 lines of the seven languages in turn, in held-out fonts, each with an accented word."""
    rng = random.Random("dev" if dev else "test")
    packages = DEV_PACKAGES if dev else TEST_PACKAGES
    fonts = Fonts([face for face in installed_faces(cache) if face.package in packages])
    phrases = Phrases.installed(cache)
    accented = {
        language: [word for word in common if not word.isascii() and word.isalpha()]
        for language, (common, _) in phrases.lists.items()
    }
    for index in range(500):
        language = list(DICTIONARIES)[index % len(DICTIONARIES)]
        words = [phrases.word(rng, language) for _ in range(rng.randint(1, 2))]
        words.insert(rng.randint(0, len(words)), rng.choice(accented[language]))
        text = rng.choice((upper, str.capitalize, str))(" ".join(words))
        ink = np.pad(fonts.pick(rng, text).typeset(text), 10)[..., None] / 255
        tones = [[rng.randint(low, low + 90) for _ in "bgr"] for low in rng.sample((0, 165), 2)]
        sign = cv2.GaussianBlur(ink * tones[0] + (1 - ink) * tones[1], (0, 0), rng.uniform(0.3, 1))
        picture, box = _placed(sign.astype(np.uint8), photos[index % len(photos)])
        _, coded = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(60, 95)))
        picture = np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR))
        yield Case(picture, text, partial(judge, box, text))


def _wall(rng: np.random.Generator) -> np.ndarray:
    picture = np.full((480, 640, 3), rng.integers(120, 220), np.uint8)
    height = int(rng.integers(8, 40))
    for row, y in enumerate(range(0, 480, height)):
        for x in range(-(row % 2) * height, 640, 2 * height):
            tone = (np.array((50, 70, 150)) * rng.uniform(0.6, 1.3)).tolist()
            cv2.rectangle(picture, (x, y, 2 * height - 2, height - 2), tone, -1)
    return picture


def _leaves(rng: np.random.Generator) -> np.ndarray:
    picture = np.zeros((480, 640, 3), np.uint8)
    size = rng.uniform(5, 30)
    for _ in range(int(600_000 / size**2)):
        leaf = (rng.uniform(0, (640, 480)).tolist(), (2 * size, 0.8 * size), rng.uniform(0, 180))
        tone = (np.array((40, 140, 60)) * rng.uniform(0.2, 1.7)).tolist()
        cv2.ellipse(picture, leaf, tone, -1, cv2.LINE_AA)
    return picture


def _fence(rng: np.random.Generator) -> np.ndarray:
    picture = _leaves(rng)
    pitch, top, height = (int(n) for n in rng.integers((8, 50, 25), (40, 250, 200)))
    for x in range(0, 640, pitch):
        cv2.line(picture, (x, top), (x, top + height), (230, 230, 230), pitch // 3, cv2.LINE_AA)
    for y in (top + height // 5, top + 4 * height // 5):
        cv2.line(picture, (0, y), (640, y), (200, 200, 200), pitch // 5)
    return picture


def _blank(rng: np.random.Generator) -> np.ndarray:
    return np.full((480, 640, 3), rng.integers(0, 256, 3), np.uint8)


def _noise(rng: np.random.Generator) -> np.ndarray:
    grain = int(rng.choice((1, 2, 4, 8)))
    return _scaled(rng.integers(0, 256, (480 // grain, 640 // grain, 3), np.uint8), 640, 480)


def _judge_silence(reading: Reading) -> tuple[int, int]:
    return not reading, 1


def textures(count: int, dev: bool) -> Iterator[Case]:
    """Pictures without text: blank, noise, bricks, leaves and fences, in turn."""
    rng = np.random.default_rng(int(dev))
    painters = (_blank, _noise, _wall, _leaves, _fence)
    for index in range(count):
        picture = painters[index % len(painters)](rng)
        yield Case(picture, "", _judge_silence)


def word_sets(data: Path, dev: bool) -> dict[str, list[tuple[Path, str]]]:
    if dev:
        return {name: corpus.crops(data, name, dev=True) for name in corpus.CROP_SETS}
    names = ("iiit5k", "icdar2013")
    return {name: corpus.labelled_crops(data / "text/test" / name) for name in names}


def sets(data: Path, cache: Path, dev: bool) -> dict[str, Iterator[Case]]:
    photos = sorted((data / "coco" / ("dev" if dev else "test")).glob("*.jpg"))
    if dev:
        scenes = {"streets": corpus.streets(data, dev=True)}
    else:
        names = ("signs", "plates")
        scenes = {name: corpus.labelled_photos(data / "text/test" / name) for name in names}
    return {
        **{name: placed_words(crops, photos) for name, crops in word_sets(data, dev).items()},
        **{name: photo_words(labelled) for name, labelled in scenes.items()},
        "accents": accented_lines(cache, photos, dev, _judge_accents),
        "exact_lines": accented_lines(cache, photos, dev, _judge_exactly),
        "textures": textures(100, dev),
    }

"""Made-up video: sample photos that move before a backdrop in which the detector finds nothing."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.library import Stream

WIDTH, HEIGHT = 640, 360
QUICK = {"size": 352, "sections": ["objects"], "fields": ["bbox", "score"], "classes": ["person"]}


def backdrop(width=WIDTH, height=HEIGHT, seed=0):
    random = np.random.default_rng(seed)
    layers = (
        cv2.resize(random.normal(0, depth, (height // grain, width // grain)), (width, height))
        for grain, depth in ((90, 22), (6, 9))
    )
    return (sum(layers)[..., None] + (128, 130, 122)).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Prop:
    pixels: np.ndarray

    @classmethod
    def of(cls, path, width):
        photo = Image.open(path).convert("RGB")
        return cls(np.array(photo.resize((width, width * photo.height // photo.width))))

    @classmethod
    def sign(cls, words, height=26):
        font = ImageFont.load_default(height)
        board = Image.new("RGB", (int(font.getlength(words)) + height, height * 3 // 2), "white")
        ImageDraw.Draw(board).text((height // 2, height // 8), words, "black", font)
        return cls(np.array(board))

    def at(self, x, y):
        return self, round(x), round(y)


def frame(*placed, behind=None):
    """Later props are in front."""
    canvas = Image.fromarray(backdrop() if behind is None else behind)
    for prop, x, y in placed:
        canvas.paste(Image.fromarray(prop.pixels), (x, y))
    return np.array(canvas)


def play(context, frames, **keywords):
    """The stream, and each frame's record."""
    stream = Stream(context, **QUICK | keywords)
    return stream, [stream.push(one) for one in frames]


def named(record, name):
    return [one for one in record["objects"] if one["name"] == name]


def middle(found, width=WIDTH):
    return (found["bbox"][0] + found["bbox"][2]) * width / 2000


def track_events(records):
    return [event for record in records for event in record["events"] if "seq" in event]

"""How long Oasis and its peers take to read a photo, a 1080p frame and a page."""

import os
import random
import statistics
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from weights.training.text.alphabet import folded

from .text_readers import READERS
from .timing import SETTLE_SECONDS

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
SIGNS = ("Central Station", "Platform 12", "Open 7:30 to 22:00")
WORDS = "the and for with from train ticket morning station leaves every hour north bridge 25 1908"

Job = tuple[np.ndarray, list[str]]  # a BGR picture, and its lines


def with_signs(photo: Path, width: int, height: int) -> Job:
    image = Image.open(photo).convert("RGB").resize((width, height))
    draw = ImageDraw.Draw(image)
    for index, text in enumerate(SIGNS):
        font = ImageFont.truetype(FONT, height // (12 + 5 * index))
        place = (width * (1 + index) // 8, height * (1 + 2 * index) // 7)
        draw.rectangle(np.add(draw.textbbox(place, text, font), (-8, -8, 8, 8)).tolist(), "navy")
        draw.text(place, text, "white", font)
    return np.array(image)[..., ::-1].copy(), list(SIGNS)


def page() -> Job:
    rng, image = random.Random(0), Image.new("RGB", (900, 1200), "white")
    lines = [" ".join(rng.choices(WORDS.split(), k=10)).capitalize() for _ in range(32)]
    for index, text in enumerate(lines):
        ImageDraw.Draw(image).text(
            (40, 40 + 35 * index), text, "black", ImageFont.truetype(FONT, 20)
        )
    return np.array(image), lines


def measure(data: Path) -> dict[str, dict]:
    """Readers take turns, so that all meet the same machine."""
    photos = sorted((data / "coco/test").glob("*.jpg"))
    work = {
        "photo_640x480": [with_signs(photo, 640, 480) for photo in photos[:21]],
        "frame_1080p": [with_signs(photo, 1920, 1080) for photo in photos[:9]],
        "page_900x1200": [page()] * 5,
    }
    readers = {name: make(len(os.sched_getaffinity(0))) for name, make in READERS.items()}
    results = {}
    for title, jobs in work.items():
        seconds: dict[str, list[float]] = defaultdict(list)
        right: dict[str, list[bool]] = defaultdict(list)
        for picture, lines in jobs:
            for name, read in readers.items():
                time.sleep(SETTLE_SECONDS)
                read(picture)
                start = time.perf_counter()
                reading = read(picture)
                seconds[name].append(time.perf_counter() - start)
                found = folded("".join(text for text, _ in reading))
                right[name] += [folded(line) in found for line in lines]
        results[title] = {
            name: {
                "milliseconds": round(1000 * statistics.median(seconds[name]), 1),
                "lines_right": round(float(np.mean(right[name])), 3),
            }
            for name in readers
        }
    return results

"""How long Oasis and its peers take to read a photo, a 1080p frame and a page."""

import argparse
import os
import random
import statistics
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from weights.training.text.alphabet import folded

from .text_readers import READERS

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/")
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    photos = sorted((options.data / "coco/test").glob("*.jpg"))
    work = {
        "640x480 photo, 3 lines": [with_signs(photo, 640, 480) for photo in photos[:21]],
        "1080p frame, 3 lines": [with_signs(photo, 1920, 1080) for photo in photos[:7]],
        "900x1200 page, 32 lines": [page()] * 3,
    }
    readers = {name: READERS[name](options.threads) for name in options.readers}
    for title, jobs in work.items():
        for name, read in readers.items():
            read(jobs[0][0])
            seconds, right = [], 0
            for picture, lines in jobs:
                start = time.perf_counter()
                reading = read(picture)
                seconds.append(time.perf_counter() - start)
                found = folded("".join(text for text, _ in reading))
                right += sum(folded(line) in found for line in lines)
            share = right / sum(len(lines) for _, lines in jobs)
            median = 1000 * statistics.median(seconds)
            print(f"{title}, {name}: {median:.1f} ms, {share:.0%} of the lines right", flush=True)


if __name__ == "__main__":
    main()

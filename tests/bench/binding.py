"""What Python costs over C on a photo. Prints a Markdown table.

    PYTHONPATH=build/engine/python .venv/bin/python -m tests.bench.binding PHOTO [--pairs N]

A C program and Python take turns on the same photo. The cost is the median of the pairs' ratios.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from oasis import Oasis
from PIL import ExifTags, Image

from tests.bench.timing import SETTLE_SECONDS, WARM_UP, seconds_for
from tests.library import BUILD

OBJECTS = {"sections": ["objects"]}
CASES: list[tuple[str, tuple[int, int], str, dict[str, Any]]] = [
    ("Objects, from pixels", (640, 480), "pixels", OBJECTS),
    ("Objects, from a JPEG", (640, 480), "file", OBJECTS),
    ("Objects, from a JPEG", (4000, 3000), "file", OBJECTS),
    ("Objects, from a JPEG on its side", (4000, 3000), "turned", OBJECTS),
    ("The whole record, from a JPEG", (640, 480), "file", {}),
]


def pairs_of_seconds(
    photo: Path, source: str, options: dict[str, Any], pairs: int
) -> list[tuple[float, float]]:
    """Each is C's time and then Python's."""
    picture = np.asarray(Image.open(photo)) if source == "pixels" else photo
    describe = partial(Oasis().describe, picture, **options)
    command = [str(BUILD / "tests/time-photo"), str(photo), json.dumps(options)]
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as c:
        assert c.stdin and c.stdout
        for _ in range(WARM_UP + pairs):
            time.sleep(SETTLE_SECONDS)
            print(source, file=c.stdin, flush=True)
            c_seconds = int(c.stdout.readline()) / 1e6
            time.sleep(SETTLE_SECONDS)
            times.append((c_seconds, seconds_for(describe)))
    return times[WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--pairs", type=int, default=31)
    arguments = parser.parse_args()

    print("| Job | Size | C | Python | Cost | Its quartiles |\n|---|---|---|---|---|---|")
    for job, (width, height), source, options in CASES:
        with tempfile.NamedTemporaryFile(suffix=".jpg") as file:
            exif = Image.Exif()
            exif[ExifTags.Base.Orientation] = 6 if source == "turned" else 1
            photo = Image.open(arguments.photo).convert("RGB").resize((width, height))
            photo.save(file.name, exif=exif)
            times = pairs_of_seconds(Path(file.name), source, options, arguments.pairs)
        c_time, python_time = 1000 * np.median(times, axis=0)
        low, cost, high = statistics.quantiles(python / c - 1 for c, python in times)
        print(
            f"| {job} | {width}×{height} | {c_time:.1f} ms | {python_time:.1f} ms | {cost:+.1%} "
            f"| {low:+.1%} to {high:+.1%} |"
        )


if __name__ == "__main__":
    main()

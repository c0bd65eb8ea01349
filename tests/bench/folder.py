"""What `oasis describe FOLDER` costs over the engine alone.

    python -m tests.bench.folder DATA_FOLDER [--sections objects] [--photos 300] [--rounds 3]

The command is timed from its start to its exit. The engine is timed on decoded pixels, with its
models loaded. The two take turns, and must give the same number of objects within 2%, since their
JPEG decoders may differ.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from tests.bench.timing import OASIS
from tests.library import Context


def by_engine(context: Context, pictures: list[np.ndarray], options: str) -> tuple[float, int]:
    start = time.perf_counter()
    records = [context.describe_as_text(pixels, options) for pixels in pictures]
    seconds = time.perf_counter() - start
    return seconds, sum(len(json.loads(text).get("objects", [])) for text in records)


def by_command(folder: str, options: str) -> tuple[float, int]:
    start = time.perf_counter()
    lines = subprocess.check_output([OASIS, "describe", "--options", options, folder]).splitlines()
    seconds = time.perf_counter() - start
    return seconds, sum(len(json.loads(text)["record"].get("objects", [])) for text in lines)


def measure(photos: list[Path], options: str, rounds: int) -> dict[str, float]:
    pictures = [np.array(Image.open(photo).convert("RGB")) for photo in photos]
    context = Context()
    by_engine(context, pictures[:2], options)

    turns = []
    with tempfile.TemporaryDirectory() as folder:
        for photo in photos:
            Path(folder, photo.name).symlink_to(photo.resolve())
        for _ in range(rounds):
            engine, expected = by_engine(context, pictures, options)
            command, found = by_command(folder, options)
            if abs(found - expected) > 0.02 * expected:
                raise RuntimeError(f"the command found {found} objects, the engine {expected}")
            turns.append((engine, command))
    return {
        "photos": len(photos),
        "engine_seconds": round(statistics.median(engine for engine, _ in turns), 2),
        "command_seconds": round(statistics.median(command for _, command in turns), 2),
        "ratio": round(statistics.median(command / engine for engine, command in turns), 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sections", nargs="+", default=["objects"])
    parser.add_argument("--photos", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    photos = sorted(arguments.data.glob("coco/[dt]e*/*.jpg"))[: arguments.photos]
    if len(photos) < arguments.photos:
        parser.error(f"coco/dev and coco/test have only {len(photos)} photos")
    options = json.dumps({"sections": arguments.sections})
    print(json.dumps(measure(photos, options, arguments.rounds)))


if __name__ == "__main__":
    main()

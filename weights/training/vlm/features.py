"""Caches the tower's features of the training and dev photos. Resumes.

python -m weights.training.vlm.features COCO_FOLDER WORK_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from .probe import Probe

SPLITS = ("dev", "train", "train-people")
CELLS = 8  # a side; each is the mean of a square of patches


def cells(probe: Probe, pixels: np.ndarray) -> np.ndarray:
    patches = probe.look(pixels).copy()
    side = len(patches) // CELLS
    return patches.reshape(CELLS, side, CELLS, side, -1).mean((1, 3))


def cached(work: Path, photo: str) -> Path:
    return work / f"{Path(photo).stem}.npy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    probe = Probe()
    for split in SPLITS:
        for photo in sorted((arguments.coco / split).glob("*.jpg")):
            if not (path := cached(arguments.work, photo.name)).exists():
                np.save(path, cells(probe, np.array(Image.open(photo).convert("RGB"))))


if __name__ == "__main__":
    main()

"""The real pictures of the data folder, in grey, split into training and dev parts."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

CROP_SETS = ("iiit5k", "svt", "icdar2015")


@dataclass
class Word:
    polygon: np.ndarray  # four corners, clockwise from the top left
    text: str  # "###" when it cannot be read


def grey(path: Path) -> np.ndarray:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise OSError(f"cannot read {path}")
    return image


def labelled_crops(folder: Path) -> list[tuple[Path, str]]:
    rows = (line.split("\t", 1) for line in (folder / "labels.tsv").read_text().splitlines())
    return [(folder / name, text) for name, text in rows]


def labelled_photos(folder: Path) -> list[tuple[Path, list[Word]]]:
    photos = []
    for row in map(json.loads, (folder / "words.jsonl").read_text().splitlines()):
        words = [
            Word(np.array(word["polygon"], np.float32).reshape(4, 2), word["text"])
            for word in row["words"]
        ]
        photos.append((folder / row["file"], words))
    return photos


def is_dev(index: int) -> bool:
    """One in seven, in runs, because neighbours in a set often come from the same photo."""
    return index // 20 % 7 == 3


def crops(data: Path, name: str, dev: bool) -> list[tuple[Path, str]]:
    rows = labelled_crops(data / "text/train" / name)
    return [row for index, row in enumerate(rows) if is_dev(index) == dev]


def streets(data: Path, dev: bool) -> list[tuple[Path, list[Word]]]:
    rows = labelled_photos(data / "text/train/streets")
    return [row for index, row in enumerate(rows) if is_dev(index) == dev]


def backgrounds(data: Path) -> list[np.ndarray]:
    folders = (data / "coco/train", data / "coco/train-people")
    return [grey(path) for folder in folders for path in sorted(folder.glob("*.jpg"))]

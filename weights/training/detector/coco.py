"""A folder of photos with a COCO instances.json, and matching detections against it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .reference import Detection

MATCH_IOU = 0.5


@dataclass(frozen=True)
class Photo:
    id: int
    path: Path
    truths: list[Detection]  # crowds are left out


def read_instances(folder: Path) -> dict:
    return json.loads((folder / "instances.json").read_text())


def read_photos(folder: Path) -> list[Photo]:
    instances = read_instances(folder)
    names = {category["id"]: category["name"] for category in instances["categories"]}
    images = {image["id"]: image for image in instances["images"]}
    photos = {key: Photo(key, folder / image["file_name"], []) for key, image in images.items()}
    for annotation in instances["annotations"]:
        if annotation["iscrowd"]:
            continue
        image = images[annotation["image_id"]]
        box = corners(annotation["bbox"], image["width"], image["height"])
        photos[image["id"]].truths.append(Detection(names[annotation["category_id"]], 1, box))
    return list(photos.values())


def corners(box: Sequence[float], width: int, height: int) -> tuple[float, ...]:
    """From left, top, width and height in pixels."""
    x, y, across, down = box
    return x / width, y / height, (x + across) / width, (y + down) / height


def area(box: Sequence[float]) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def iou(a: Sequence[float], b: Sequence[float]) -> float:
    shared = area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
    return shared / (area(a) + area(b) - shared) if shared else 0


def assign(found: Sequence[Detection], truths: Sequence[Detection]) -> list[int | None]:
    """Which true object of its name each of `found`, best first, takes."""
    taken: list[int | None] = []
    for one in found:
        free = (i for i, true in enumerate(truths) if true.name == one.name and i not in taken)
        overlap, index = max(((iou(one.box, truths[i].box), i) for i in free), default=(0, 0))
        taken.append(index if overlap >= MATCH_IOU else None)
    return taken


def match(found: Sequence[Detection], truths: Sequence[Detection]) -> list[bool]:
    return [index is not None for index in assign(found, truths)]


def f1(found: list[list[Detection]], truths: list[list[Detection]]) -> float:
    """Over photos, of which each has a list in both."""
    hits = [hit for pair in zip(found, truths, strict=True) for hit in match(*pair)]
    return 2 * sum(hits) / (len(hits) + sum(map(len, truths)))

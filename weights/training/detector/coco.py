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


def match(found: Sequence[Detection], truths: Sequence[Detection]) -> list[bool]:
    """Whether each of `found`, best first, takes a true object of its name."""
    left, hits = list(truths), []
    for detection in found:
        overlaps = [iou(detection.box, t.box) * (t.name == detection.name) for t in left]
        hits.append(max(overlaps, default=0) >= MATCH_IOU)
        if hits[-1]:
            del left[overlaps.index(max(overlaps))]
    return hits

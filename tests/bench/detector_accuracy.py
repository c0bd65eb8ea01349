"""The detector's accuracy on COCO photos and on the people of a street video."""

import contextlib
import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.library import Context
from weights.training.detector import coco, reference, scores
from weights.training.detector.reference import Detection

from .kept import kept

DEFAULT_CONF, DEFAULT_MAX_OBJECTS = 0.3, 64

# Every candidate in a picture, with its calibrated score, best first.
Detector = Callable[[Image.Image], list[Detection]]


def engine(**options: object) -> Detector:
    context = Context()

    def detect(photo: Image.Image) -> list[Detection]:
        objects = context.objects(
            np.asarray(photo.convert("RGB")), conf=0, max_objects=100, masks=False, **options
        )
        return [
            Detection(o["name"], o["score"], tuple(np.divide(o["bbox"], 1000))) for o in objects
        ]

    return detect


def pytorch() -> Detector:
    model = reference.load()
    return lambda photo: scores.calibrated(reference.detect(model, photo))


def _by_default(found: list[Detection]) -> list[Detection]:
    return [one for one in found if one.score >= DEFAULT_CONF][:DEFAULT_MAX_OBJECTS]


def _f1(found: list[list[Detection]], truths: list[list[Detection]]) -> dict[str, float]:
    """With default options, and at the threshold that suits this very data best."""
    total = sum(map(len, truths))
    pairs = list(zip(found, truths, strict=True))
    shown = [hit for some, true in pairs for hit in coco.match(_by_default(some), true)]
    hits = np.array([hit for some, true in pairs for hit in coco.match(some, true)])
    ranked = hits[np.argsort([-one.score for some in found for one in some], kind="stable")]
    best = (2 * ranked.cumsum() / (np.arange(1, len(ranked) + 1) + total)).max()
    return {
        "f1": round(float(2 * sum(shown) / (len(shown) + total)), 3),
        "best_f1": round(float(best), 3),
    }


def _average_precision(folder: Path, found: dict[int, list[Detection]]) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(folder / "instances.json")
        truth.dataset.setdefault("info", {})
        categories = {category["name"]: key for key, category in truth.cats.items()}
        results = []
        for key, some in found.items():
            size = np.tile((truth.imgs[key]["width"], truth.imgs[key]["height"]), 2)
            for one in (one for one in some if one.name in categories):
                left, top, right, bottom = one.box * size
                entry = {"image_id": key, "category_id": categories[one.name], "score": one.score}
                results.append(entry | {"bbox": [left, top, right - left, bottom - top]})
        evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return round(float(evaluation.stats[0]), 3)


def on_photos(detect: Detector, folder: Path) -> dict[str, float]:
    photos = coco.read_photos(folder)
    found = {photo.id: detect(Image.open(photo.path)) for photo in photos}
    return _f1(list(found.values()), [photo.truths for photo in photos]) | {
        "ap": _average_precision(folder, {key: _by_default(some) for key, some in found.items()}),
        "ap_conf_0": _average_precision(folder, found),
    }


def _frames(path: Path) -> Iterator[Image.Image]:
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield Image.fromarray(frame[..., ::-1])


def on_street(detect: Detector, folder: Path, step: int = 3) -> dict[str, float]:
    boxes = defaultdict(list)
    for row in np.loadtxt(folder / "street-tracks.txt", delimiter=","):
        boxes[int(row[0]) - 1].append(row[2:6])
    found, truths = [], []
    for index, frame in enumerate(_frames(folder / "street.avi")):
        if index % step == 0:
            found.append([one for one in detect(frame) if one.name == "person"])
            truths.append(
                [Detection("person", 1, coco.corners(b, *frame.size)) for b in boxes[index]]
            )
    return _f1(found, truths)


def published_on_photos(data: Path) -> dict[str, float]:
    return kept("coco", "transformers", lambda: on_photos(pytorch(), data / "coco/test"))

"""Accuracy and cost of masks."""

import contextlib
import io
import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.library import Context
from weights.training.detector import coco

from .mask_formats import encoded

SIZES = {"small": 32**2, "medium": 96**2, "large": np.inf}  # COCO's, by the true mask's area


def _matches(
    found: list[dict], truths: list[dict], truth: COCO, size: tuple[int, int]
) -> dict[int, dict]:
    """The true object of each detection that has one."""
    listed = [
        coco.Detection(truth.cats[one["category_id"]]["name"], 1, coco.corners(one["bbox"], *size))
        for one in truths
    ]
    ours = [coco.Detection(one["name"], 1, tuple(np.divide(one["bbox"], 1000))) for one in found]
    return {i: truths[j] for i, j in enumerate(coco.assign(ours, listed)) if j is not None}


def accuracy(data: Path, split: str = "test") -> dict[str, float]:
    folder = data / "coco" / split
    context, overlaps, results = Context(), defaultdict(list), []
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(folder / "instances.json")
    categories = {category["name"]: key for key, category in truth.cats.items()}
    for key, image in truth.imgs.items():
        pixels = np.array(Image.open(folder / image["file_name"]).convert("RGB"))
        height, width = pixels.shape[:2]
        found = context.objects(pixels, mask_format="bitmap")
        outlined = context.objects(pixels, mask_format="polygons")
        for one in found:
            entry = {"image_id": key, "category_id": categories[one["name"]], "score": one["score"]}
            results.append(entry | {"segmentation": encoded(one["mask"], height, width)})

        truths = [one for one in truth.imgToAnns[key] if not one["iscrowd"]]
        for index, true in _matches(found, truths, truth, (width, height)).items():
            left, top, right, bottom = found[index]["bbox"]
            size = next(name for name, most in SIZES.items() if true["area"] < most)
            for name, mask in (
                ("bitmap", found[index]["mask"]),
                (f"bitmap_{size}", found[index]["mask"]),
                ("polygons", outlined[index]["mask"]),
                ("largest", outlined[index]["mask"][0]),
                ("filled_box", [left, top, left, bottom, right, bottom, right, top]),
            ):
                pair = [encoded(mask, height, width)], [truth.annToRLE(true)]
                overlaps[f"iou_{name}"].append(rle.iou(*pair, [False]).item())

    with contextlib.redirect_stdout(io.StringIO()):
        truth.dataset.setdefault("info", {})
        evaluation = COCOeval(truth, truth.loadRes(results), "segm")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    means = {name: round(statistics.mean(values), 3) for name, values in sorted(overlaps.items())}
    return means | {
        "matched": len(overlaps["iou_bitmap"]),
        "mask_ap": round(float(evaluation.stats[0]), 3),
    }


def _milliseconds(
    context: Context, pictures: list[np.ndarray], **options: object
) -> dict[str, float]:
    """Mean times without masks and with them, taken in turn."""
    times: dict[bool, list[float]] = {False: [], True: []}
    for pixels in [pictures[0], *pictures]:
        for masks, taken in times.items():
            text = json.dumps({"sections": ["objects"], "masks": masks, **options})
            start = time.perf_counter()
            context.describe_as_text(pixels, text)
            taken.append(time.perf_counter() - start)
    alone, both = (1000 * statistics.mean(taken[1:]) for taken in times.values())
    return {
        "objects": round(alone, 1),
        "with_masks": round(both, 1),
        "ratio": round(both / alone, 2),
    }


def speed(data: Path) -> dict[str, dict[str, float]]:
    context = Context()
    photos = [Image.open(path).convert("RGB") for path in sorted(data.glob("coco/test/*.jpg"))]
    pictures = [np.array(photo) for photo in photos]
    crowd = max(pictures, key=lambda pixels: len(context.objects(pixels, masks=False)))
    huge = [np.array(photo.resize((3840, 2160))) for photo in photos[:30]]
    return {
        "photos": _milliseconds(context, pictures),
        "crowd_of_64": _milliseconds(context, [crowd] * 30, conf=0),
        "bitmap_4k": _milliseconds(context, huge, mask_format="bitmap"),
    }

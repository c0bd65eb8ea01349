"""Training samples: an object's features and true mask, cut out around the detector's box."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from pycocotools import mask as rle
from pycocotools.coco import COCO
from torch import Tensor

from ..detector import coco
from . import views
from .network import GRID, MARGIN

SUPERSAMPLING = 3
LEAST_SIDE = 0.03  # of a true box that stands in for a missed detection


@dataclass(frozen=True)
class Instance:
    name: str
    label: int
    runs: dict  # COCO's run lengths


@dataclass(frozen=True)
class Sample:
    path: Path
    view: views.View
    instance: Instance
    box: np.ndarray
    detected: bool


def _instances(folder: Path, taught: Path) -> dict[int, list[Instance]]:
    truth = COCO(folder / "instances.json")
    labels = {category["name"]: key for key, category in truth.cats.items()}
    found = {
        key: [
            Instance(
                truth.cats[one["category_id"]]["name"], one["category_id"], truth.annToRLE(one)
            )
            for one in truth.imgToAnns[key]
            if not one["iscrowd"]
        ]
        for key in truth.imgs
    }
    for line in map(json.loads, taught.read_text().splitlines()):
        for one in line["instances"] if line["photo"] in found else []:
            found[line["photo"]].append(Instance(one["name"], labels[one["name"]], one["mask"]))
    return found


def _edge_points(instance: Instance) -> np.ndarray:
    mask = rle.decode(instance.runs)
    contours = cv2.findContours(mask.copy("C"), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return (np.vstack([np.empty((0, 1, 2)), *contours])[:, 0] + 0.5) / mask.shape[::-1]


def _samples_in(path: Path, outlined: list[tuple[Instance, np.ndarray]]) -> Iterator[Sample]:
    view = views.read_view(path)
    to_view = np.linalg.inv(view.to_photo[:, :2]).T
    for instance, edge in outlined:
        points = ((edge - view.to_photo[:, 2]) @ to_view).clip(0, 1)
        box = np.hstack([points.min(0, initial=1), points.max(0, initial=0)])
        overlaps = [
            coco.iou(one.box, box.tolist()) * (one.name == instance.name) for one in view.found
        ]
        if max(overlaps, default=0) >= coco.MATCH_IOU:
            yield Sample(path, view, instance, np.array(view.found[np.argmax(overlaps)].box), True)
        elif min(box[2:] - box[:2]) > LEAST_SIDE:
            yield Sample(path, view, instance, box, False)


def read_samples(folder: Path, work: Path) -> list[Sample]:
    instances = _instances(folder, work / "taught.jsonl")
    samples: list[Sample] = []
    for photo in coco.read_photos(folder):
        outlined = [(one, _edge_points(one)) for one in instances[photo.id]]
        for index in range(views.VIEWS[folder.name]):
            samples += _samples_in(views.view_path(work, photo, index), outlined)
    return samples


def with_margin(box: np.ndarray) -> np.ndarray:
    return box + MARGIN * np.hstack([box[:2] - box[2:], box[2:] - box[:2]])


def _taps(low: float, high: float, length: int, cells: int) -> tuple[slice, np.ndarray]:
    """Bilinear weights, [cell][sample of the slice], which repeat the edge."""
    at = ((low + (np.arange(cells) + 0.5) / cells * (high - low)) * length - 0.5).clip(
        0, length - 1
    )
    used = np.arange(int(at[0]), min(int(at[-1]) + 2, length))
    weights = (1 - np.abs(at[:, None] - used)).clip(0).astype(np.float32)
    return slice(used[0], used[-1] + 1), weights


def cut(values: np.ndarray, region: np.ndarray, cells: int) -> np.ndarray:
    rows, down = _taps(region[1], region[3], values.shape[0], cells)
    columns, across = _taps(region[0], region[2], values.shape[1], cells)
    part = values[rows, columns].astype(np.float32)
    return across @ (down @ part.reshape(len(part), -1)).reshape(cells, -1, values.shape[2])


class Cutter:
    """From maps in bytes, as views.py keeps them, to the head's inputs."""

    def __init__(self, projections: dict[str, np.ndarray]) -> None:
        picture = np.array([[-2.0] * 4, [2.0] * 4, [0.0] * 4], np.float32)
        self.ranges = [picture, *(projections[f"project.{i}"] for i in range(len(views.SOURCES)))]
        self.fine_range, self.coarse_range = np.hstack(self.ranges[:2]), np.hstack(self.ranges[2:])

    def __call__(self, maps: Sequence[np.ndarray], region: np.ndarray) -> tuple[Tensor, Tensor]:
        def gather(parts: Sequence[np.ndarray], cells: int, limits: np.ndarray) -> Tensor:
            values = np.concatenate([cut(part, region, cells) for part in parts], 2)
            values *= (limits[1] - limits[0]) / 255
            values += limits[0]
            return torch.from_numpy(values)

        return gather(maps[:2], GRID, self.fine_range), gather(
            maps[2:], GRID // 2, self.coarse_range
        )


def _target(sample: Sample, region: np.ndarray) -> Tensor:
    mask = rle.decode(sample.instance.runs).T  # its rows are columns, and contiguous
    side = GRID * SUPERSAMPLING
    cell = (region[2:] - region[:2]) / side
    to_view = np.vstack([np.column_stack([np.diag(cell), region[:2] + cell / 2]), (0, 0, 1)])
    to_mask = sample.view.to_photo @ to_view * np.array(mask.shape)[:, None] - (0, 0, 0.5)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(mask, to_mask[::-1].copy(), (side, side), flags=flags)
    coarse = cv2.resize(fine.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA)
    return torch.from_numpy(coarse)


def batch(
    samples: Sequence[Sample], cutter: Cutter, generator: np.random.Generator | None = None
) -> list[Tensor]:
    """Fine and coarse features, labels and targets. With a generator the boxes are shaken."""
    rows = []
    for sample in samples:
        box = sample.box
        if generator:
            spread = 0.035 if sample.detected else 0.07
            box = box + generator.normal(0, spread, 4) * np.tile(box[2:] - box[:2], 2)
        region = with_margin(box)
        fine, coarse = cutter(views.read_maps(sample.path, sample.view), region)
        label = torch.tensor(sample.instance.label)
        rows.append((fine.bfloat16(), coarse.bfloat16(), label, _target(sample, region)))
    return [torch.stack(column) for column in zip(*rows, strict=True)]

"""Training samples: views with objects pasted in, the detector's boxes on them, and true masks."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from pycocotools import mask as rle
from pycocotools.coco import COCO
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert, box_iou

from .. import loop
from ..detector import coco, views
from ..detector.network import Detr
from ..detector.views import uniform
from ..loop import DEVICE
from . import features
from .network import GRID

OBJECTS = 12  # samples from each view
_SLOTS = 64  # objects in a photo; slot 0 is what lies between them
_SUPERSAMPLING = 3
_LEAST_SIDE = 0.02  # of a true box that stands in for a missed detection
_LEAST_SCORE = 0.3  # the detector's own
_PERSON, _PERSON_WEIGHT = 1, 0.6  # people are commoner among the samples than among real objects


@dataclass
class Batch:
    picture: Tensor
    maps: list[Tensor]
    regions: Tensor  # [view][object][4]
    labels: Tensor  # one for each object of each view, as are the rest
    targets: Tensor
    weights: Tensor
    detected: Tensor


def _painted(instances: list[tuple[int, dict]]) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's slot, with smaller objects on top, and each slot's label."""
    slots, labels = np.zeros((views.SIDE, views.SIDE), np.uint8), np.zeros(_SLOTS, np.int64)
    largest = sorted(instances, key=lambda one: -float(rle.area(one[1])))[: _SLOTS - 1]
    for slot, (label, runs) in enumerate(largest, 1):
        slots[cv2.resize(rle.decode(runs) * 255, slots.shape) > 127] = slot
        labels[slot] = label
    return slots, labels


def _boxes(slots: Tensor) -> Tensor:
    """[view][slot][4], with no area for a slot that is out of sight."""

    def extent(lines: Tensor) -> tuple[Tensor, Tensor]:
        present = lines.new_zeros(*lines.shape[:2], 2 * _SLOTS).scatter_(2, lines, 1)
        low, high = present.argmax(1), lines.shape[1] - present.flip(1).argmax(1)
        return low / lines.shape[1], high * present.amax(1) / lines.shape[1]

    (left, right), (top, bottom) = extent(slots.mT), extent(slots)
    return torch.stack([left, top, right, bottom], 2)


class Samples:
    def __init__(self, detector: Detr, folders: list[Path], taught: Path | None = None) -> None:
        paths, instances = [], {}
        for folder in folders:
            truth = COCO(folder / "instances.json")
            for key, image in truth.imgs.items():
                paths.append(folder / image["file_name"])
                single = (one for one in truth.imgToAnns[key] if not one["iscrowd"])
                instances[key] = [(one["category_id"], truth.annToRLE(one)) for one in single]
        for line in map(json.loads, taught.read_text().splitlines() if taught else []):
            instances[line["photo"]] += [(one["label"], one["mask"]) for one in line["instances"]]
        self.detector, self.album = detector, views.Album(paths)
        self.slots, self.labels = (
            torch.from_numpy(np.stack(column)).to(DEVICE)
            for column in zip(*map(_painted, instances.values()), strict=True)
        )
        self.chances = (self.labels > 0).sum(1).sqrt()

    def _views(self, count: int, varied: bool) -> tuple[Tensor, Tensor, Tensor]:
        """Pixels, their slots and the slots' labels. Pasting is Ghiasi et al., 2021."""
        chosen = self.chances.multinomial(count, replacement=True)
        grid = self.album.grid(chosen, views.random_shape(), 0.65 if varied else 0.1)
        pixels, labels = self.album.draw(chosen, grid, "zeros"), self.labels[chosen]
        slots = self.slots[chosen, None].float()
        slots = functional.grid_sample(slots, grid, "nearest", align_corners=False)[:, 0].long()

        moved = uniform(0, 1, count, _SLOTS) < uniform(-0.6, 0.9 if varied else 0, count, 1)
        pasted = (moved & (labels > 0)).gather(1, slots.flatten(1)).view_as(slots).roll(1, 0)
        cover = functional.avg_pool2d(pasted[:, None].float(), 3, 1, 1)
        return (
            pixels.lerp(pixels.roll(1, 0), cover),
            torch.where(pasted, slots.roll(1, 0) + _SLOTS, slots),
            torch.hstack([labels, labels.roll(1, 0)]),
        )

    @torch.no_grad()
    def batch(self, count: int, varied: bool = True) -> Batch:
        pixels, slots, labels = self._views(count, varied)
        pixels, truths = views.photographed(pixels), _boxes(slots)
        with loop.mixed_precision():
            outputs = self.detector(pixels)

        found = box_convert(outputs.boxes, "cxcywh", "xyxy").clamp(0, 1)
        scores = outputs.logits.softmax(2).mT.take_along_dim(labels[..., None], 1)
        score, best = (scores * (torch.vmap(box_iou)(truths, found) >= coco.MATCH_IOU)).max(2)
        detected = score >= _LEAST_SCORE
        boxes = found.take_along_dim(best[..., None], 1).where(detected[..., None], truths)
        large = (truths[..., 2:] - truths[..., :2]).amin(2) > _LEAST_SIDE
        chances = (labels > 0) * (detected + 0.4 * (large & ~detected))
        chances = chances * torch.where(labels == _PERSON, _PERSON_WEIGHT, 1)

        picked = (chances + 1e-12).multinomial(OBJECTS, replacement=True)
        boxes, detected = boxes.take_along_dim(picked[..., None], 1), detected.gather(1, picked)
        if varied:
            spread = torch.where(detected, 0.025, 0.07)[..., None]
            boxes = boxes + torch.randn_like(boxes) * spread * (boxes - boxes.roll(2, 2))
        regions = features.with_margin(boxes)
        owners = features.cut(slots[..., None], regions, GRID * _SUPERSAMPLING, "nearest")
        targets = (owners[..., 0] == picked.view(-1, 1, 1)).float()
        return Batch(
            features.picture(pixels),
            features.maps(outputs),
            regions,
            labels.gather(1, picked).flatten(),
            functional.avg_pool2d(targets, _SUPERSAMPLING),
            chances.sum(1).clamp(max=OBJECTS / 2).repeat_interleave(OBJECTS),
            detected.flatten(),
        )

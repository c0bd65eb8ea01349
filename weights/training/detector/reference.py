"""The published detector in PyTorch, fed as the engine feeds it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from transformers import DetrConfig, DetrForObjectDetection

REPOSITORY = "facebook/detr-resnet-50"
REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
STRIDE = 32


@dataclass(frozen=True)
class Detection:
    name: str
    score: float
    box: tuple[float, ...]  # left, top, right, bottom, from 0 to 1


def load() -> DetrForObjectDetection:
    model = DetrForObjectDetection.from_pretrained(REPOSITORY, revision=REVISION)
    return model.eval().requires_grad_(False)


@cache
def labels() -> list[str]:
    names = DetrConfig.from_pretrained(REPOSITORY, revision=REVISION).id2label or {}
    return [name for _, name in sorted(names.items())]


def working_size(width: int, height: int, size: int = 640) -> tuple[int, int]:
    area = 0.75 * (size / STRIDE) ** 2

    def side(ratio: float) -> int:
        return STRIDE * math.floor(min(max(math.sqrt(area * ratio), 1), area) + 0.5)

    return side(width / height), side(height / width)


def normalize(pixels: np.ndarray) -> Tensor:
    """Rows of RGB bytes to the model's input."""
    values = (pixels.astype(np.float32) / 255 - MEAN) / DEVIATION
    return torch.from_numpy(values).permute(2, 0, 1)[None]


def prepare(photo: Image.Image, size: int = 640) -> Tensor:
    scaled = photo.convert("RGB").resize(working_size(*photo.size, size), Image.Resampling.BILINEAR)
    return normalize(np.asarray(scaled))


def detections(logits: np.ndarray, boxes: np.ndarray) -> list[Detection]:
    """One picture's outputs, with the model's own scores, best first."""
    exponentials = np.exp(logits.astype(np.float64) - logits.max(1, keepdims=True))
    chances = (exponentials / exponentials.sum(1, keepdims=True))[:, :-1]
    centres, halves = boxes[:, :2], boxes[:, 2:] / 2
    corners = np.hstack([centres - halves, centres + halves]).clip(0, 1).tolist()
    found = zip(chances.argmax(1).tolist(), chances.max(1).tolist(), corners, strict=True)
    return sorted(
        (Detection(labels()[label], score, tuple(box)) for label, score, box in found),
        key=lambda detection: -detection.score,
    )


def from_stages(stages: dict[str, np.ndarray]) -> list[Detection]:
    """The same from the engine's outputs, which are padded and short of the last sigmoid."""
    boxes = 1 / (1 + np.exp(-stages["boxes.0"][0, :, :4]))
    return detections(stages["logits.0"][0, :, : len(labels()) + 1], boxes)


def detect(model: DetrForObjectDetection, photo: Image.Image) -> list[Detection]:
    output = model(pixel_values=prepare(photo))
    return detections(output.logits[0].numpy(), output.pred_boxes[0].numpy())


def watch(
    model: nn.Module, module: str, see: Callable[[Tensor], None], *, before: bool = False
) -> None:
    """Shows `see` a module's output, or its input, for one picture and with channels last."""

    def hook(_: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        values = (inputs[0] if before else output)[0]
        see(values.permute(1, 2, 0) if values.ndim == 3 else values)

    model.get_submodule(module).register_forward_hook(hook)

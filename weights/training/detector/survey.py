"""What each block and layer of the published detector is worth: the F1 on dev without it.

    python -m weights.training.detector.survey DATA

Nothing is retrained. A residual block gives way to its mean, and a transformer layer is skipped.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from . import coco, network, scores
from .network import STAGES, Detr, Weights

_EVERY = 2  # of the dev photos
_MEAN_PHOTOS = 8
_DEFAULT_CONF = 0.3


@dataclass
class Without(Detr):
    """What comes before the cut is taken from `known`, which all the cuts share."""

    part: str = "nothing"
    means: Weights = field(default_factory=dict)
    known: Weights = field(default_factory=dict)
    is_past: bool = False

    def _convolve(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        if name == f"{self.part}.conv3":
            self.is_past = True
            return self.means[name].expand_as(self.known[name]).clone()
        if self.is_past:
            return super()._convolve(name, x, stride)
        if name not in self.known:
            self.known[name] = super()._convolve(name, x, stride)
        return self.known[name].clone()

    def _attend(self, name: str, x: Tensor, *inputs: Tensor) -> Tensor:
        return x if name.startswith(f"{self.part}.") else super()._attend(name, x, *inputs)

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        return x if layer == self.part else super()._feed_forward(layer, x)


def _means(weights: Weights, folder: Path) -> Weights:
    sums: Weights = defaultdict(lambda: torch.zeros(()))
    for path in sorted(folder.glob("*.jpg"))[:_MEAN_PHOTOS]:
        model = Without(weights)
        model.detect(Image.open(path))
        for name, output in model.known.items():
            sums[name] = sums[name] + output.mean((2, 3), keepdim=True) / _MEAN_PHOTOS
    return sums


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    weights = network.on_device(network.published(), torch.device("cpu"))
    means, photos = _means(weights, data / "coco/train"), coco.read_photos(data / "coco/dev")
    blocks = [one for stage in range(STAGES) for one in list(network.blocks(weights, stage))[1:]]
    layers = ["model.encoder.layers.0", "model.encoder.layers.5", "model.decoder.layers.5"]

    found = defaultdict(list)
    for photo in photos[::_EVERY]:
        known: Weights = {}
        for part in ["nothing", *blocks, *layers]:
            seen = Without(weights, None, part, means, known).detect(Image.open(photo.path))
            found[part].append([d for d in scores.calibrated(seen) if d.score >= _DEFAULT_CONF])
    truths = [photo.truths for photo in photos[::_EVERY]]
    for part, some in found.items():
        name = part.removeprefix(f"{network.BACKBONE}.")
        right, alike = coco.f1(some, truths), coco.f1(some, found["nothing"])
        print(f"without {name}: F1 {right:.3f}; {alike:.3f} alike")


if __name__ == "__main__":
    main()

"""Trains the mask head on the frozen detector, after teacher.py. Writes WORK/head.safetensors."""

import torch
from torch import Tensor
from torch.nn import functional

from .. import loop
from ..detector import network
from . import export
from .network import MaskHead
from .samples import Batch, Samples


def _soft_iou(chances: Tensor, targets: Tensor) -> Tensor:
    shared = (chances * targets).sum((1, 2))
    return shared / ((chances + targets).sum((1, 2)) - shared + 1e-3)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-6)


def main() -> None:
    parser = loop.parser(__doc__, steps=8000)
    parser.set_defaults(batch=16)
    options = parser.parse_args()
    photos, count = options.data / "coco", options.batch
    detector = network.Detr(network.on_device(network.published(), loop.DEVICE))
    folders = [photos / "train", photos / "train-people"]
    training = Samples(detector, folders, options.work / "taught.jsonl")
    dev = Samples(detector, [photos / "dev"])
    torch.manual_seed(0)
    checks = [dev.batch(count, varied=False) for _ in range(count)]
    examples = [training.batch(count) for _ in range(8)]

    head = export.load(options.start) if options.start else MaskHead()
    head.to(loop.DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for index, projection in enumerate([] if options.start else head.projections):
        projection.fit(
            torch.vstack([one.maps[index][:, ::2, ::2].flatten(0, 2) for one in examples])
        )

    def logits_of(batch: Batch) -> Tensor:
        with loop.mixed_precision():
            return head(batch.picture, batch.maps, batch.regions, batch.labels)

    def loss_at(_: float) -> Tensor:
        batch = training.batch(count)
        logits = logits_of(batch)
        entropy = functional.binary_cross_entropy_with_logits(
            logits, batch.targets, reduction="none"
        )
        overlap = _soft_iou(logits.sigmoid(), batch.targets)
        return _mean(entropy.mean((1, 2)) + (1 - overlap) / 2, batch.weights)

    def report() -> str:
        overlaps = [_soft_iou((logits_of(one) > 0).float(), one.targets.round()) for one in checks]
        weights = [one.weights * one.detected for one in checks]
        return f"dev IoU on the grid {_mean(torch.cat(overlaps), torch.cat(weights)):.4f}"

    loop.train(head, options, loop.Rates(0.012, 0.006, 0.05), loss_at, report)
    export.export(
        head, lambda: [logits_of(one) for one in examples], options.work / export.HEAD.name
    )


if __name__ == "__main__":
    main()

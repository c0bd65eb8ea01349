"""Trains the mask head on the cached views, and exports it. Resumes.

python -m weights.training.masks.train COCO_FOLDER WORK_FOLDER --steps 6000
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor
from torch.nn import functional

from .export import export
from .network import MaskHead
from .samples import Cutter, Sample, batch, read_samples

BATCH = 32
RATE, DECAY, WARM_UP = 0.012, 0.06, 60
CHANNEL_DROPOUT = 0.1
PERSON, PERSON_WEIGHT = 1, 0.5  # people are half of the samples, and a quarter of real objects
REPORT_STEPS = 500


def _orthogonalised(update: Tensor) -> Tensor:
    """Muon's step: evens out the singular values, which learns in far fewer passes than Adam."""
    rows = update.flatten(1).bfloat16()
    rows = rows / (rows.norm() + 1e-7)
    for _ in range(4):
        gram = rows @ rows.T
        rows = 3.4445 * rows + (2.0315 * gram @ gram - 4.775 * gram) @ rows
    return rows.float().view(update.shape)


def _soft_iou(chances: Tensor, targets: Tensor) -> Tensor:
    shared = (chances * targets).sum((1, 2))
    return shared / ((chances + targets).sum((1, 2)) - shared + 1e-3)


def _logits(model: MaskHead, *inputs: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return model(*inputs)


@torch.no_grad()
def evaluate(model: MaskHead, batches: list[list[Tensor]]) -> float:
    """Mean IoU on the head's own grid."""
    model.eval()
    overlaps = [_soft_iou((_logits(model, *b[:3]) > 0).float(), b[3].round()) for b in batches]
    model.train()
    return float(torch.cat(overlaps).mean())


def _batches(samples: list[Sample], cutter: Cutter) -> list[list[Tensor]]:
    return [batch(samples[i : i + BATCH], cutter) for i in range(0, len(samples), BATCH)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=6000)
    arguments = parser.parse_args()
    work, steps = arguments.work, arguments.steps
    torch.manual_seed(0)
    projections = load_file(work / "projections.safetensors")
    cutter = Cutter(projections)
    samples = read_samples(arguments.coco / "train", work)
    samples += read_samples(arguments.coco / "train-people", work)
    dev = _batches(
        [one for one in read_samples(arguments.coco / "dev", work) if one.detected], cutter
    )
    chances = np.array([PERSON_WEIGHT if one.instance.label == PERSON else 1 for one in samples])
    print(len(samples), "samples", flush=True)

    model = MaskHead(cutter.fine_range.shape[1], cutter.coarse_range.shape[1])
    model.down.to(memory_format=torch.channels_last)
    model.up.to(memory_format=torch.channels_last)
    filters = [value for name, value in model.named_parameters() if name.endswith("conv.weight")]
    others = [value for name, value in model.named_parameters() if not name.endswith("conv.weight")]
    adam = torch.optim.AdamW(others, weight_decay=0.02, fused=True)
    momenta, first = [torch.zeros(value.shape) for value in filters], 0
    checkpoint = work / "checkpoint.pt"
    if checkpoint.exists():
        weights, adam_state, momenta, first = torch.load(checkpoint)
        model.load_state_dict(weights)
        adam.load_state_dict(adam_state)

    for step in range(first, steps):
        generator = np.random.default_rng(step)
        chosen = generator.choice(len(samples), BATCH, p=chances / chances.sum())
        fine, coarse, labels, targets = batch([samples[i] for i in chosen], cutter, generator)
        coarse *= (torch.rand(BATCH, 1, 1, coarse.shape[3]) > CHANNEL_DROPOUT) / (
            1 - CHANNEL_DROPOUT
        )
        logits = _logits(model, fine, coarse, labels)
        overlap = _soft_iou(logits.sigmoid(), targets).mean()
        model.zero_grad()
        (functional.binary_cross_entropy_with_logits(logits, targets) - overlap / 2).backward()

        rate = RATE * min((step + 1) / WARM_UP, 1 - step / steps)
        adam.param_groups[0]["lr"] = rate / 2
        adam.step()
        for value, momentum in zip(filters, momenta, strict=True):
            assert value.grad is not None
            momentum.mul_(0.9).add_(value.grad)
            update = _orthogonalised((value.grad + 0.9 * momentum).contiguous())
            value.data.mul_(1 - rate * DECAY).sub_(update, alpha=rate)

        if (step + 1) % REPORT_STEPS == 0:
            print(f"step {step + 1}: dev IoU {evaluate(model, dev):.4f}", flush=True)
            state = (model.state_dict(), adam.state_dict(), momenta, step + 1)
            torch.save(state, work / "checkpoint.new")
            (work / "checkpoint.new").replace(checkpoint)

    export(model, projections, cutter, _batches(samples[:: len(samples) // 1000], cutter))


if __name__ == "__main__":
    main()

"""Fits the scenery head to the labels in weights/vlm, and sets its thresholds on the dev split.

python -m weights.training.vlm.scenery WORK_FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from . import features
from .probe import Probe

WEIGHTS = Path(__file__).parents[2] / "vlm"

# In the order of engine/models/vlm/scenery.h.
TRAITS = (
    *("nothing", "outdoors", "night", "sky", "road", "grass", "water", "snow", "sand", "floor"),
    *("wall", "fence", "buildings", "trees", "mountains", "crowd"),
)
STEPS, RATE, DECAY, DROPOUT = 250, 0.003, 0.03, 0.3
PRECISION = 0.9


def empty_pictures(count: int, seed: int) -> Iterator[np.ndarray]:
    """What a covered lens or a lost signal gives: flat, shaded or noisy, in grey or in colour."""
    generator = np.random.default_rng(seed)
    for index in range(count):
        channels, grain = generator.choice((1, 3)), generator.choice((1, 1, 1, 2, 4, 8, 200))
        level = (0, 255, generator.uniform(0, 255, channels), 128)[index % 4]
        spread = generator.choice((0, 3, 12, 30)) if index % 4 < 3 else generator.uniform(30, 150)
        noise = generator.normal(0, spread, (480 // grain, 640 // grain, channels))
        pixels = np.broadcast_to((noise + level).clip(0, 255), (*noise.shape[:2], 3))
        yield np.array(Image.fromarray(pixels.astype(np.uint8)).resize((640, 480)))


def load(work: Path, dev: bool) -> tuple[Tensor, Tensor]:
    rows = [line.split("\t") for line in (WEIGHTS / "scenery-labels.tsv").read_text().splitlines()]
    rows = [row for row in rows if (row[0] == "dev") == dev]
    cells = [np.load(features.cached(work, photo)) for _, photo, _ in rows]
    labels = [traits.split() for _, _, traits in rows]

    empty = work / f"empty-{int(dev)}.npy"
    if not empty.exists():
        probe = Probe()
        np.save(
            empty, [features.cells(probe, one) for one in empty_pictures(16 if dev else 48, dev)]
        )
    cells += list(np.load(empty))
    labels += [["nothing"]] * (len(cells) - len(labels))
    truth = torch.tensor([[trait in some for trait in TRAITS] for some in labels])
    return torch.from_numpy(np.stack(cells)).flatten(1, 2), truth


def pooled(logits: Tensor) -> Tensor:
    """A soft maximum over the cells: a region need fill only a few."""
    return logits.logsumexp(1) - np.log(logits.shape[1])


def fit(cells: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    mean, deviation = cells.mean((0, 1)), cells.std((0, 1))
    standard = (cells - mean) / deviation
    weight = torch.zeros(cells.shape[2], len(TRAITS), requires_grad=True)
    bias = truth.float().mean(0).logit().requires_grad_()
    optimiser = torch.optim.Adam([weight, bias], RATE)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        logits = pooled(standard @ functional.dropout(weight, DROPOUT) + bias)
        loss = functional.binary_cross_entropy_with_logits(logits, truth.float(), reduction="sum")
        optimiser.zero_grad()
        (loss / len(cells) + DECAY * weight.square().sum()).backward()
        optimiser.step()
    folded = weight.detach() / deviation[:, None]
    return folded, bias.detach() - mean @ folded


def thresholds(logits: Tensor, truth: Tensor) -> Tensor:
    """The lowest logit, from even odds up, at which each region keeps PRECISION on dev."""
    chosen = torch.zeros(len(TRAITS))
    for index, trait in enumerate(TRAITS):
        scores, wanted = logits[:, index], truth[:, index]
        while (
            index >= TRAITS.index("sky")
            and wanted[scores > chosen[index]].float().mean() < PRECISION
        ):
            chosen[index] += 0.25
        said, ranked = scores > chosen[index], wanted[scores.argsort(descending=True)]
        average = (ranked.cumsum(0) / torch.arange(1, len(ranked) + 1))[ranked].mean()
        print(
            f"{trait}: AP {average:.2f}; above {chosen[index]:.2f}, "
            f"{(said & wanted).sum()} right of {said.sum()} said and {wanted.sum()} there"
        )
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="where features.py has been run")
    work = parser.parse_args().work
    torch.manual_seed(0)
    weight, bias = fit(*load(work, dev=False))
    cells, truth = load(work, dev=True)
    bias -= thresholds(pooled(cells @ weight + bias), truth)
    save_file({"weights": weight.contiguous(), "bias": bias}, WEIGHTS / "scenery.safetensors")


if __name__ == "__main__":
    main()

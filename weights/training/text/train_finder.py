"""Trains the finder on synthetic scenes and street photos."""

import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import corpus, trainer
from .finder import OFFSET, SCORE, Finder, cells, levelled
from .fonts import training_fonts
from .paint import Painter
from .phrases import Phrases
from .scenes import Scenes, Tile

_TILES = 10


def inputs(tiles: list[Tile]) -> Tensor:
    return torch.from_numpy(np.stack([levelled(tile.image) for tile in tiles]))


def tile_loss(finder: Finder, tiles: list[Tile]) -> Tensor:
    targets, unsure, measured, emphasis = (
        torch.from_numpy(np.stack([getattr(tile, name) for tile in tiles]))
        for name in ("targets", "unsure", "measured", "emphasis")
    )
    outputs = cells(finder(inputs(tiles)))
    logits, truth = outputs[..., SCORE], targets[..., SCORE]
    judged = torch.maximum(1 - unsure, truth)
    # A missed line is lost, while the reader can still turn down a false one.
    weights = judged * (1 + 0.5 * truth + emphasis)
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights)
    scores = logits.sigmoid() * judged
    dice = 1 - (2 * (scores * truth).sum() + 1) / (scores.sum() + truth.sum() + 1)

    at = measured.bool()
    found, wanted = outputs[at][:, OFFSET:], targets[at][:, OFFSET:]
    errors = functional.smooth_l1_loss(found, wanted, reduction="none", beta=0.03)
    offset = errors[:, 0] / wanted[:, 1].exp()  # what matters is its share of the height
    geometry = (0.8 * offset + 2 * errors[:, 1] + 2 * errors[:, 2]).sum() / (len(errors) + 1)
    return 8 * entropy + dice + geometry


def scenes(rng: random.Random, data: Path, work: Path, dev: bool) -> Scenes:
    rows = corpus.crops(data, "iiit5k", dev) + corpus.crops(data, "svt", dev)
    return Scenes(
        Painter(rng, corpus.backgrounds(data)),
        training_fonts(work),
        Phrases.installed(work),
        [corpus.grey(path) for path, _ in rows],
        [(corpus.grey(path), words) for path, words in corpus.streets(data, dev)],
    )


def main() -> None:
    options = trainer.arguments(__doc__, steps=42_000, quantise_from=0.85)
    rng = random.Random()
    training, dev = (scenes(rng, options.data, options.work, dev) for dev in (False, True))
    rng.seed("dev")
    checks = {
        "streets": [dev.street() for _ in range(80)],
        "synthetic": [dev.synthetic() for _ in range(40)],
    }
    finder = Finder()
    trainer.train(
        finder,
        options,
        rng,
        lambda: tile_loss(finder, [training.sample() for _ in range(_TILES)]),
        lambda: ", ".join(f"{name} {tile_loss(finder, checks[name]):.3f}" for name in checks),
    )


if __name__ == "__main__":
    main()

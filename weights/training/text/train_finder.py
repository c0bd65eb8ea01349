"""Trains the finder on synthetic scenes and street photos."""

import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..loop import DEVICE
from . import corpus, trainer
from .finder import ANGLE, LOG_HEIGHT, OFFSET, SCORE, Finder, cells, levelled
from .fonts import training_fonts
from .paint import Painter
from .phrases import Phrases
from .scenes import Scenes, Tile

_TILES = 8

Piece = list[np.ndarray]  # inputs, then the arrays of Tile that judge the outputs


def piece(tiles: list[Tile]) -> Piece:
    rows = [(levelled(t.image), t.targets, t.unsure, t.measured, t.emphasis) for t in tiles]
    return [np.stack(column) for column in zip(*rows, strict=True)]


def tile_loss(finder: Finder, pieces: list[Piece]) -> Tensor:
    pixels, targets, unsure, measured, emphasis = (
        torch.from_numpy(np.vstack(column)).to(DEVICE) for column in zip(*pieces, strict=True)
    )
    outputs = cells(finder(pixels))
    logits, truth = outputs[..., SCORE], targets[..., SCORE]
    judged = torch.maximum(1 - unsure, truth)
    # A missed line is lost, while the reader can still turn down a false one.
    weights = judged * (1 + 0.5 * truth + emphasis)
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights)
    scores = logits.sigmoid() * judged
    dice = 1 - (2 * (scores * truth).sum() + 1) / (scores.sum() + truth.sum() + 1)

    errors = functional.smooth_l1_loss(outputs, targets, reduction="none", beta=0.03)
    offset = errors[..., OFFSET] / targets[..., LOG_HEIGHT].exp()  # as a share of the height
    geometry = 0.8 * offset + 2 * errors[..., LOG_HEIGHT] + 2 * errors[..., ANGLE]
    geometry = (geometry * measured).sum() / (measured.sum() + 1)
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
    options = trainer.arguments(__doc__, steps=30_000, batch=8, quantise_from=0.85)
    rng = random.Random()
    training, dev = (scenes(rng, options.data, options.work, dev) for dev in (False, True))
    rng.seed("dev")
    checks = {
        "streets": [piece([dev.street() for _ in range(80)])],
        "synthetic": [piece([dev.synthetic() for _ in range(40)])],
    }
    feed = trainer.Feed(options, rng, lambda: piece([training.sample() for _ in range(_TILES)]))
    finder = Finder()
    trainer.train(
        finder,
        options,
        lambda: tile_loss(finder, feed.batch()),
        lambda: ", ".join(f"{name} {tile_loss(finder, checks[name]):.3f}" for name in checks),
    )


if __name__ == "__main__":
    main()

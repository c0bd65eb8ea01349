"""Trains the reader on synthetic lines and real word crops."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..loop import DEVICE
from . import corpus, trainer
from .alphabet import decode, encode, folded, known
from .fonts import training_fonts
from .lines import Lines
from .paint import Painter, resized
from .phrases import Phrases
from .reader import Reader
from .strips import GAP, HEIGHT, STRIDE, crop_strip

_ROWS, _COLUMNS = 16, 768
_LOSS_KNEE = 8.0


@dataclass
class Piece:
    """Strips packed side by side, so that no work is spent on padding."""

    pixels: np.ndarray
    spans: np.ndarray  # for each strip: its first frame among all rows, its frames, its letters
    letters: np.ndarray


def pack(source: Lines, rows: int = _ROWS) -> Piece:
    pixels = np.zeros((rows, HEIGHT, _COLUMNS), np.uint8)
    used, spans, texts, misfits = [0] * rows, [], [], 0
    while misfits < 4:
        strip, text = source.sample()
        width = strip.shape[1]
        row = next((row for row in range(rows) if used[row] + width <= _COLUMNS), None)
        if row is None:
            misfits += 1
            continue
        pixels[row, :, used[row] : used[row] + width] = strip
        spans.append(((row * _COLUMNS + used[row]) // STRIDE, width // STRIDE, len(text)))
        texts.append(text)
        used[row] += width + GAP
    return Piece(pixels, np.array(spans), np.array(encode("".join(texts)), np.int64))


def ctc_loss(reader: Reader, pieces: list[Piece]) -> Tensor:
    frames_each = _ROWS * _COLUMNS // STRIDE
    spans = np.vstack([np.add(one.spans, (n * frames_each, 0, 0)) for n, one in enumerate(pieces)])
    starts, lengths, counts = torch.from_numpy(spans).T.contiguous()
    frames = torch.arange(int(lengths.max()))[:, None] + starts
    frames = frames.clamp(max=len(pieces) * frames_each - 1).to(DEVICE)
    letters = torch.from_numpy(np.hstack([one.letters for one in pieces])).to(DEVICE)
    pixels = torch.from_numpy(np.vstack([one.pixels for one in pieces])).to(DEVICE)
    losses = functional.ctc_loss(
        reader(pixels)
        .flatten(0, 2)
        .log_softmax(1)
        .index_select(0, frames.flatten())
        .unflatten(0, frames.shape),
        letters,
        lengths,
        counts,
        reduction="none",
        zero_infinity=True,
    )
    # Illegible samples would otherwise give most of the gradient, and teach nothing.
    return (_LOSS_KNEE * (losses / _LOSS_KNEE).log1p()).mean()


def accuracy(reader: Reader, samples: list[tuple[np.ndarray, str]]) -> float:
    strips = [np.pad(strip, ((0, 0), (0, GAP))) for strip, _ in samples]
    path = reader(torch.from_numpy(np.hstack(strips))[None].to(DEVICE)).argmax(3).flatten().cpu()
    pieces = path.split([strip.shape[1] // STRIDE for strip in strips])
    texts = [decode(piece[:-1].tolist()) for piece in pieces]
    return float(
        np.mean([folded(a) == folded(b) for a, (_, b) in zip(texts, samples, strict=True)])
    )


def real_crops(data: Path) -> list[tuple[np.ndarray, str]]:
    samples = []
    for name in corpus.CROP_SETS:
        for path, text in corpus.crops(data, name, dev=False):
            crop = corpus.grey(path)
            height, width = crop.shape
            if known(text) and (height < 1.3 * width or len(text) < 3):  # not set vertically
                rows = min(height, 44)
                copies = 1 if name == "icdar2015" else 3  # most of that set is barely legible
                samples += [(resized(crop, width * rows / height, rows), text)] * copies
    return samples


def lines(rng: random.Random, data: Path, work: Path) -> Lines:
    painter = Painter(rng, corpus.backgrounds(data))
    return Lines(painter, training_fonts(work), Phrases.installed(work), real_crops(data))


def main() -> None:
    options = trainer.arguments(__doc__, steps=40_000, batch=8, quantise_from=0.5)
    rng = random.Random()
    training = lines(rng, options.data, options.work)
    dev = {
        name: [
            (crop_strip(corpus.grey(path)), text)
            for path, text in corpus.crops(options.data, name, dev=True)
        ]
        for name in corpus.CROP_SETS
    }
    feed = trainer.Feed(options, rng, lambda: pack(training))
    reader = Reader()
    trainer.train(
        reader,
        options,
        lambda: ctc_loss(reader, feed.batch()),
        lambda: ", ".join(f"{name} {accuracy(reader, dev[name]):.3f}" for name in dev),
    )


if __name__ == "__main__":
    main()

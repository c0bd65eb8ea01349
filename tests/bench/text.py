"""How much text Oasis and its peers read, and how fast. docs/benchmarks.md describes the sets.

To choose between weights or settings: python -m tests.bench.text DATA_FOLDER, on the dev sets.
"""

import json
import os
import sys
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import torch

from tests.library import BUILD, ROOT
from weights.training.text import corpus, trainer
from weights.training.text.reader import Reader as Network
from weights.training.text.strips import crop_strip
from weights.training.text.train_reader import accuracy as crop_accuracy

from . import text_speed
from .kept import kept
from .text_readers import READERS, Reader
from .text_sets import Case, sets, word_sets

CACHE = BUILD / "text-cache"
THREADS = len(os.sched_getaffinity(0))

# The peers are slow, so all three readers are compared on one picture in this many.
SAMPLING = {"iiit5k": 15, "icdar2013": 5, "accents": 10, "exact_lines": 10, "textures": 4}


def share_right(read: Reader, cases: Iterable[Case]) -> float:
    right, counts = zip(*(case.judge(read(case.picture)) for case in cases), strict=True)
    return round(sum(right) / sum(counts), 3)


@torch.no_grad()
def reader_alone(data: Path, dev: bool) -> dict[str, float]:
    """One cut of each crop, in PyTorch with the quantised weights."""
    network = Network()
    trainer.load(network, ROOT / "weights/text/checkpoints/reader.safetensors")
    network.eval().harden(1)
    results = {}
    for name, crops in word_sets(data, dev).items():
        samples = [(crop_strip(corpus.grey(path)), text) for path, text in crops]
        results[name] = round(crop_accuracy(network, samples), 3)
    return results


def end_to_end(data: Path, dev: bool, reader: str, sampling: dict[str, int]) -> dict[str, float]:
    read = READERS[reader](THREADS)
    return {
        name: share_right(read, islice(cases, 0, None, sampling.get(name, 1)))
        for name, cases in sets(data, CACHE, dev).items()
    }


def ours(data: Path, dev: bool) -> dict[str, dict[str, float]]:
    return {"oasis": end_to_end(data, dev, "oasis", {}), "reader_alone": reader_alone(data, dev)}


def accuracy(data: Path) -> dict[str, dict]:
    sampled = partial(end_to_end, data, False, sampling=SAMPLING)
    peers = (name for name in READERS if name != "oasis")
    sample = {name: kept(name, "rapidocr", partial(sampled, name)) for name in peers}
    sample["oasis"] = sampled("oasis")
    return ours(data, dev=False) | {"sample": sample}


def speed(data: Path) -> dict[str, dict]:
    return text_speed.measure(data)


if __name__ == "__main__":
    print(json.dumps(ours(Path(sys.argv[1]), dev=True), indent=2))

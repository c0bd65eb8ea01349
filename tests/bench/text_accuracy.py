"""How much text Oasis and its peers read. docs/text.md describes the sets."""

import argparse
import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import torch

from tests.library import ROOT
from weights.training.text import corpus, trainer
from weights.training.text.reader import Reader as Network
from weights.training.text.strips import crop_strip
from weights.training.text.train_reader import accuracy

from .text_readers import READERS, Reader
from .text_sets import Case, sets, word_sets


def share_right(read: Reader, cases: Iterable[Case]) -> tuple[float, int]:
    right, counts = zip(*(case.judge(read(case.picture)) for case in cases), strict=True)
    return sum(right) / sum(counts), sum(counts)


@torch.no_grad()
def report_crops(data: Path, dev: bool) -> None:
    """The reader alone: one cut of each crop, in PyTorch with the quantised weights."""
    network = Network()
    trainer.load(network, ROOT / "weights/text/checkpoints/reader.safetensors")
    network.eval().harden(1)
    for name, crops in word_sets(data, dev).items():
        samples = [(crop_strip(corpus.grey(path)), text) for path, text in crops]
        print(f"reader alone, {name}: {accuracy(network, samples):.1%} of {len(samples)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/ and text/")
    parser.add_argument("cache", type=Path, help="for the survey of fonts and the word lists")
    parser.add_argument("--dev", action="store_true", help="the sets to choose on, not the test")
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--sets", nargs="+", help="only these")
    parser.add_argument("--every", type=int, default=1, help="take one picture in this many")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--options", default="{}", help="JSON, in the reader's own terms")
    options = parser.parse_args()

    for reader in options.readers:
        read = READERS[reader](options.threads, options.options)
        for name, cases in sets(options.data, options.cache, options.dev).items():
            if name in (options.sets or [name]):
                share, count = share_right(read, islice(cases, 0, None, options.every))
                print(f"{reader}, {name}: {share:.1%} of {count}", flush=True)
    if "oasis" in options.readers and not options.sets:
        report_crops(options.data, options.dev)


if __name__ == "__main__":
    main()

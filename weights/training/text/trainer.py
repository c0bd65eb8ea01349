"""What the finder's and the reader's training share: options, a feed, and the quantiser's onset."""

import argparse
import multiprocessing
import random
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import torch
from safetensors.torch import load_file
from torch import Tensor

from .. import loop
from .layers import Network

_HARDEN_OVER = 0.08
_KEPT_PIECES = 6000

Piece = TypeVar("Piece")


def arguments(
    description: str | None, steps: int, batch: int, quantise_from: float
) -> argparse.Namespace:
    parser = loop.parser(description, steps)
    parser.set_defaults(batch=batch)
    parser.add_argument("--workers", type=int, default=1, help="processes that make samples")
    parser.add_argument(
        "--quantise-from",
        type=float,
        default=quantise_from,
        help="the share of the schedule after which the weights pass through the quantiser",
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    cv2.setNumThreads(1)
    return options


class Feed(Generic[Piece]):
    """Pieces of batches, made by other processes. A GPU outruns them, so it sees each a few times.

    `make` must draw its randomness from `rng`. Start the feed before the GPU is first used.
    """

    def __init__(
        self, options: argparse.Namespace, rng: random.Random, make: Callable[[], Piece]
    ) -> None:
        context = multiprocessing.get_context("fork")
        self._made = context.Queue(8 * options.batch)
        self._kept: deque[Piece] = deque(maxlen=_KEPT_PIECES)
        self._batch = options.batch
        self._owed = threading.Semaphore(0)
        # A resumed run must not make the same samples again.
        saves = [path.stat().st_mtime for path in options.work.glob("*.pt")]

        def work(worker: int) -> None:
            rng.seed(f"{options.seed} {worker} {saves}")
            while True:
                self._made.put(make())

        self._workers = [
            context.Process(target=work, args=(n,), daemon=True) for n in range(options.workers)
        ]
        for process in self._workers:
            process.start()
        self._kept.append(self._made.get())
        threading.Thread(target=self._collect, daemon=True).start()

    def _collect(self) -> None:
        while self._owed.acquire():
            self._kept.append(self._made.get())

    def batch(self) -> list[Piece]:
        if not all(process.is_alive() for process in self._workers):
            raise RuntimeError("a process that makes samples has died; its error is above")
        self._owed.release(self._batch)
        return random.choices(self._kept, k=self._batch)


def load(network: Network, path: Path) -> None:
    """Loads a float checkpoint, or the state that train() leaves."""
    is_checkpoint = path.suffix == ".safetensors"
    network.load_state_dict(
        load_file(path) if is_checkpoint else torch.load(path, "cpu")["network"]
    )


def train(
    network: Network,
    options: argparse.Namespace,
    loss_of_batch: Callable[[], Tensor],
    report: Callable[[], str],
) -> None:
    if options.start:
        load(network, options.start)
    network.to(loop.DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.precision = torch.bfloat16 if loop.DEVICE.type == "cuda" else torch.float32

    def loss_at(progress: float) -> Tensor:
        network.harden(min(max(progress - options.quantise_from, 0) / _HARDEN_OVER, 1))
        return loss_of_batch()

    loop.train(network, options, loop.Rates(0.014, 0.003, 0.03), loss_at, report)

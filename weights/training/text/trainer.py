"""The training loop of both networks: Muon, bf16, one thread, and resumable."""

import argparse
import random
import signal
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import cv2
import torch
from safetensors.torch import load_file
from torch import Tensor

from .layers import Network

_WARM_UP = 60
_DECAY_FROM = 0.35
_HARDEN_OVER = 0.08
_REPORT_EVERY = 250


def arguments(description: str | None, steps: int, quantise_from: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds coco/ and text/")
    parser.add_argument("work", type=Path, help="for caches and the state that a rerun resumes")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument(
        "--deadline",
        type=lambda text: datetime.fromisoformat(text).timestamp(),
        help="a date and time; the schedule is hurried as much as it takes to end by then",
    )
    parser.add_argument("--rate", type=float, default=1.0, help="multiplies the learning rates")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="a float checkpoint to train on from")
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


class Muon(torch.optim.Optimizer):
    """Momentum, made nearly orthogonal by Newton-Schulz steps (Jordan et al., 2024)."""

    def __init__(self, weights: list[Tensor], lr: float, decay: float) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.08)
            update = weight.grad.lerp(momentum, 0.92).permute(0, 2, 3, 1)
            x = update.reshape(len(weight), -1)
            x = (x / (x.norm() + 1e-12)).bfloat16()
            for _ in range(4):
                gram = x @ x.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                x = torch.addmm(x, polynomial, x, beta=3.4445)
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(x.view(update.shape).permute(0, 3, 1, 2), alpha=group["lr"])


def rate_at(step: int, progress: float) -> float:
    return min((step + 1) / _WARM_UP, 1.0, (1 - progress) / (1 - _DECAY_FROM))


def advanced(progress: float, options: argparse.Namespace, began: float) -> float:
    """The share of the schedule that is done after a step that `began` at the given time."""
    share = 1 / options.steps
    if options.deadline:
        time_left = max(options.deadline - began, 1e-3)
        share = max(share, (1 - progress) * (time.time() - began) / time_left)
    return min(progress + share, 1.0)


def load(network: Network, path: Path) -> None:
    """Loads a float checkpoint, or the state that train() leaves."""
    weights = load_file(path) if path.suffix == ".safetensors" else torch.load(path)["network"]
    network.load_state_dict(weights)


def train(
    network: Network,
    options: argparse.Namespace,
    rng: random.Random,
    loss_of_batch: Callable[[], Tensor],
    report: Callable[[], str],
) -> None:
    """Trains to the schedule's end, or until SIGTERM. A batch depends only on seed and step."""
    if options.start:
        load(network, options.start)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.precision = torch.bfloat16
    kernels: list[Tensor] = [weight for weight in network.parameters() if weight.dim() == 4]
    others = [weight for weight in network.parameters() if weight.dim() != 4]
    optimisers = [Muon(kernels, 0.0, 0.03), torch.optim.AdamW(others, 0.0, (0.9, 0.98), fused=True)]
    peak_rates = (0.014, 0.003)

    path, step, progress = options.work / f"{type(network).__name__.lower()}.pt", 0, 0.0
    if path.exists():
        state = torch.load(path)
        network.load_state_dict(state["network"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        step, progress = state["step"], state.get("progress", state["step"] / options.steps)

    stop: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stop.append(number))
    losses, since = [], time.process_time()
    while progress < 1 and not stop:
        began = time.time()
        rng.seed(f"{options.seed} {step}")
        network.harden(min(max(progress - options.quantise_from, 0) / _HARDEN_OVER, 1))
        loss = loss_of_batch()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for optimiser, peak in zip(optimisers, peak_rates, strict=True):
            optimiser.param_groups[0]["lr"] = peak * options.rate * rate_at(step, progress)
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item())
        step, progress = step + 1, advanced(progress, options, began)

        if stop or step % _REPORT_EVERY == 0 or progress == 1:
            saved = [optimiser.state_dict() for optimiser in optimisers]
            state = {"network": network.state_dict(), "optimisers": saved}
            torch.save(state | {"step": step, "progress": progress}, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            pace = (time.process_time() - since) / len(losses)
            with torch.no_grad():
                network.eval()
                figures = report()
                network.train()
            mean = sum(losses) / len(losses)
            print(
                f"step {step}, {progress:.0%}: loss {mean:.3f}, {pace:.3f} s, {figures}", flush=True
            )
            losses, since = [], time.process_time()

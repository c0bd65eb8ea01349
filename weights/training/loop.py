"""The training loop of every network: Muon, resumable, and on a GPU where there is one."""

import argparse
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

_WARM_UP = 60
_DECAY_FROM = 0.35
_REPORT_SECONDS = 75


def parser(description: str | None, steps: int) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("data", type=Path, help="the folder that holds coco/ and text/")
    flags.add_argument("work", type=Path, help="for caches and the state that a rerun resumes")
    flags.add_argument("--steps", type=int, default=steps)
    flags.add_argument(
        "--deadline",
        type=lambda text: datetime.fromisoformat(text).timestamp(),
        help="a date and time; the schedule is hurried as much as it takes to end by then",
    )
    flags.add_argument("--batch", type=int, help="lower it on a CPU")
    flags.add_argument("--rate", type=float, default=1.0, help="multiplies the learning rates")
    flags.add_argument("--seed", type=int, default=0)
    flags.add_argument("--start", type=Path, help="committed weights to train on from")
    return flags


def mixed_precision() -> torch.autocast:
    """Many CPUs only emulate bf16, far more slowly than they do f32."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda")


class Muon(torch.optim.Optimizer):
    """Momentum, made nearly orthogonal by Newton-Schulz steps (Jordan et al., 2024)."""

    def __init__(self, weights: list[nn.Parameter], decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "decay": decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for weight in group["params"]:
            by_shape.setdefault(weight.shape, []).append(weight)
        for weights in by_shape.values():
            gradients = torch.stack([one.grad for one in weights if one.grad is not None])
            state = self.state[weights[0]]
            momentum = state["momentum"] = gradients.lerp(state.get("momentum", gradients), 0.92)
            updates = _orthogonalised(gradients.lerp(momentum, 0.92).flatten(2))
            for weight, update in zip(weights, updates * group["lr"], strict=True):
                weight.mul_(1 - group["lr"] * group["decay"]).sub_(update.reshape(weight.shape))


def _orthogonalised(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    with mixed_precision():
        for _ in range(4):
            gram = x @ x.mT
            polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x.float()


@dataclass(frozen=True)
class Rates:
    kernels: float  # Muon's, for parameters of four dimensions
    others: float  # Adam's
    decay: float


def _advanced(progress: float, options: argparse.Namespace, began: float) -> float:
    """The share of the schedule that is done after a step that `began` at the given time."""
    share = 1 / options.steps
    if options.deadline:
        time_left = max(options.deadline - began, 1e-3)
        share = max(share, (1 - progress) * (time.time() - began) / time_left)
    return min(progress + share, 1.0)


def train(
    network: nn.Module,
    options: argparse.Namespace,
    rates: Rates,
    loss_at: Callable[[float], Tensor],
    report: Callable[[], str],
) -> None:
    """Trains to the schedule's end. SIGTERM saves the state and exits.

    `loss_at` is given the share of the schedule that is done.
    """
    kernels = [weight for weight in network.parameters() if weight.dim() == 4]
    others = [weight for weight in network.parameters() if weight.dim() != 4]
    adam = torch.optim.AdamW(others, 0.0, (0.9, 0.98), weight_decay=rates.decay / 3, fused=True)
    optimisers = {Muon(kernels, rates.decay): rates.kernels, adam: rates.others}

    path, step, progress = options.work / f"{type(network).__name__.lower()}.pt", 0, 0.0
    options.work.mkdir(parents=True, exist_ok=True)
    if path.exists():
        state = torch.load(path, DEVICE)
        network.load_state_dict(state["network"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        step, progress = state["step"], state["progress"]
    torch.manual_seed(options.seed << 32 | step)

    stop: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stop.append(number))
    losses, since = [], time.time()
    while progress < 1:
        began = time.time()
        loss = loss_at(progress)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        rate = options.rate * min((step + 1) / _WARM_UP, 1.0, (1 - progress) / (1 - _DECAY_FROM))
        for optimiser, peak in optimisers.items():
            optimiser.param_groups[0]["lr"] = peak * rate
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.detach())
        step, progress = step + 1, _advanced(progress, options, began)

        if stop or time.time() > since + _REPORT_SECONDS or progress == 1:
            saved = [optimiser.state_dict() for optimiser in optimisers]
            state = {"network": network.state_dict(), "optimisers": saved}
            torch.save(state | {"step": step, "progress": progress}, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            if stop:
                raise SystemExit(f"Stopped at step {step}; the same command resumes.")
            with torch.no_grad():
                network.eval()
                figures = report()
                network.train()
            mean = torch.stack(losses).mean()
            print(f"step {step}, {progress:.0%}: loss {mean:.3f}, {figures}", flush=True)
            losses, since = [], time.time()

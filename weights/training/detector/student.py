"""A detector that learns to do with fewer channels.

Channels that must go together share a gate. The square of a gate's gradient says what its channel
is worth (Molchanov et al., 2019), and those that are worth least for their cost are shut.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .network import BACKBONE, PROJECTION, STAGES, Detr, Weights, blocks, numbered

TILE = 32  # channels go by this many, which keeps the kernels' tiles full
_EPILOGUE = 32  # storing a result takes as long as this many products
_READING = 60  # fetching a weight from memory does, too
_CELLS, _QUERIES = 20 * 15, 100  # at 640x480


@dataclass(frozen=True)
class Link:
    """A layer, between two groups of channels. None is a group that is never thinned."""

    source: str | None
    target: str | None
    pixels: int


def _links(weights: Weights) -> dict[str, Link]:
    links, stream, pixels = {}, None, _CELLS * 64
    for stage in range(STAGES):
        for index, block in enumerate(blocks(weights, stage)):
            reduced, mixed, result = f"{block}.conv1", f"{block}.conv2", f"stage.{stage}"
            links[reduced] = Link(stream, reduced, pixels)
            pixels //= 4 if stage and not index else 1
            links[mixed] = Link(reduced, mixed, pixels)
            links[f"{block}.conv3"] = Link(mixed, result, pixels)
            if not index:
                links[f"{block}.downsample.0"] = Link(stream, result, pixels)
            stream = result
    links[PROJECTION] = Link(stream, None, _CELLS)
    for stack, tokens in (("encoder", _CELLS), ("decoder", _QUERIES)):
        for layer in numbered(weights, f"model.{stack}.layers", "fc1"):
            links[f"{layer}.fc1"] = Link(None, f"{layer}.fc1", tokens)
            links[f"{layer}.fc2"] = Link(f"{layer}.fc1", None, tokens)
    return links


class Trained(nn.Module):
    """A layer's weights, scaled so that one learning rate suits every row and column."""

    def __init__(self, weight: Tensor, bias: Tensor, inputs: Tensor) -> None:
        super().__init__()
        self.shape = weight.shape
        loudness = inputs.flatten(0, -2).float().square().mean(0).sqrt()
        loudness = loudness.clamp(loudness.mean() / 2).view(1, -1, 1, 1)
        kernel = (weight if weight.dim() == 4 else weight[..., None, None]) * loudness
        rows = kernel.flatten(1).norm(dim=1)
        self.rows = nn.Buffer(rows.clamp(rows.mean() / 10))
        self.units = nn.Buffer(self.rows.view(-1, 1, 1, 1) / loudness)
        self.kernel = nn.Parameter(kernel / self.rows.view(-1, 1, 1, 1))
        self.bias = nn.Parameter(bias / self.rows)

    def forward(self, gate: Tensor | None) -> tuple[Tensor, Tensor]:
        units = self.units if gate is None else self.units * gate.view(1, -1, 1, 1)
        return (self.kernel * units).view(self.shape), self.bias * self.rows


class Student(nn.Module):
    def __init__(self, weights: Weights, pixels: Tensor) -> None:
        super().__init__()
        self.frozen, self.links = weights, _links(weights)
        layers = {}

        def adopt(name: str, inputs: Tensor) -> None:
            if name in self.links:
                layers[name] = Trained(weights[f"{name}.weight"], weights[f"{name}.bias"], inputs)

        with torch.no_grad():
            Detr(weights, adopt)(pixels)
        self.layers = layers
        self.trained = nn.ModuleList(layers.values())
        self.sizes = {
            link.target: layers[name].shape[0] for name, link in self.links.items() if link.target
        }
        self.gates = nn.Buffer(pixels.new_ones(sum(self.sizes.values())))
        self.worth = nn.Buffer(torch.zeros_like(self.gates))
        self._counts: dict[str, int] = {}

    def by_group(self, values: Tensor) -> dict[str, Tensor]:
        return dict(zip(self.sizes, values.split(list(self.sizes.values())), strict=True))

    def counts(self) -> dict[str, int]:
        if not self._counts:
            gates = self.by_group(self.gates.cpu())
            self._counts = {group: int(gate.sum()) for group, gate in gates.items()}
        return self._counts

    def weights(self) -> Weights:
        """With shut channels at zero. A backward pass through them updates each channel's worth."""

        def weigh(gradient: Tensor) -> None:
            squares = gradient.square() * self.gates
            self.worth.lerp_(squares / (squares.sum() + 1e-30), 0.02)

        all_gates = self.gates.clone().requires_grad_()
        all_gates.register_hook(weigh)
        gates, weights = self.by_group(all_gates), dict(self.frozen)
        for name, link in self.links.items():
            weight, bias = self.layers[name](gates[link.source] if link.source else None)
            is_dropped = link.source and not self.counts()[link.source]
            weights |= {f"{name}.weight": weight, f"{name}.bias": bias * 0 if is_dropped else bias}
        return weights

    def cost(self, counts: dict[str, int]) -> float:
        """The time that the gated layers take, in multiply-adds."""
        total = 0
        for name, link in self.links.items():
            shape = self.layers[name].shape
            outputs = counts[link.target] if link.target else shape[0]
            depth = (counts[link.source] if link.source else shape[1]) * shape[2:].numel()
            if depth:
                total += outputs * (link.pixels * (depth + _EPILOGUE) + depth * _READING)
        return total

    def _thinner(self, group: str) -> dict[str, int]:
        """The counts that change when `group` loses a tile. Its last takes the block with it."""
        block, _, layer = group.rpartition(".")
        if self.counts()[group] > TILE:
            return {group: self.counts()[group] - TILE}
        if self.counts()[group] and layer.startswith("conv") and not block.endswith(".0"):
            return {f"{block}.conv1": 0, f"{block}.conv2": 0}
        return {}

    def thin_to(self, budget: float) -> None:
        counts = self.counts()
        if self.cost(counts) <= budget:
            return
        gates = self.gates.cpu()
        ranked = {
            group: worth.sort(descending=True)
            for group, worth in self.by_group(self.worth.cpu().where(gates > 0, -1)).items()
        }
        while (cost := self.cost(counts)) > budget:
            options = []
            for group in counts:
                if change := self._thinner(group):
                    worth = float(ranked[group].values[change[group] : counts[group]].sum())
                    options.append((worth / (cost - self.cost(counts | change)), change))
            counts.update(min(options, key=lambda option: option[0])[1])
        for group, gate in self.by_group(gates).items():
            gate[ranked[group].indices[counts[group] :]] = 0
        self.gates.copy_(gates)

    @torch.no_grad()
    def cut_out(self) -> Weights:
        """The trained layers without their shut channels, and the stem, which is unchanged."""
        weights, kept = self.weights(), self.by_group(self.gates.bool())
        renamed: dict[str, str] = {}
        for stage in range(STAGES):
            left = [block for block in blocks(weights, stage) if kept[f"{block}.conv1"].any()]
            renamed |= dict(zip(left, blocks(weights, stage), strict=False))

        result = {name: weights[name] for name in weights if name.startswith(f"{BACKBONE}.conv1")}
        for name, link in self.links.items():
            block = ".".join(name.split(".")[: BACKBONE.count(".") + 3])
            if name.startswith(BACKBONE) and block not in renamed:
                continue
            rows, columns = (
                kept[one] if one else slice(None) for one in (link.target, link.source)
            )
            new = name.replace(block, renamed.get(block, block))
            result[f"{new}.weight"] = weights[f"{name}.weight"][rows][:, columns]
            result[f"{new}.bias"] = weights[f"{name}.bias"][rows]
        return result

"""Turns a float checkpoint into the integers that engine/models/text/network.c runs."""

import argparse
import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from . import trainer
from .alphabet import ALPHABET
from .finder import Finder
from .layers import Network, quantise
from .reader import Reader
from .train_finder import piece, scenes
from .train_reader import lines, pack

_CLIPPED_SHARE = 2e-6  # of activations, which buys finer steps for the rest
_PANEL = 16


def activation_steps(network: Network, batches: Iterable[Tensor]) -> list[float]:
    """What one unit of each layer's output bytes stands for.

    A layer has one step for all channels, since 2-bit weights cannot absorb one for each, and a
    residual layer has the step of its input.
    """
    peaks = []
    for pixels in batches:
        x, row = network.stem(pixels), []
        for layer in network.layers:
            x = layer(x)
            row.append(float(x.flatten().topk(int(x.numel() * _CLIPPED_SHARE) + 1).values[-1]))
        peaks.append(row)
    groups = np.cumsum([not layer.residual for layer in network.layers])
    highs = np.mean(peaks, 0)
    return [float(highs[groups == group].max()) / 255 for group in groups]


def two_bit_rows(levels: Tensor) -> Tensor:
    """Packs rows of -3, -1, 1 and 3 as kernels/kernels.h describes."""
    codes = ((levels + 3) / 2).to(torch.uint8).view(len(levels), -1, 4, 4)
    packed = sum(codes[:, :, group] << 2 * group for group in range(4))
    return torch.as_tensor(packed).flatten(1).view(torch.int8)


def _arrays(
    levels: Tensor, unit: Tensor, bias: Tensor, step: float, bits: int
) -> dict[str, Tensor]:
    """For a layer whose output is (levels . bytes) * unit + bias."""
    return {
        "weights": two_bit_rows(levels) if bits == 2 else levels.to(torch.int8),
        "bias": (bias / unit).round().clamp(-(2**30), 2**30).to(torch.int32),
        "scale": unit / step,
    }


def integers(network: Network, steps: list[float]) -> dict[str, Tensor]:
    layers: list[dict[str, Tensor]] = []
    shapes, input_step = [], network.INPUT_SCALE
    for layer, step in zip(network.layers, steps, strict=True):
        levels, scale = quantise(layer.weight, layer.bits)
        rows, norm = levels.permute(0, 2, 3, 1).flatten(1), layer.norm
        assert norm.running_mean is not None and norm.running_var is not None
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        unit, bias = scale.flatten() * gain * input_step, norm.bias - norm.running_mean * gain
        padding = layer.padding
        if not layers:
            bias -= rows.sum(1) * unit * network.INPUT_MEAN
            padding = network.input_padding
        layers.append(_arrays(rows, unit, bias, step, layer.bits))
        window = (*levels.shape[2:], *layer.stride, *padding)
        shapes.append((len(rows), *window, layer.residual, layer.bits))
        input_step = step

    weight, bias = network.head()
    spare = -len(weight) % _PANEL
    levels, scale = quantise(weight, 8)
    unit = functional.pad(scale.flatten() * input_step, (0, spare), value=1)
    levels, bias = functional.pad(levels, (0, 0, 0, spare)), functional.pad(bias, (0, spare))
    layers.append(_arrays(levels, unit, bias, 1, 8))
    shapes.append((len(levels), 1, 1, 1, 1, 0, 0, False, 8))

    named = {
        f"{n}.{part}": array for n, parts in enumerate(layers) for part, array in parts.items()
    }
    return {"layers": torch.tensor(shapes, dtype=torch.int32), **named}


def _save(arrays: dict[str, Tensor], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: array.contiguous() for name, array in arrays.items()}, path)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=("finder", "reader"))
    parser.add_argument("source", type=Path, help="a trainer's state, or a float checkpoint")
    parser.add_argument("data", type=Path, help="the folder that holds coco/ and text/")
    parser.add_argument("work", type=Path, help="for caches")
    parser.add_argument("--into", type=Path, default=Path(__file__).parents[2] / "text")
    options = parser.parse_args()

    rng, extras = random.Random("calibration"), {}
    network: Network
    if options.network == "finder":
        network, tiles = Finder(), scenes(rng, options.data, options.work, dev=False)
        batches = [piece([tiles.sample() for _ in range(16)])[0] for _ in range(6)]
    else:
        network, strips = Reader(), lines(rng, options.data, options.work)
        batches = [pack(strips).pixels for _ in range(4)]
        extras["alphabet"] = torch.tensor([0, *map(ord, ALPHABET)], dtype=torch.int32)

    # Kernels are rounded to half precision first, so that the checkpoint gives the same export.
    name = f"{options.network}.safetensors"
    checkpoint = options.into / "checkpoints" / name
    trainer.load(network, options.source)
    state = network.state_dict()
    _save({key: x.half() if x.dim() == 4 else x for key, x in state.items()}, checkpoint)
    trainer.load(network, checkpoint)
    network.eval().harden(1)
    _save(
        integers(network, activation_steps(network, map(torch.from_numpy, batches))) | extras,
        options.into / name,
    )


if __name__ == "__main__":
    main()

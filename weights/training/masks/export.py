"""Writes the head as the engine reads it: float weights, and the range of each layer's result.

The engine quantises it as it loads, so the file is also the checkpoint.
"""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from .network import Layer, MaskHead
from .samples import Cutter

HEAD = Path(__file__).parents[2] / "masks/head.safetensors"


def _hint_range(hints: Tensor) -> Tensor:
    rows = hints.flatten(0, -2)
    return torch.stack([rows.amin(0) - 1e-3, rows.amax(0) + 1e-3, rows.mean(0)])


@torch.no_grad()
def export(
    model: MaskHead, projections: dict[str, np.ndarray], cutter: Cutter, batches: list[list[Tensor]]
) -> None:
    seen: dict[str, list[Tensor]] = {}

    def note(name: str, _: Layer, inputs: object, output: Tensor) -> None:
        row = torch.stack([output.amax((0, 2, 3)), output.mean((0, 2, 3))])
        seen.setdefault(name, []).append(row)

    for name, layer in model.named_modules():
        if isinstance(layer, Layer):
            layer.register_forward_hook(partial(note, name))
    model.eval()
    for fine, coarse, labels, _ in batches:
        model(fine.float(), coarse.float(), labels)

    arrays = {name: torch.from_numpy(array) for name, array in projections.items()}
    arrays |= {name: value for name, value in model.state_dict().items() if value.ndim}
    for name, rows in seen.items():
        peak, mean = torch.stack(rows)[:, 0].amax(0), torch.stack(rows)[:, 1].mean(0)
        arrays[name] = torch.stack([0 * peak, peak.clamp(peak.max() / 20), mean])

    # What each layer that joins several inputs takes in.
    hints = [_hint_range(model.names), _hint_range(model.places)]
    arrays["coarse"] = torch.hstack([torch.from_numpy(cutter.coarse_range), *hints])
    for name, values, (low, high, _) in zip(
        ("names", "places"), (model.names[:, None], model.places), hints, strict=True
    ):
        arrays[f"{name}.bytes"] = ((values - low) * 255 / (high - low)).round().to(torch.uint8)
    arrays["up.0.input"] = torch.hstack([arrays["down.2.1"], arrays["down.1.1"]])
    arrays["up.1.input"] = torch.hstack([arrays["up.0.1"], arrays["down.0.1"]])
    arrays["up.2.input"] = torch.hstack([arrays["up.1.1"], torch.from_numpy(cutter.fine_range)])

    def stored(name: str, value: Tensor) -> Tensor:
        if name.startswith("logit"):  # the kernels make sixteen outputs at a time
            value = torch.cat([value, value.new_zeros(15, *value.shape[1:])])
        is_large = name.endswith(".weight") and value.ndim > 1
        return value.to(torch.bfloat16 if is_large else value.dtype).contiguous()

    HEAD.parent.mkdir(exist_ok=True)
    save_file({name: stored(name, value) for name, value in arrays.items()}, HEAD)


def load() -> tuple[MaskHead, dict[str, np.ndarray]]:
    """The committed head, and its projections."""
    arrays = {name: value.float() for name, value in load_file(HEAD).items()}
    projections = {name: value.numpy() for name, value in arrays.items() if "project" in name}
    cutter = Cutter(projections)
    model = MaskHead(cutter.fine_range.shape[1], cutter.coarse_range.shape[1])
    arrays |= {name: arrays[name][:1] for name in ("logit.weight", "logit.bias")}
    model.load_state_dict({name: arrays.get(name, old) for name, old in model.state_dict().items()})
    return model.eval(), projections

"""Writes the head as the engine reads it: float weights, and the range of each layer's result.

The engine quantises it as it loads, so the file is also the checkpoint.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from .features import KEPT, Projection
from .network import Layer, MaskHead

HEAD = Path(__file__).parents[2] / "masks/head.safetensors"
LIGHT_PROJECTIONS = HEAD.with_name("light-projections.safetensors")


def _hint_range(hints: Tensor) -> Tensor:
    rows = hints.flatten(0, -2)
    return torch.stack([rows.amin(0) - 1e-3, rows.amax(0) + 1e-3, rows.mean(0)])


def projection_arrays(index: int, projection: Projection) -> dict[str, Tensor]:
    name, (weight, bias), reach = f"project.{index}", projection.layer(), projection.reach
    parts = {"weight": weight, "bias": bias, "input_mean": projection.input_mean}
    arrays = {f"{name}.{part}": value for part, value in parts.items()}
    return arrays | {name: torch.stack([-reach, reach, 0 * reach])}


@torch.no_grad()
def export(model: MaskHead, run_examples: Callable[[], object], path: Path) -> None:
    seen: dict[str, list[Tensor]] = {}

    def note(name: str, _: Layer, inputs: object, output: Tensor) -> None:
        row = torch.stack([output.amax((0, 2, 3)), output.mean((0, 2, 3))]).float()
        seen.setdefault(name, []).append(row)

    for name, layer in model.named_modules():
        if isinstance(layer, Layer):
            layer.register_forward_hook(partial(note, name))
    model.eval()
    run_examples()

    state = model.state_dict().items()
    arrays = {name: value for name, value in state if value.ndim and "project" not in name}
    for index, projection in enumerate(model.projections):
        arrays |= projection_arrays(index, projection)
    for name, rows in seen.items():
        peak, mean = torch.stack(rows)[:, 0].amax(0), torch.stack(rows)[:, 1].mean(0)
        arrays[name] = torch.stack([0 * peak, peak.clamp(peak.max() / 20), mean])

    # What each layer that joins several inputs takes in.
    hints = [_hint_range(model.names), _hint_range(model.places)]
    arrays["coarse"] = torch.hstack(
        [*(arrays[f"project.{i}"] for i in range(1, len(model.project))), *hints]
    )
    for name, values, (low, high, _) in zip(
        ("names", "places"), (model.names[:, None], model.places), hints, strict=True
    ):
        arrays[f"{name}.bytes"] = ((values - low) * 255 / (high - low)).round().to(torch.uint8)
    arrays["up.0.input"] = torch.hstack([arrays["down.2.1"], arrays["down.1.1"]])
    arrays["up.1.input"] = torch.hstack([arrays["up.0.1"], arrays["down.0.1"]])
    picture = model.names.new_tensor([[-2.0] * 4, [2.0] * 4, [0.0] * 4])
    arrays["up.2.input"] = torch.hstack([arrays["up.1.1"], picture, arrays["project.0"]])

    def stored(name: str, value: Tensor) -> Tensor:
        if name.startswith("logit"):  # the kernels make sixteen outputs at a time
            value = torch.cat([value, value.new_zeros(15, *value.shape[1:])])
        is_large = name.endswith(".weight") and value.ndim > 1
        return value.to(torch.bfloat16 if is_large else value.dtype).cpu().contiguous()

    save_file({name: stored(name, value) for name, value in arrays.items()}, path)


def load(path: Path = HEAD) -> MaskHead:
    arrays = {name: value.float() for name, value in load_file(path).items()}
    arrays |= {name: arrays[name][:1] for name in ("logit.weight", "logit.bias")}
    names = [f"project.{index}" for index in range(len(KEPT))]
    model = MaskHead(tuple(arrays[f"{name}.weight"].shape[1] for name in names))
    for name in names:
        weight = arrays[f"{name}.weight"]
        lengths = arrays[f"{name}.lengths"] = weight.norm(dim=1) / 4
        arrays[f"{name}.directions"] = (weight / lengths[:, None])[..., None, None]
        arrays[f"{name}.reach"] = arrays[name][1]
    model.load_state_dict({name: arrays.get(name, old) for name, old in model.state_dict().items()})
    return model.eval()

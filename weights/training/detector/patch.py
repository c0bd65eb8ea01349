"""The file that turns the published detector into the light one.

It holds the whole backbone, and those layers of the transformer that differ. A layer is
NAME.levels (bytes), times NAME.rows for each output and NAME.columns for each input, and NAME.bias.
"stage.N.kept" says which of the published stage's channels are left, for further training.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from .network import BACKBONE, Weights

PATCH = Path(__file__).parents[2] / "detector/light/patch.safetensors"


def _rounded(weight: Tensor) -> dict[str, Tensor]:
    kernel = weight.reshape(*weight.shape[:2], -1)
    evened = kernel / (kernel.square().mean((1, 2), True).sqrt() + 1e-12)
    columns = evened.square().mean((0, 2), True).sqrt() + 1e-6
    rows = (kernel / columns).abs().amax((1, 2), True) / 127 + 1e-20
    levels = (kernel / columns / rows).round().to(torch.int8).view(weight.shape)
    return {"levels": levels, "rows": rows.flatten(), "columns": columns.flatten()}


def save(layers: Weights, path: Path) -> None:
    arrays: Weights = {}
    for name, value in layers.items():
        layer, _, part = name.rpartition(".")
        parts = _rounded(value.contiguous()) if part == "weight" else {part: value}
        arrays |= {f"{layer}.{part}": one.cpu().contiguous() for part, one in parts.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(arrays, path)


def applied(published: Weights, path: Path = PATCH) -> Weights:
    arrays = load_file(path)
    for layer in [name.removesuffix(".levels") for name in arrays if name.endswith(".levels")]:
        levels, rows, columns = (arrays.pop(f"{layer}.{p}") for p in ("levels", "rows", "columns"))
        units = torch.outer(rows, columns)
        arrays[f"{layer}.weight"] = levels * (
            units[..., None, None] if levels.dim() == 4 else units
        )
    return {name: one for name, one in published.items() if not name.startswith(BACKBONE)} | arrays

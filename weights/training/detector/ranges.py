"""Measures the range of every activation that the engine holds in bytes.

python -m weights.training.detector.ranges COCO_FOLDER/train
"""

import argparse
import fnmatch
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.numpy import save_file
from torch import Tensor
from transformers import DetrForObjectDetection

from . import coco, reference

RANGES = Path(__file__).parents[2] / "detector/ranges.safetensors"
BACKBONE = "model.backbone.model"
PHOTOS = 160

# Chosen by how closely the engine follows the float model on the dev split. For the stem and each
# stage: the share of photos in which a channel's peak is not clipped, and the evenness. Early
# layers have many pixels and amplify rounding, so they clip; in late ones a peak is an object.
BACKBONE_RULES = ((0.6, 0.0), (0.6, 0.1), (0.8, 0.1), (0.98, 0.3), (1.0, 0.25))
HIDDEN_EVENNESS = 0.5
TOKEN_EVENNESS = 0.5
QUIETEST = 1e-3

# By range, [photo][lowest, highest, mean][channel].
Measurements = dict[str, np.ndarray]


def _sources(model: DetrForObjectDetection) -> dict[str, tuple[str, bool]]:
    """For each of the engine's ranges, a module and whether it is that module's input."""
    sources = {"stem": (f"{BACKBONE}.maxpool", False)}
    for stage in range(4):
        for block, _ in model.get_submodule(f"{BACKBONE}.layer{stage + 1}").named_children():
            for step, part in enumerate(("reduce", "spatial", "expand"), 1):
                module = f"{BACKBONE}.layer{stage + 1}.{block}.act{step}"
                sources[f"stage.{stage}.{block}.{part}"] = (module, False)

    inputs = {"self.placed": "self_attn.q_proj", "self.plain": "self_attn.v_proj"}
    inputs |= {"self.mixed": "self_attn.o_proj", "input": "mlp.fc1", "up": "mlp.fc2"}
    crossing = {"cross.placed": "encoder_attn.q_proj", "cross.mixed": "encoder_attn.o_proj"}
    for stack, parts in (("encoder", inputs), ("decoder", inputs | crossing)):
        for layer, _ in model.get_submodule(f"model.{stack}.layers").named_children():
            for part, module in parts.items():
                sources[f"{stack}.{layer}.{part}"] = (
                    f"model.{stack}.layers.{layer}.{module}",
                    True,
                )
    sources["memory.placed"] = ("model.decoder.layers.0.encoder_attn.k_proj", True)
    sources["memory.plain"] = ("model.decoder.layers.0.encoder_attn.v_proj", True)
    return {name: at for name, at in sources.items() if not name.startswith("decoder.0.self")}


def measure(photos: list[coco.Photo]) -> Measurements:
    model = reference.load()
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def note(name: str, values: Tensor) -> None:
        values = values.flatten(0, -2)
        seen[name].append(torch.stack([values.amin(0), values.amax(0), values.mean(0)]))

    for name, (module, before) in _sources(model).items():
        reference.watch(model, module, partial(note, name), before=before)
    for photo in photos:
        model(pixel_values=reference.prepare(Image.open(photo.path)))
    return {name: torch.stack(rows).numpy() for name, rows in seen.items()}


def _widen(reach: np.ndarray, evenness: float) -> np.ndarray:
    """Moves each channel's reach towards the widest, on a log scale.

    A channel that was quiet on these photos may be loud on others, so it needs the most headroom.
    """
    widest = reach.max()
    return np.maximum(reach, widest * QUIETEST) ** (1 - evenness) * widest**evenness


def _backbone_reach(measurements: Measurements, name: str) -> np.ndarray:
    stage = -1 if name == "stem" else int(name.split(".")[1])
    quantile, evenness = BACKBONE_RULES[stage + 1]
    # A stage's blocks add in place, so they share their steps.
    sharing = fnmatch.filter(measurements, f"stage.{stage}.*.expand")
    names = sharing if name in sharing else [name]
    peaks = [np.quantile(measurements[one][:, 1], quantile, axis=0) for one in names]
    return _widen(np.max(peaks, axis=0), evenness)


def choose(measurements: Measurements) -> dict[str, np.ndarray]:
    """By range, [low, high, mean][channel]."""
    zero, one = -reference.MEAN / reference.DEVIATION, (1 - reference.MEAN) / reference.DEVIATION
    ranges = {"input": np.stack([zero, one, np.zeros(3)])}

    for name, seen in measurements.items():
        lowest, highest, mean = seen[:, 0].min(0), seen[:, 1].max(0), seen[:, 2].mean(0)
        if name.startswith(("stem", "stage")):
            low, high = 0 * mean, _backbone_reach(measurements, name)
        elif name.endswith(".up"):
            low, high = 0 * mean, _widen(highest, HIDDEN_EVENNESS)
        else:
            reach = _widen((highest - lowest) / 2, TOKEN_EVENNESS)
            low, high = (lowest + highest) / 2 - reach, (lowest + highest) / 2 + reach
        ranges[name] = np.stack([low, high, mean])
    return {name: rows.astype(np.float32) for name, rows in ranges.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a COCO folder, not one that is reported on")
    photos = coco.read_photos(parser.parse_args().photos)
    save_file(choose(measure(photos[:PHOTOS])), RANGES)


if __name__ == "__main__":
    main()

"""Measures the factors that even out the inputs and the weights of the decoder's layers.

python -m weights.training.vlm.balances COCO_FOLDER

Rounding costs least when each channel is as large in the inputs as in the weights.
The tower gains next to nothing from this.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor, nn

from .probe import CAPTION, Question
from .reference import Reference, tile

BALANCES = Path(__file__).parents[2] / "vlm/balances.safetensors"
PHOTOS, TOKENS = 12, 20
QUESTIONS = (CAPTION, Question("What kind of place is this?"))
FLOOR = 0.02  # of the mean size, for channels that the photos leave idle


def layers(reference: Reference) -> dict[str, list[nn.Linear]]:
    """By the engine's name, the published layers that share an input."""
    found = {"rough_logits": [reference.model.lm_head]}
    for index, block in enumerate(reference.model.model.text_model.layers):
        attention, mlp = block.self_attn, block.mlp
        found |= {
            f"decoder.{index}.inputs": [attention.q_proj, attention.k_proj, attention.v_proj],
            f"decoder.{index}.output": [attention.o_proj],
            f"decoder.{index}.expand": [mlp.gate_proj, mlp.up_proj],
            f"decoder.{index}.contract": [mlp.down_proj],
        }
    return found


def sizes(rows: Tensor) -> Tensor:
    size = rows.square().mean(0).sqrt()
    return size + FLOOR * size.mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a COCO folder, not one that is reported on")
    photos = sorted(parser.parse_args().photos.glob("*.jpg"))
    reference, seen = Reference(), defaultdict(list)
    groups = layers(reference)

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        """The first token of a prompt is huge, and unlike any other."""
        rows = inputs[0][0]
        seen[layer].append(rows[len(rows) > 1 :])

    for group in groups.values():
        group[0].register_forward_pre_hook(note)
    for index, photo in enumerate(photos[:: len(photos) // PHOTOS][:PHOTOS]):
        _, picture = reference.look(tile(Image.open(photo)))
        reference.write(picture, QUESTIONS[index % len(QUESTIONS)], TOKENS)

    balances = {}
    for name, group in groups.items():
        weights: Tensor = torch.cat([layer.weight for layer in group])
        balance = (sizes(weights - weights.mean(0)) / sizes(torch.cat(seen[group[0]]))).sqrt()
        balances[name] = balance.bfloat16()
    save_file(balances, BALANCES)


if __name__ == "__main__":
    main()

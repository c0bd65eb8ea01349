"""Simulates narrower weights and a shorter tower, to show what each would cost.

python -m weights.training.vlm.formats COCO_FOLDER

Each variant is fed the captions of the f32 model, and differs from it in one thing.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor, nn

from .probe import CAPTION
from .reference import Reference, tile

PHOTOS, TOKENS, GROUP = 6, 32, 32
HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 6) / 8


def rounded(weights: Tensor, bits: int) -> Tensor:
    """Rotated as in the engine, and with a scale for each small group, which is finer than it."""
    groups = (weights.reshape(-1, len(HADAMARD)) @ HADAMARD).reshape(-1, GROUP)
    step = groups.abs().amax(1, keepdim=True) / (2 ** (bits - 1) - 0.5)
    levels = ((groups / step).floor() + 0.5) * step
    return (levels.reshape(-1, len(HADAMARD)) @ HADAMARD).reshape(weights.shape)


@contextmanager
def narrowed(part: nn.Module, bits: int) -> Iterator[None]:
    kept = {layer: layer.weight.data for layer in part.modules() if isinstance(layer, nn.Linear)}
    for layer, weights in kept.items():
        layer.weight.data = rounded(weights, bits)
    yield
    for layer, weights in kept.items():
        layer.weight.data = weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a COCO folder, not one that is reported on")
    paths = sorted(parser.parse_args().photos.glob("*.jpg"))[:PHOTOS]
    reference, tiles = Reference(), [tile(Image.open(path)) for path in paths]
    model = reference.model.model
    stages, pictures = zip(*map(reference.look, tiles), strict=True)
    captions = [reference.write(picture, CAPTION, TOKENS) for picture in pictures]

    def report(variant: str, seen: list[Tensor]) -> None:
        same = []
        for picture, caption in zip(seen, captions, strict=True):
            fed = reference.prompt(CAPTION) + caption[:-1]
            logits = reference.run(picture, fed, logits_to_keep=len(caption)).logits[0]
            same.append(logits.argmax(1) == torch.tensor(caption))
        every = torch.cat(same)
        print(f"{variant}: {every.float().mean():.1%} of {len(every)} tokens", flush=True)

    for dropped in (1, 2):
        features = [model.vision_model.post_layernorm(one[-1 - dropped]) for one in stages]
        report(f"tower without its last {dropped}", [*map(model.connector, features)])
    with narrowed(model.vision_model.encoder, 4):
        report("tower in 4 bits", [reference.look(pixels)[1] for pixels in tiles])
    for bits in (4, 6, 8):
        with narrowed(model.text_model.layers, bits):
            report(f"decoder in {bits} bits", [*pictures])


if __name__ == "__main__":
    main()

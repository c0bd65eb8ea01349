"""The engine's vision-language model beside the published one in f32."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from weights.training.vlm.probe import CAPTION, Probe
from weights.training.vlm.reference import Reference, tile

PHOTOS, TOKENS = 30, 32


def same_top_token(photos: Iterable[Image.Image]) -> dict[str, float]:
    """The engine is fed each caption that PyTorch writes, and picks every next token."""
    probe, reference = Probe(), Reference()
    same: list[bool] = []
    for pixels in map(tile, photos):
        written = reference.write(reference.look(pixels)[1], CAPTION, TOKENS)
        probe.look(pixels)
        same.extend(probe.first_choices(CAPTION, written) == written)
    return {"tokens": len(same), "share": round(float(np.mean(same)), 3)}


def on_photos(folder: Path) -> dict[str, float]:
    return same_top_token(map(Image.open, sorted(folder.glob("*.jpg"))[:PHOTOS]))

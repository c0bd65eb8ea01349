"""Any mask format to pixels, by pycocotools."""

import numpy as np
from pycocotools import mask as rle


def encoded(mask: dict | list, height: int, width: int) -> dict:
    if isinstance(mask, dict):
        return rle.frPyObjects(mask, *mask["size"])
    rings = mask if isinstance(mask[0], list) else [mask]
    scaled = [
        (np.reshape(ring, (-1, 2)) * (width, height) / 1000).ravel().tolist() for ring in rings
    ]
    return rle.merge(rle.frPyObjects(scaled, height, width))


def filled(mask: dict | list, height: int, width: int) -> np.ndarray:
    return rle.decode(encoded(mask, height, width)).astype(bool)

"""The finder: for every 4x4 cell of a picture, whether a line's middle runs through it, and how.

It knows only lines of SMALLEST to LARGEST pixels. Larger ones are found in halved copies.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from .layers import Layer, Network

CELL = 4
SMALLEST, LARGEST = 6.0, 40.0
UNIT_HEIGHT = 16.0

# A cell's outputs: the logit; the way down to the middle of the line, in units of CELL;
# log(height / UNIT_HEIGHT); and the line's angle, clockwise in radians.
SCORE, OFFSET, LOG_HEIGHT, ANGLE = range(4)

_WIDTH = 64


def levelled(grey: np.ndarray) -> np.ndarray:
    """The finder's input: each cell, set to the mean and deviation of the 5x5 cells around it.

    Faint text then looks like any other. Sides are whole cells.
    """
    pixels = grey.astype(np.float32)
    size = (grey.shape[1] // CELL, len(grey) // CELL)
    by_cell = (cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in (pixels, pixels**2))
    mean, square = (cv2.blur(x, (5, 5), borderType=cv2.BORDER_REPLICATE) for x in by_cell)
    gain = 60 / (np.sqrt(np.maximum(square - mean**2, 0)) + 8)
    gain, offset = (
        cv2.resize(x, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        for x in (gain, 128.5 - mean * gain)
    )
    return np.clip(pixels * gain + offset, 0, 255).astype(np.uint8)


class Finder(Network):
    def __init__(self) -> None:
        kernels = ((3, 3), (3, 5), (3, 3), (3, 5), (1, 7))
        layers = [
            Layer(CELL * CELL, 32),
            Layer(32, 32),
            Layer(32, _WIDTH, stride=(2, 2)),
            *(Layer(_WIDTH, _WIDTH, kernel, residual=True) for kernel in kernels),
            Layer(_WIDTH, 2 * _WIDTH, (1, 1)),
        ]
        super().__init__(CELL, layers)
        self.head_rows = nn.Parameter(torch.randn(16, 2 * _WIDTH) * 0.01)
        self.head_bias = nn.Parameter(torch.tensor([-2.0, 0, 0, 0] * 4))

    def head(self) -> tuple[Tensor, Tensor]:
        return self.head_rows, self.head_bias


def cells(outputs: Tensor) -> Tensor:
    """Unfolds the finder's outputs, of which each position holds 2x2 cells."""
    batch, rows, columns, _ = outputs.shape
    blocks = outputs.view(batch, rows, columns, 2, 2, 4).transpose(2, 3)
    return blocks.reshape(batch, 2 * rows, 2 * columns, 4)

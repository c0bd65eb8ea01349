"""Random views of a few photos, drawn where the network trains."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ..loop import DEVICE
from . import reference

SIDE = 640  # photos are kept stretched to a square
_SHAPES = ((480, 640), (480, 640), (448, 672), (640, 480))


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape, device=DEVICE).uniform_(low, high)


def random_shape() -> tuple[int, int]:
    return _SHAPES[int(torch.randint(len(_SHAPES), ()))]


class Album:
    def __init__(self, paths: Sequence[Path]) -> None:
        def read(path: Path) -> tuple[np.ndarray, np.ndarray]:
            photo = Image.open(path).convert("RGB")
            return np.array(photo.resize((SIDE, SIDE))), np.array(photo.size, np.float32)

        with ThreadPoolExecutor() as pool:
            pixels, sizes = zip(*pool.map(read, paths), strict=True)
        self.pixels = torch.from_numpy(np.stack(pixels)).to(DEVICE).movedim(3, 1)
        self.sizes = torch.from_numpy(np.stack(sizes)).to(DEVICE)

    def __len__(self) -> int:
        return len(self.pixels)

    def grid(self, chosen: Tensor, shape: tuple[int, int], reach: float) -> Tensor:
        """Where each pixel of a view lies in its photo. `reach` is the widest log of the zoom."""
        count, sizes = len(chosen), self.sizes[chosen]
        scale = (sizes.prod(1, True) / (shape[0] * shape[1])).sqrt()
        scale = scale * (uniform(-reach, reach, count, 1) + uniform(-0.13, 0.13, count, 2)).exp()
        across, down = scale[:, 0] * shape[1], scale[:, 1] * shape[0]
        across = across * uniform(-1, 1, count).sign()
        angle = uniform(-1, 1, count) ** 3 * 0.4
        cos, sin = angle.cos(), angle.sin()
        linear = torch.stack([across * cos, -down * sin, across * sin, down * cos], 1)
        linear = linear.view(count, 2, 2) / sizes[:, :, None]
        slack = (1 - linear.abs().amax(2, True)).abs() + 0.15
        matrix = torch.cat([linear, slack * uniform(-1, 1, count, 2, 1)], 2)
        rows, columns = (((torch.arange(n, device=DEVICE) + 0.5) * 2 / n - 1) for n in shape)
        x, y, shift = matrix[:, None, None].unbind(4)
        return x * columns[:, None] + (y * rows[:, None, None] + shift)

    def draw(self, chosen: Tensor, grid: Tensor, beyond: str) -> Tensor:
        """RGB from 0 to 1, with its colours shaken. `beyond` is a padding mode of grid_sample."""
        count = len(chosen)
        centred = self.pixels[chosen] / 255 - 0.45
        pixels = functional.grid_sample(centred, grid, "bilinear", beyond, align_corners=False)
        saturation = uniform(0.5, 1.4, count, 1, 1) * (uniform(0, 1, count, 1, 1) > 0.05)
        mixing = torch.eye(3, device=DEVICE) * saturation + (1 - saturation) / 3
        mixing = mixing * uniform(0.65, 1.3, count, 1, 1) + uniform(-1, 1, count, 3, 3) ** 3 * 0.15
        pixels = (mixing @ pixels.flatten(2)).view_as(pixels) + uniform(0.33, 0.55, count, 1, 1, 1)
        return pixels.clamp(0, 1)


def photographed(pixels: Tensor) -> Tensor:
    """The detector's input, as a softer, sharper or noisier camera would give it."""
    blurred = functional.avg_pool2d(pixels, 3, 1, 1, count_include_pad=False)
    pixels = pixels.lerp(blurred, uniform(-0.9, 0.7, len(pixels), 1, 1, 1))
    pixels = pixels + torch.randn_like(pixels) * uniform(0, 1, len(pixels), 1, 1, 1) ** 4 * 0.03
    channels = zip(pixels.clamp(0, 1).unbind(1), reference.MEAN, reference.DEVIATION, strict=True)
    return torch.stack([(one - mean) / deviation for one, mean, deviation in channels], 3).movedim(
        3, 1
    )

"""The head's inputs: the detector's maps, cut down to few channels and cut out around each box."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..detector import reference
from ..detector.network import Outputs

# Channels kept of the backbone's stages, finest first, and of the encoder's result.
KEPT = (32, 64, 192, 64, 128)
REACH = 6.0  # a kept channel's bytes span this many deviations each way
MARGIN = 0.125  # of the box, added on each side


def maps(outputs: Outputs) -> list[Tensor]:
    """Channels last."""
    return [one.movedim(1, 3) for one in (*outputs.stages, outputs.encoded)]


def picture(pixels: Tensor) -> Tensor:
    """From the detector's input to R, G, B and 0, as the engine's bytes do from -2 to 2."""
    mean, deviation = (pixels.new_tensor(one) for one in (reference.MEAN, reference.DEVIATION))
    return functional.pad(pixels.movedim(1, 3) * deviation + mean, (0, 1)) * 4 - 2


class Projection(nn.Module):
    """Starts as the principal components, which leaves the head less to learn from few photos."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.input_mean = nn.Buffer(torch.zeros(inputs))
        self.lengths = nn.Buffer(torch.ones(outputs))
        self.reach = nn.Buffer(torch.ones(outputs))
        self.directions = nn.Parameter(torch.zeros(outputs, inputs, 1, 1))

    @torch.no_grad()
    def fit(self, rows: Tensor) -> None:
        variances, directions = torch.linalg.eigh(rows.double().T.cov())
        deviations = variances.flip(0)[: len(self.reach)].sqrt()
        gains = (deviations / deviations.median()).sqrt()  # whitened half way
        self.input_mean.copy_(rows.float().mean(0))
        self.lengths.copy_(gains / deviations / 4)
        self.reach.copy_(REACH * gains)
        # Four times as long, they learn a quarter as fast as the rest.
        self.directions.copy_(4 * directions.flip(1).T[: len(gains), :, None, None])

    def layer(self) -> tuple[Tensor, Tensor]:
        weight = self.directions.flatten(1) * self.lengths[:, None]
        return weight, -(weight * self.input_mean).sum(1)

    def forward(self, values: Tensor) -> Tensor:
        return functional.linear(values, *self.layer()).clamp(-self.reach, self.reach)


def with_margin(boxes: Tensor) -> Tensor:
    return boxes + MARGIN * (boxes - boxes.roll(2, -1))


def cut(values: Tensor, regions: Tensor, cells: int, mode: str = "bilinear") -> Tensor:
    """From [picture][y][x][channel] and [picture][object][4] to [object][y][x][channel]."""
    steps = (torch.arange(cells, device=regions.device) + 0.5) / cells
    left, top, right, bottom = (regions[..., None, None] * 2 - 1).unbind(2)
    x, y = left + (right - left) * steps, top + (bottom - top) * steps[:, None]
    grid = torch.stack(torch.broadcast_tensors(x, y), 4).flatten(1, 2)
    cells_of = functional.grid_sample(values.movedim(3, 1).float(), grid, mode, "border", False)
    return cells_of.movedim(1, 3).reshape(-1, cells, cells, values.shape[3])

"""The mask head: a small U-Net on the features within and around one object's box."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .features import KEPT, Projection, cut

GRID = 40  # cells a side of the result; coarse features are sampled at half that
CLASSES = 91
HINT_CHANNELS = 16
CHANNEL_DROPOUT = 0.1


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, values: Tensor) -> Tensor:
        return self.norm(self.conv(values)).relu_()


def _doubled(values: Tensor) -> Tensor:
    return functional.interpolate(values, scale_factor=2, mode="bilinear")


class MaskHead(nn.Module):
    def __init__(self, widths: tuple[int, ...] = (256, 512, 1024, 2048, 256)) -> None:
        """`widths` are the channels of the detector's maps."""
        super().__init__()
        self.projections = list(map(Projection, widths, KEPT))
        self.project = nn.ModuleList(self.projections)
        fine_channels, coarse_channels = 4 + KEPT[0], sum(KEPT[1:])
        half = GRID // 2
        self.names = nn.Parameter(torch.zeros(CLASSES, HINT_CHANNELS))
        steps = (torch.arange(half) + 0.5) / half * torch.pi
        waves = [torch.cos(steps * k).expand(half, half) for k in range(1, HINT_CHANNELS // 2 + 1)]
        self.places = nn.Parameter(torch.stack(waves + [wave.T for wave in waves], 2))

        def level(first: Layer, outputs: int) -> nn.Sequential:
            return nn.Sequential(first, Layer(first.conv.out_channels, outputs))

        self.down = nn.ModuleList(
            [
                level(Layer(coarse_channels + 2 * HINT_CHANNELS, 64, 1), 64),
                level(Layer(64, 128, stride=2), 128),
                level(Layer(128, 128, stride=2), 128),
            ]
        )
        self.up = nn.ModuleList(
            [
                level(Layer(128 + 128, 64, 1), 64),
                level(Layer(64 + 64, 64, 1), 32),
                level(Layer(32 + fine_channels, 32, 1), 32),
            ]
        )
        self.logit = nn.Conv2d(32, 1, 3, padding=1)

    def forward(
        self, picture: Tensor, maps: list[Tensor], regions: Tensor, labels: Tensor
    ) -> Tensor:
        """Takes what features.py makes. Gives [object][GRID][GRID] logits."""
        finest, *others = (project(one) for project, one in zip(self.project, maps, strict=True))
        fine = torch.cat([cut(one, regions, GRID) for one in (picture, finest)], 3)
        coarse = torch.cat([cut(one, regions, GRID // 2) for one in others], 3)
        shape = (*coarse.shape[:3], HINT_CHANNELS)
        names = self.names[labels]
        if self.training:  # most classes have few examples, and some have none
            names = names * (torch.rand_like(names[:, :1]) > 0.25)
            coarse = coarse * functional.dropout(
                torch.ones_like(coarse[:, :1, :1]), CHANNEL_DROPOUT
            )
        hints = [names[:, None, None].expand(shape), self.places.expand(shape)]
        values = torch.cat([coarse, *(hint.to(coarse.dtype) for hint in hints)], 3).movedim(3, 1)

        skips = [fine.movedim(3, 1)]
        for level in self.down:
            values = level(values)
            skips.append(values)
        for level, skip in zip(self.up, skips[-2::-1], strict=True):
            values = level(torch.cat([_doubled(values), skip], 1))
        return self.logit(values)[:, 0].float()

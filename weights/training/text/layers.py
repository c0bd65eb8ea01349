"""The one kind of layer that both networks are made of, and its quantisers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

Pair = tuple[int, int]


def quantise(weight: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """Integer levels, and a scale for each output channel.

    Two bits give -3, -1, 1 and 3, with the step that suits a normal distribution. Eight give at
    most 63 either way, which keeps every CPU path of the engine exact.
    """
    axes = tuple(range(1, weight.dim()))
    if bits == 2:
        scale = weight.square().mean(axes, keepdim=True).sqrt() * 0.5 + 1e-12
        return (weight / (2 * scale)).floor().clamp(-2, 1) * 2 + 1, scale
    scale = weight.abs().amax(axes, keepdim=True) / 63 + 1e-12
    return (weight / scale).round(), scale


class Layer(nn.Module):
    """Convolution, batch norm, the input added back if `residual`, and ReLU."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: Pair = (3, 3),
        stride: Pair = (1, 1),
        padding: Pair | None = None,
        residual: bool = False,
        bits: int = 8,
    ) -> None:
        super().__init__()
        self.stride = stride
        self.padding = padding or (kernel[0] // 2, kernel[1] // 2)
        self.residual = residual
        self.bits = bits
        self.hardness = 0.0  # how far the weights are moved to their quantised values
        self.weight = nn.Parameter(
            torch.randn(outputs, inputs, *kernel) * (inputs * kernel[0] * kernel[1]) ** -0.5
        )
        self.norm = nn.BatchNorm2d(outputs, momentum=0.05)
        nn.init.constant_(self.norm.weight, 0.4 if residual else 1.0)

    def forward(self, x: Tensor) -> Tensor:
        weight: Tensor = self.weight
        if self.hardness:
            with torch.no_grad():
                levels, scale = quantise(weight, self.bits)
                error = (levels * scale - weight) * self.hardness
            weight = weight + error  # the gradient passes straight through
        y = self.norm(functional.conv2d(x, weight.to(x.dtype), None, self.stride, self.padding))
        return functional.relu_(y.add_(x) if self.residual else y)


class Network(nn.Module):
    """Bytes, folded into blocks, through `layers` and a linear head."""

    INPUT_MEAN = 128.0
    INPUT_SCALE = 1 / 64

    def __init__(self, block: int, layers: list[Layer]) -> None:
        super().__init__()
        self.block = block
        self.layers = layers
        self.body = nn.Sequential(*layers)
        self.precision = torch.float32
        # The first layer is padded before the mean is taken off, since the engine pads with 0.
        self.input_padding, layers[0].padding = layers[0].padding, (0, 0)

    def head(self) -> tuple[Tensor, Tensor]:
        """Weights (outputs, channels) and biases."""
        raise NotImplementedError

    def harden(self, hardness: float) -> None:
        for layer in self.layers:
            layer.hardness = hardness

    def stem(self, pixels: Tensor) -> Tensor:
        rows, columns = self.input_padding
        blocks = functional.pixel_unshuffle(pixels[:, None], self.block)
        blocks = functional.pad(blocks, (columns, columns, rows, rows))
        x = blocks.to(self.precision, memory_format=torch.channels_last)
        return (x - self.INPUT_MEAN) * self.INPUT_SCALE

    def forward(self, pixels: Tensor) -> Tensor:
        """Bytes (batch, height, width) to floats (batch, rows, columns, outputs)."""
        features = self.body(self.stem(pixels)).permute(0, 2, 3, 1)
        weight, bias = self.head()
        return functional.linear(features, weight.to(features.dtype)).float() + bias

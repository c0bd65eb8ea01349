"""The reader: a strip in, CTC logits for every fourth column out."""

import torch
from torch import Tensor, nn

from .alphabet import ALPHABET, CLASSES, traits
from .layers import Layer, Network

_WIDTH = 256


def _sharing() -> Tensor:
    """Which rows of the head add up to each class, so that rare letters learn from their kin."""
    names = sorted({trait for character in ALPHABET for trait in traits(character)})
    shared = torch.zeros(CLASSES, len(names))
    for index, character in enumerate(ALPHABET):
        for trait in traits(character):
            shared[index + 1, names.index(trait)] = 0.7
    return torch.cat([torch.eye(CLASSES), shared], 1)


class Reader(Network):
    def __init__(self) -> None:
        layers = [
            Layer(4, 32),
            Layer(32, 64, stride=(2, 2)),
            Layer(64, 64, residual=True, bits=2),
            Layer(64, 64, residual=True, bits=2),
            Layer(64, 128, stride=(2, 1), bits=2),
            Layer(128, 128, residual=True, bits=2),
            Layer(128, _WIDTH, (3, 1), padding=(0, 0), bits=2),
            *(Layer(_WIDTH, _WIDTH, (1, k), residual=True, bits=2) for k in (3, 5, 5, 3)),
        ]
        super().__init__(2, layers)
        self.sharing = nn.Buffer(_sharing(), persistent=False)
        self.head_rows = nn.Parameter(torch.randn(self.sharing.shape[1], _WIDTH) * 0.01)
        self.head_bias = nn.Parameter(torch.zeros(CLASSES))
        self.head_bias.data[0] = 4.0  # most frames are blank

    def head(self) -> tuple[Tensor, Tensor]:
        return self.sharing @ self.head_rows, self.head_bias

"""DETR as plain functions of its weights, which may have any widths and any number of blocks.

Weights have their published names. Batch norms are folded into the convolutions.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from . import reference
from .reference import REPOSITORY, REVISION

BACKBONE = "model.backbone.conv_encoder.model"
PROJECTION = "model.input_projection"
STAGES = 4
_HEADS = 8
_LEAST_SCORE = 0.05  # what is below it is all but never right

Weights = dict[str, Tensor]
Watcher = Callable[[str, Tensor], None]  # sees each layer's name and input, channels last


def published() -> Weights:
    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION))
    for norm in [name.removesuffix(".running_var") for name in weights if "running_var" in name]:
        gain, bias, mean, variance = (
            weights.pop(f"{norm}.{part}")
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        layer = norm.replace(".bn", ".conv").replace("downsample.1", "downsample.0")
        gain = gain / (variance + 1e-5).sqrt()
        weights[f"{layer}.weight"] = weights[f"{layer}.weight"] * gain.view(-1, 1, 1, 1)
        weights[f"{layer}.bias"] = bias - mean * gain
    return {name: value for name, value in weights.items() if value.is_floating_point()}


def numbered(weights: Weights, prefix: str, layer: str) -> Iterator[str]:
    """PREFIX.0, PREFIX.1 and so on, for as long as they have that layer."""
    names = (f"{prefix}.{index}" for index in itertools.count())
    return itertools.takewhile(lambda name: f"{name}.{layer}.weight" in weights, names)


def blocks(weights: Weights, stage: int) -> Iterator[str]:
    return numbered(weights, f"{BACKBONE}.layer{stage + 1}", "conv1")


@dataclass
class Outputs:
    stages: list[Tensor]  # [picture][channel][row][column], as are the next two
    projected: Tensor
    encoded: Tensor
    decoded: Tensor
    logits: Tensor
    boxes: Tensor  # centre and size


def _positions(like: Tensor) -> Tensor:
    _, channels, rows, columns = like.shape
    rates = 1e4 ** (-torch.arange(channels // 4, device=like.device) / (channels // 4))

    def waves(count: int) -> Tensor:
        angles = torch.arange(1, count + 1, device=like.device)[:, None] * 2 * math.pi / count
        return torch.stack([(angles * rates).sin(), (angles * rates).cos()], 2).flatten(1)

    halves = torch.broadcast_tensors(waves(rows)[:, None], waves(columns)[None])
    return torch.cat(halves, 2).flatten(0, 1)


@dataclass
class Detr:
    weights: Weights
    watch: Watcher | None = None

    def _parameters(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _convolve(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        if self.watch:
            self.watch(name, x.movedim(1, 3))
        weight, bias = self._parameters(name)
        return functional.conv2d(x, weight, bias, stride, weight.shape[2] // 2)

    def _linear(self, name: str, x: Tensor) -> Tensor:
        if self.watch:
            self.watch(name, x)
        return functional.linear(x, *self._parameters(name))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self._parameters(name))

    def _backbone(self, pixels: Tensor) -> list[Tensor]:
        x = pixels.contiguous(memory_format=torch.channels_last)
        x = functional.max_pool2d(self._convolve(f"{BACKBONE}.conv1", x, 2), 3, 2, 1).relu()
        stages = []
        for stage in range(STAGES):
            for index, block in enumerate(blocks(self.weights, stage)):
                stride = 2 if stage and not index else 1
                y = self._convolve(f"{block}.conv1", x).relu_()
                y = self._convolve(f"{block}.conv2", y, stride).relu_()
                x = x if index else self._convolve(f"{block}.downsample.0", x, stride)
                x = self._convolve(f"{block}.conv3", y).add_(x).relu_()
            stages.append(x)
        return stages

    def _attend(self, name: str, x: Tensor, *inputs: Tensor) -> Tensor:
        queries, keys, values = (
            self._linear(f"{name}.{part}_proj", one).unflatten(2, (_HEADS, -1)).transpose(1, 2)
            for part, one in zip("qkv", inputs, strict=True)
        )
        mixed = functional.scaled_dot_product_attention(queries, keys, values)
        change = self._linear(f"{name}.out_proj", mixed.transpose(1, 2).flatten(2))
        return self._norm(f"{name}_layer_norm", x + change)

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        change = self._linear(f"{layer}.fc2", self._linear(f"{layer}.fc1", x).relu())
        return self._norm(f"{layer}.final_layer_norm", x + change)

    def __call__(self, pixels: Tensor) -> Outputs:
        stages = self._backbone(pixels)
        projected = self._convolve(PROJECTION, stages[-1])
        memory, places = projected.flatten(2).mT, _positions(projected)
        for layer in numbered(self.weights, "model.encoder.layers", "fc1"):
            placed = memory + places
            memory = self._attend(f"{layer}.self_attn", memory, placed, placed, memory)
            memory = self._feed_forward(layer, memory)

        queries, keys = self.weights["model.query_position_embeddings.weight"], memory + places
        x = queries.new_zeros(len(pixels), *queries.shape)
        for layer in numbered(self.weights, "model.decoder.layers", "fc1"):
            placed = x + queries
            x = self._attend(f"{layer}.self_attn", x, placed, placed, x)
            x = self._attend(f"{layer}.encoder_attn", x, x + queries, keys, memory)
            x = self._feed_forward(layer, x)
        x = self._norm("model.decoder.layernorm", x)

        with torch.autocast(x.device.type, enabled=False):
            boxes = self._linear("bbox_predictor.layers.0", x).relu()
            boxes = self._linear("bbox_predictor.layers.1", boxes).relu()
            boxes = self._linear("bbox_predictor.layers.2", boxes).sigmoid()
            logits = self._linear("class_labels_classifier", x)
        return Outputs(stages, projected, memory.mT.reshape(projected.shape), x, logits, boxes)

    def detect(self, photo: Image.Image) -> list[reference.Detection]:
        """What has any chance of being right, with the model's own scores."""
        outputs = self(reference.prepare(photo).to(self.weights[f"{PROJECTION}.bias"].device))
        found = reference.detections(
            outputs.logits[0].cpu().numpy(), outputs.boxes[0].cpu().numpy()
        )
        return [one for one in found if one.score > _LEAST_SCORE]


def on_device(weights: Weights, device: torch.device) -> Weights:
    return {
        name: value.to(device, memory_format=torch.channels_last)
        if value.dim() == 4
        else value.to(device)
        for name, value in weights.items()
    }

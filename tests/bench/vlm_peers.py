"""The published vision tower and connector in OpenVINO and ONNX Runtime."""

from pathlib import Path

from . import runtimes

TILE = (512, 512)
ONNX, INT8 = runtimes.FOLDER / "tower.onnx", runtimes.FOLDER / "tower-int8.xml"
CALIBRATION_PHOTOS = 4  # only its speed is measured


def _export() -> None:
    import torch

    from weights.training.vlm.reference import Reference

    class FromPixels(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            model = Reference().model.model
            self.tower, self.connector = model.vision_model, model.connector

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            """A whole tile needs no mask, and has every position in order."""
            embeddings = self.tower.embeddings
            patches = embeddings.patch_embedding(pixels.permute(2, 0, 1)[None] / 127.5 - 1)
            tokens = patches.flatten(2).transpose(1, 2) + embeddings.position_embedding.weight
            encoded = self.tower.encoder(inputs_embeds=tokens).last_hidden_state
            return self.connector(self.tower.post_layernorm(encoded))

    example = torch.zeros(*TILE, 3, dtype=torch.uint8)
    torch.onnx.export(FromPixels().eval(), (example,), ONNX, dynamo=False, opset_version=17)


def prepare(calibration_photos: Path) -> None:
    runtimes.FOLDER.mkdir(exist_ok=True)
    if not ONNX.exists():
        _export()
    if not INT8.exists():
        runtimes.quantize(ONNX, INT8, calibration_photos, CALIBRATION_PHOTOS, TILE)

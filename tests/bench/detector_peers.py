"""The published detector in other runtimes, set up as their own guides advise for latency."""

from pathlib import Path

from . import runtimes
from .runtimes import FOLDER, Runner

WIDTH, HEIGHT = 640, 480
ONNX, INT8 = FOLDER / "detr.onnx", FOLDER / "detr-int8.xml"
CALIBRATION_PHOTOS = 64


def _export() -> None:
    import torch

    from weights.training.detector import reference

    class FromPixels(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = reference.load()
            self.model.set_attn_implementation("eager")

        def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            mean, deviation = torch.tensor(reference.MEAN), torch.tensor(reference.DEVIATION)
            values = (pixels.float() / 255 - mean) / deviation
            output = self.model(pixel_values=values[None].permute(0, 3, 1, 2))
            return output.logits[0], output.pred_boxes[0]

    example = torch.zeros(HEIGHT, WIDTH, 3, dtype=torch.uint8)
    torch.onnx.export(FromPixels().eval(), (example,), ONNX, dynamo=False, opset_version=17)


def prepare(calibration_photos: Path) -> None:
    FOLDER.mkdir(exist_ok=True)
    if not ONNX.exists():
        _export()
    if not INT8.exists():
        runtimes.quantize(ONNX, INT8, calibration_photos, CALIBRATION_PHOTOS, (WIDTH, HEIGHT))


def openvino_int8(precision: str | None = None) -> Runner:
    return runtimes.in_openvino(INT8, precision)


def onnx_runtime_f32() -> Runner:
    return runtimes.in_onnx_runtime(ONNX)

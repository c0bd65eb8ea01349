"""The published detector in other runtimes, set up as their own guides advise for latency."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tests.library import BUILD

from .timing import working_pixels

WIDTH, HEIGHT = 640, 480
FOLDER = BUILD / "peers"
ONNX, INT8 = FOLDER / "detr.onnx", FOLDER / "detr-int8.xml"
CALIBRATION_PHOTOS = 64

# From HEIGHT x WIDTH RGB bytes to logits and boxes.
Runner = Callable[[np.ndarray], list[np.ndarray]]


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


def _quantize(photos: Path) -> None:
    import nncf
    import openvino

    samples = [working_pixels(path) for path in sorted(photos.glob("*.jpg"))[:CALIBRATION_PHOTOS]]
    model = nncf.quantize(
        openvino.convert_model(ONNX),
        nncf.Dataset(samples),
        subset_size=len(samples),
        model_type=nncf.ModelType.TRANSFORMER,
    )
    openvino.save_model(model, INT8, compress_to_fp16=False)


def prepare(calibration_photos: Path) -> None:
    FOLDER.mkdir(exist_ok=True)
    if not ONNX.exists():
        _export()
    if not INT8.exists():
        _quantize(calibration_photos)


def openvino_int8(precision: str | None = None) -> Runner:
    """Layers that are not int8 run in bf16 where the CPU has it, unless `precision` is given."""
    import openvino

    settings = {"PERFORMANCE_HINT": "LATENCY"}
    if precision:
        settings["INFERENCE_PRECISION_HINT"] = precision
    request = openvino.Core().compile_model(INT8, "CPU", settings).create_infer_request()
    return lambda pixels: list(request.infer([pixels]).values())


def onnx_runtime_f32() -> Runner:
    import onnxruntime

    session = onnxruntime.InferenceSession(ONNX, providers=["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {session.get_inputs()[0].name: pixels})

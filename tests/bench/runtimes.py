"""ONNX models in other runtimes, set up as their own guides advise for latency."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tests.library import BUILD

from .timing import working_pixels

FOLDER = BUILD / "peers"

# From RGB bytes to the model's outputs.
Runner = Callable[[np.ndarray], list[np.ndarray]]


def quantize(onnx: Path, int8: Path, photos: Path, count: int, size: tuple[int, int]) -> None:
    import nncf
    import openvino

    samples = [working_pixels(path, size) for path in sorted(photos.glob("*.jpg"))[:count]]
    model = nncf.quantize(
        openvino.convert_model(onnx),
        nncf.Dataset(samples),
        subset_size=len(samples),
        model_type=nncf.ModelType.TRANSFORMER,
    )
    openvino.save_model(model, int8, compress_to_fp16=False)


def in_openvino(model: Path, precision: str | None = None) -> Runner:
    """Layers that are not int8 run in bf16 where the CPU has it, unless `precision` is given."""
    import openvino

    settings = {"PERFORMANCE_HINT": "LATENCY"}
    if precision:
        settings["INFERENCE_PRECISION_HINT"] = precision
    request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
    return lambda pixels: list(request.infer([pixels]).values())


def in_onnx_runtime(model: Path) -> Runner:
    import onnxruntime

    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {session.get_inputs()[0].name: pixels})

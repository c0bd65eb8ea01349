"""The detector beside its peers."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from tests import library

from . import detector_peers as peers
from .kept import kept
from .timing import Contender, cold_start, element, milliseconds, timed

BOXES_ONLY = "oasisdescribe sections=objects masks=false"

# The curve of speed against accuracy, beside the default of 640.
SIZES = {f"oasis_size_{size}": size for size in (576, 512, 448)}


def _engine(size: int = 640) -> Callable[[np.ndarray], object]:
    return partial(library.Context().objects, masks=False, size=size)


CONTENDERS = {
    "oasis": Contender(partial(timed, _engine)),
    **{name: Contender(partial(timed, partial(_engine, size=one))) for name, one in SIZES.items()},
    "openvino_int8": Contender(partial(timed, peers.openvino_int8)),
    "onnxruntime_f32": Contender(partial(timed, peers.onnx_runtime_f32)),
    "oasis_one_thread": Contender(partial(timed, _engine), {"OMP_NUM_THREADS": "1"}),
    "element_1080p_nv12": Contender(partial(element, BOXES_ONLY, 1920, 1080)),
    "element_4k_nv12": Contender(partial(element, BOXES_ONLY, 3840, 2160)),
    "oasis_avx2": Contender(partial(timed, _engine), {"OASIS_CPU": "avx2"}),
    "openvino_int8_avx2": Contender(
        partial(timed, partial(peers.openvino_int8, "f32")), {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    ),
}

# Each is the first time over the second.
RATIOS = (
    ("openvino_int8", "oasis"),
    ("onnxruntime_f32", "oasis"),
    ("openvino_int8_avx2", "oasis_avx2"),
    ("oasis_one_thread", "oasis"),
    ("element_1080p_nv12", "oasis"),
    ("element_4k_nv12", "oasis"),
)


def speed(data: Path) -> dict:
    peers.prepare(data / "coco/train")
    packed = Path(os.environ["OASIS_MODEL_DIR"], "detector.oasis")
    photo = min((data / "coco/test").glob("*.jpg"))
    times = milliseconds(photo, CONTENDERS)
    subprocess.run([library.BUILD / "tests/bench/profile", packed], check=True)
    return {
        "milliseconds": times,
        "ratios": {f"{a} / {b}": round(times[a] / times[b], 2) for a, b in RATIOS},
        "cold_start": cold_start(photo, "--sections=objects", "--masks=false"),
    }


def accuracy(data: Path) -> dict:
    # Imported late: the timed processes import this module too, and must not load PyTorch.
    from weights.training.detector import reference, scores

    from . import detector_accuracy as measure

    peers.prepare(data / "coco/train")
    run = peers.openvino_int8()

    def openvino(frame: Image.Image) -> list[reference.Detection]:
        scaled = frame.resize((peers.WIDTH, peers.HEIGHT), Image.Resampling.BILINEAR)
        logits, boxes = run(np.array(scaled))
        return scores.calibrated(reference.detections(logits, boxes))

    ours = {"oasis": measure.engine()} | {n: measure.engine(size=one) for n, one in SIZES.items()}
    video = data / "video"
    return {
        "coco_test": {
            **{name: measure.on_photos(one, data / "coco/test") for name, one in ours.items()},
            "pytorch_f32": measure.published_on_photos(data),
        },
        "street": {
            **{name: measure.on_street(one, video) for name, one in ours.items()},
            "pytorch_f32": kept(
                "street", "transformers", lambda: measure.on_street(measure.pytorch(), video)
            ),
            "openvino_int8": kept("street", "openvino", lambda: measure.on_street(openvino, video)),
        },
    }

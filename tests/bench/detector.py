"""Measures the detector beside its peers, and updates docs/comparison.json."""

import argparse
import hashlib
import json
import os
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from tests.library import BUILD, ROOT
from tests.published import detector_folder

from . import peers, speed

COMPARISON = ROOT / "docs/comparison.json"
PACKAGES = ("openvino", "nncf", "onnxruntime", "torch", "transformers", "pycocotools")

# Each is the first time over the second.
RATIOS = (
    ("openvino_int8", "oasis"),
    ("onnxruntime_f32", "oasis"),
    ("openvino_int8_avx2", "oasis_avx2"),
    ("oasis_one_thread", "oasis"),
    ("element_1080p_nv12", "oasis"),
    ("element_4k_nv12", "oasis"),
)


def _setting(packed: Path) -> dict:
    published = detector_folder() / "model.safetensors"
    files = [published, *sorted((ROOT / "weights/detector").glob("*.safetensors")), packed]
    cpu = re.findall(r"(?:model name|cpu family)\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "cpu": f"{cpu[1]}, family {cpu[0]}",
        "cores": len(os.sched_getaffinity(0)),
        "versions": {package: version(package) for package in PACKAGES},
        "sha256": {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files},
        "packed_mb": round(packed.stat().st_size / 1e6, 1),
    }


def _speed(data: Path, packed: Path) -> dict:
    photo = min((data / "coco/test").glob("*.jpg"))
    times = speed.milliseconds(photo)
    subprocess.run([BUILD / "tests/bench/profile", packed], check=True)
    return {
        "milliseconds": times,
        "ratios": {f"{a} / {b}": round(times[a] / times[b], 2) for a, b in RATIOS},
        "cold_start": speed.cold_start(photo),
    }


def _accuracy(data: Path) -> dict:
    # Imported late: the timed processes import this module too, and must not load PyTorch.
    import numpy as np
    from PIL import Image

    from weights.training.detector import reference, scores

    from . import accuracy

    run = peers.openvino_int8()

    def openvino(frame: Image.Image) -> list[reference.Detection]:
        scaled = frame.resize((peers.WIDTH, peers.HEIGHT), Image.Resampling.BILINEAR)
        logits, boxes = run(np.array(scaled))
        return scores.calibrated(reference.detections(logits, boxes))

    any_shape = {"oasis": accuracy.engine(), "pytorch_f32": accuracy.pytorch()}
    every = any_shape | {"openvino_int8": openvino}
    return {
        "coco_test": {n: accuracy.on_photos(d, data / "coco/test") for n, d in any_shape.items()},
        "street": {n: accuracy.on_street(d, data / "video") for n, d in every.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("speed", "accuracy"))
    arguments = parser.parse_args()
    packed = Path(os.environ["OASIS_MODEL_DIR"]) / "detector.oasis"
    peers.prepare(arguments.data / "coco/train")

    results = _setting(packed)
    if arguments.only != "accuracy":
        results["speed"] = _speed(arguments.data, packed)
    if arguments.only != "speed":
        results["accuracy"] = _accuracy(arguments.data)
    print(json.dumps(results, indent=2))

    comparison = json.loads(COMPARISON.read_text()) if COMPARISON.exists() else {}
    comparison["detector"] = comparison.get("detector", {}) | results
    COMPARISON.write_text(json.dumps(comparison, indent=2) + "\n")


if __name__ == "__main__":
    main()

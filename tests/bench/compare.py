"""Measures each part of Oasis beside its peers, and updates docs/comparison.json."""

import argparse
import hashlib
import importlib
import json
import os
import re
from importlib.metadata import version
from pathlib import Path

from tests.library import ROOT

COMPARISON = ROOT / "docs/comparison.json"
PACKAGES = ("openvino", "nncf", "onnxruntime", "rapidocr", "torch", "transformers", "pycocotools")

# Modules of this folder, each with speed(), and most with accuracy().
PARTS = ("detector", "masks", "text", "vlm", "forms", "video", "cameras", "overview", "limits")


def _weights(part: str) -> dict[str, dict]:
    packed = Path(os.environ["OASIS_MODEL_DIR"]).glob(f"{part}.oasis")
    files = [*sorted(ROOT.glob(f"weights/{part}/*.safetensors")), *packed]
    return {
        file.name: {
            "mb": round(file.stat().st_size / 1e6, 2),
            "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
        }
        for file in files
    }


def _machine() -> dict:
    cpu = re.findall(r"(?:model name|cpu family)\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "cpu": f"{cpu[1]}, family {cpu[0]}",
        "cores": len(os.sched_getaffinity(0)),
        "versions": {package: version(package) for package in PACKAGES},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", choices=("speed", "accuracy"))
    arguments = parser.parse_args()

    for part in arguments.parts:
        module = importlib.import_module(f"tests.bench.{part}")
        for kind in [arguments.only] if arguments.only else ["speed", "accuracy"]:
            if not hasattr(module, kind):
                continue
            results = {"weights": _weights(part), kind: getattr(module, kind)(arguments.data)}
            print(json.dumps({part: results}, indent=2), flush=True)
            comparison = json.loads(COMPARISON.read_text()) if COMPARISON.exists() else {}
            comparison |= _machine() | {part: comparison.get(part, {}) | results}
            COMPARISON.write_text(json.dumps(comparison, indent=2) + "\n")


if __name__ == "__main__":
    main()

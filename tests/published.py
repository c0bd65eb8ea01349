"""The models' files as they are published, through the hub's own client."""

import sys
from pathlib import Path

from huggingface_hub import snapshot_download

SOURCES = {
    "detector": ("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"),
    "vlm": ("HuggingFaceTB/SmolVLM-256M-Instruct", "d039ab0d4b9311b617e8ffec1d06c8464364aeb3"),
}


def published_folder(model: str) -> Path:
    repository, revision = SOURCES[model]
    patterns = ["*.json", "model.safetensors"]
    return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))


def detector_folder() -> Path:
    return published_folder("detector")


if __name__ == "__main__":
    print(published_folder(sys.argv[1]))

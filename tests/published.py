"""The detector's files as they are published, through the hub's own client."""

from pathlib import Path

from huggingface_hub import snapshot_download


def detector_folder() -> Path:
    folder = snapshot_download(
        "facebook/detr-resnet-50",
        revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
        allow_patterns=["config.json", "model.safetensors"],
    )
    return Path(folder)


if __name__ == "__main__":
    print(detector_folder())

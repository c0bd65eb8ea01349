"""Fixtures that every test may use. tests/run makes what they point to."""

import os
from dataclasses import dataclass, fields
from pathlib import Path

import pytest

from tests.published import detector_folder

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Samples:
    """Real pictures from a Debian package, each named after what it shows."""

    person: Path  # PNG, 512x512
    cat: Path  # PNG, 451x300
    bird_video: Path  # H.264 with sound, 1280x720, 280 frames
    plant_video: Path  # H.264 with sound, 320x240, 36 frames


@pytest.fixture(scope="session")
def build_dir() -> Path:
    return ROOT / os.environ.get("OASIS_BUILD_DIR", "build")


@pytest.fixture(scope="session")
def oasis(build_dir: Path) -> Path:
    """The command-line program."""
    return build_dir / "gst-oasis/cli/oasis"


@pytest.fixture(scope="session")
def samples() -> Samples:
    lines = (ROOT / "pipelines/samples.conf").read_text().splitlines()
    paths = dict(line.split("=") for line in lines if not line.startswith("#"))
    return Samples(*(Path(paths[f"SAMPLE_{field.name.upper()}"]) for field in fields(Samples)))


@pytest.fixture(scope="session")
def published_detector() -> Path:
    """A folder with the detector's config.json and model.safetensors, as published."""
    return detector_folder()

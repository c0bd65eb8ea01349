"""The engine's integer networks against PyTorch with the float checkpoints."""

import subprocess

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from safetensors.torch import load_file

from tests.library import ROOT
from weights.training.text.finder import Finder, levelled
from weights.training.text.reader import Reader
from weights.training.text.strips import normalised

WEIGHTS = ROOT / "weights/text"


@pytest.fixture(scope="module")
def stages(build_dir, samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    image = Image.open(samples.cat).convert("RGB").resize((448, 304))
    ImageDraw.Draw(image).text((20, 30), "Whiskers, aged 12", "white", ImageFont.load_default(36))
    (folder / "rgb").write_bytes(image.tobytes())
    subprocess.run([build_dir / "tests/engine/text-stages", "448", "304"], cwd=folder, check=True)
    arrays = {}
    for path in folder.glob("*.*"):
        stage, index, *shape, kind = path.name.split(".")
        arrays[stage, int(index)] = np.fromfile(path, kind).reshape([*map(int, shape)]).squeeze()
    return arrays


def reference(network, pixels):
    name = type(network).__name__.lower()
    network.load_state_dict(load_file(WEIGHTS / f"checkpoints/{name}.safetensors"))
    network.eval().harden(1)
    with torch.no_grad():
        return network(torch.from_numpy(pixels)[None]).squeeze().numpy()


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_finder(stages, level):
    pixels = stages["levelled", level]
    assert np.abs(pixels.astype(int) - levelled(stages["grey", level])).max() <= 1
    assert relative_error(stages["finder", level], reference(Finder(), pixels)) < 0.04


def test_reader(stages):
    expected = reference(Reader(), stages["strips", 0])
    actual = stages["reader", 0][:, : expected.shape[1]]
    assert relative_error(actual, expected) < 0.05
    assert (actual.argmax(1) == expected.argmax(1)).mean() > 0.95


def test_strips_have_the_contrast_of_training(stages):
    strips = stages["strips", 0]
    first = strips[:, : np.flatnonzero(strips[0] == 0)[0]]
    assert np.abs(normalised(first).astype(int) - first).mean() < 1.5


def test_most_of_the_reader_has_two_bits():
    arrays = load_file(WEIGHTS / "reader.safetensors")
    stored = sum(array.numel() for name, array in arrays.items() if name.endswith("weights"))
    assert 8 * stored / sum(layer.weight.numel() for layer in Reader().layers) < 2.5
    assert sum(path.stat().st_size for path in WEIGHTS.glob("*.safetensors")) < 5e6

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.library import ROOT, Context


@pytest.fixture(scope="session")
def context():
    return Context()


@pytest.fixture(scope="session")
def person(samples):
    """An astronaut on the left and a cat on the right, 640x480."""
    canvas = Image.new("RGB", (640, 480), "gray")
    canvas.paste(Image.open(samples.person).resize((340, 340)), (0, 140))
    canvas.paste(Image.open(samples.cat).resize((270, 180)), (360, 20))
    return np.array(canvas)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("OASIS_DATA", ROOT.parent / "shared/data"))
    assert folder.is_dir(), "set OASIS_DATA to the folder that docs/benchmarks.md describes"
    return folder

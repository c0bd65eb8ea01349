"""What the engine's own detector computes, stage by stage."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

BUILD = Path(__file__).parents[3] / os.environ.get("OASIS_BUILD_DIR", "build")

# From RGB pixels and the `size` option to each stage's [row][column][channel].
Stages = Callable[[np.ndarray, int], dict[str, np.ndarray]]


@contextmanager
def engine_stages(**environment: str) -> Iterator[Stages]:
    """Uses the model in OASIS_MODEL_DIR."""
    model = Path(os.environ["OASIS_MODEL_DIR"], "detector.oasis")
    command = [BUILD / "weights/training/detector-stages", model]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | environment) as engine:

        def run(pixels: np.ndarray, size: int) -> dict[str, np.ndarray]:
            assert engine.stdin and engine.stdout
            engine.stdin.write(f"{pixels.shape[1]} {pixels.shape[0]} {size}\n".encode())
            engine.stdin.write(pixels.tobytes())
            engine.stdin.flush()
            results = {}
            while header := engine.stdout.readline().decode().split():
                stage, *shape, dtype = header
                results[stage] = np.empty([int(side) for side in shape], dtype)
                results[stage].data.cast("B")[:] = engine.stdout.read(results[stage].nbytes)
            return results

        yield run

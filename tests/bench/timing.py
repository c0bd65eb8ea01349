"""Times contenders in turn, each in its own process, so that all meet the same machine."""

import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from PIL import Image

from tests import library

ROUNDS, FRAMES, WARM_UP = 15, 7, 2
SETTLE_SECONDS = 0.05  # for the last contender's threads to stop spinning
OASIS = library.BUILD / "gst-oasis/cli/oasis"

# Given a photo, sets up. The result does one round, and returns each frame's seconds.
Setup = Callable[[Path], Callable[[], list[float]]]


@dataclass(frozen=True)
class Contender:
    setup: Setup
    environment: dict[str, str] = field(default_factory=dict)
    warm_up: int = WARM_UP  # frames of each round that do not count


def working_pixels(path: Path, size: tuple[int, int] = (640, 480)) -> np.ndarray:
    return np.array(Image.open(path).convert("RGB").resize(size, Image.Resampling.BILINEAR))


def seconds_for(run: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - start


def timed(make: Callable[[], Callable], photo: Path) -> Callable[[], list[float]]:
    run, pixels = make(), working_pixels(photo)
    return lambda: [seconds_for(run, pixels) for _ in range(FRAMES)]


def line_gaps(*command: str | Path) -> list[float]:
    """The time from each line of a command's output to the next."""
    environment = os.environ | {"GST_PLUGIN_PATH": str(library.BUILD / "gst-oasis")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        arrivals = [time.perf_counter() for _ in process.stdout or ()]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return [later - earlier for earlier, later in pairwise(arrivals)]


def element(
    launch: str, width: int, height: int, photo: Path, frames: int = FRAMES
) -> Callable[[], list[float]]:
    """`launch` is an element with its properties. It analyses every frame anew."""
    pipeline = (
        f"jpegdec ! videoconvert ! videoscale ! video/x-raw,format=NV12,width={width},"
        f"height={height},pixel-aspect-ratio=1/1 ! imagefreeze num-buffers={frames + 1} ! "
        f"{launch} reuse=false location=- ! fakesink"
    )
    source = ["gst-launch-1.0", "-q", "filesrc", f"location={photo}", "!"]
    return lambda: line_gaps(*source, *pipeline.split())


def _serve(contender: Contender, photo: Path, pipe: Connection) -> None:
    one_round = contender.setup(photo)
    while True:
        pipe.send(one_round()[contender.warm_up :])
        pipe.recv()


def _start(
    contender: Contender, photo: Path
) -> tuple[multiprocessing.process.BaseProcess, Connection]:
    ours, theirs = multiprocessing.Pipe()
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=_serve, args=(contender, photo, theirs), daemon=True)
    before = os.environ.copy()
    os.environ.update(contender.environment)  # some runtimes read it as they are loaded
    process.start()
    os.environ.clear()
    os.environ.update(before)
    theirs.close()
    ours.recv()
    return process, ours


def milliseconds(
    photo: Path, contenders: dict[str, Contender], rounds: int = ROUNDS
) -> dict[str, float]:
    """Each contender's median time for a frame."""
    workers = {name: _start(contender, photo) for name, contender in contenders.items()}
    seconds: dict[str, list[float]] = {name: [] for name in workers}
    for turn in range(rounds):
        for name in random.Random(turn).sample(list(workers), len(workers)):
            pipe = workers[name][1]
            time.sleep(SETTLE_SECONDS)
            pipe.send(None)
            seconds[name] += pipe.recv()
    for process, _ in workers.values():
        process.terminate()
    return {name: round(1000 * statistics.median(times), 2) for name, times in seconds.items()}


def time_and_memory(*command: str | Path, runs: int = 9, refusal: str = "") -> dict[str, float]:
    """A new process, from its start to its exit, with its files in the page cache."""
    figures = []
    with tempfile.NamedTemporaryFile("r") as report:
        for _ in range(runs):
            start = time.perf_counter()
            timer = ["/usr/bin/time", "-q", "-f", "%M", "-o", report.name]
            result = subprocess.run([*timer, *command], capture_output=True, text=True)
            if bool(result.returncode) != bool(refusal) or refusal not in result.stderr:
                raise RuntimeError(f"status {result.returncode}: {result.stderr}")
            figures.append([time.perf_counter() - start, int(Path(report.name).read_text())])
    seconds, kibibytes = np.median(figures, axis=0)
    return {"seconds": round(float(seconds), 3), "resident_mb": round(kibibytes * 1024 / 1e6)}


def cold_start(photo: Path, *flags: str) -> dict[str, float]:
    return time_and_memory(OASIS, "describe", *flags, photo)

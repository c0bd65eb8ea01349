"""Live 720p H.264 cameras with every section, in one process, and an hour's use of memory."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from tests.library import BUILD, Context, Stream

from . import clips

SIZE, RATE, SECONDS = (1280, 720), 15, 75
COUNTS = (1, 2, 4, 8)  # of cameras; the first is the busy one
WARM_UP = 8  # seconds, in which every camera gets its first record

# A quiet camera shows the empty room, where someone is suddenly seen every so often.
VISIT_EVERY, VISIT_SECONDS = 11, 3
EMPTY_FRAME, VISITOR_FRAMES = 209, (80, 340, 620, 760, 1035, 1180, 1315)


def quiet(data: Path, rate: int, every: int, first_visit: float) -> Iterator[np.ndarray]:
    wanted = {EMPTY_FRAME} | {n + i for n in VISITOR_FRAMES for i in range(10 * VISIT_SECONDS)}
    room = {n: one for n, one in enumerate(clips.public(data)["room"].frames()) if n in wanted}
    empties = cycle([clips.noisy(room[EMPTY_FRAME], seed, 3) for seed in range(7)])
    yield from islice(empties, round(first_visit * rate))
    for start in cycle(VISITOR_FRAMES):
        yield from (room[start + step * 10 // rate] for step in range(VISIT_SECONDS * rate))
        yield from islice(empties, (every - VISIT_SECONDS) * rate)


def first_visit(camera: int) -> float:
    return WARM_UP + camera * 53 % (VISIT_EVERY * RATE) / RATE


def encode(frames: Iterable[np.ndarray], path: Path) -> None:
    pipeline = (
        f"fdsrc ! rawvideoparse format=i420 width={SIZE[0]} height={SIZE[1]} framerate={RATE}/1 ! "
        "x264enc bitrate=2000 key-int-max=30 bframes=0 speed-preset=superfast ! matroskamux ! "
        f"filesink location={path}.part"
    )
    with subprocess.Popen(
        ["gst-launch-1.0", "-q", *pipeline.split()], stdin=subprocess.PIPE
    ) as gst:
        assert gst.stdin
        for frame in islice(frames, SECONDS * RATE):
            gst.stdin.write(cv2.cvtColor(cv2.resize(frame, SIZE), cv2.COLOR_RGB2YUV_I420).data)
    Path(f"{path}.part").rename(path)


def recording(data: Path, camera: int) -> Path:
    path = BUILD / "peers" / f"camera-{camera}.mkv"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        street = (frame[:432] for frame in clips.public(data)["street"].frames())
        busy = (one for i, one in enumerate(street) for _ in range(1 + i % 2))
        encode(quiet(data, RATE, VISIT_EVERY, first_visit(camera)) if camera else busy, path)
    return path


@dataclass
class Arrival:
    at: float
    pts: float
    age: float  # of its objects
    has_person: bool


def watch(paths: list[Path], log: str) -> tuple[dict[int, list[Arrival]], float, float]:
    """Each camera's lines, the process's peak megabytes, and the cores that it used."""
    # Cameras are not in step with each other.
    pipeline = " ".join(
        f"filesrc location={path} ! matroskademux ! h264parse ! clocksync "
        f"ts-offset={round(camera * 1e9 / RATE / len(paths))} ! "
        f"avdec_h264 max-threads=1 ! oasisdescribe mode=live source-id={camera} location=- ! "
        "fakesink async=false"
        for camera, path in enumerate(paths)
    )
    environment = os.environ | {
        "GST_PLUGIN_PATH": str(BUILD / "gst-oasis"),
        "GST_TRACERS": "latency(flags=element)",
        "GST_DEBUG": "GST_TRACER:7",
        "GST_DEBUG_FILE": log,
    }
    command = ["gst-launch-1.0", "-q", *pipeline.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as gst:
        lines, status = [], ""
        for text in gst.stdout or ():
            lines.append((time.monotonic(), text))
            if len(lines) == len(paths) * (SECONDS - 2) * RATE:
                status = Path(f"/proc/{gst.pid}/status").read_text()
        usage = os.wait4(gst.pid, 0)[2]
    arrivals = defaultdict(list)
    for at, text in lines:
        line = json.loads(text)
        age = (line["pts"] - (line["analysed_pts"] or 0)) / 1e9
        seen = any(one["name"] == "person" for one in line["record"]["objects"])
        arrivals[int(line["source"])].append(
            Arrival(at - int(line["source"]) / RATE / len(paths), line["pts"] / 1e9, age, seen)
        )
    megabytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
    return arrivals, megabytes, (usage.ru_utime + usage.ru_stime) / SECONDS


def delays(camera: int, lines: list[Arrival], start: float) -> Iterator[float]:
    """From when a visitor's first frame was due to the line that has them. It is their whole stay
    if they are missed, or if someone was wrongly there just before."""
    for visit in np.arange(first_visit(camera), SECONDS - VISIT_SECONDS, VISIT_EVERY):
        first = next(n for n, one in enumerate(lines) if one.pts > visit - 0.01)
        seen = (one.at - start - visit for one in lines[first:] if one.has_person)
        wait = VISIT_SECONDS if lines[first - 1].has_person else next(seen, VISIT_SECONDS)
        yield min(wait, VISIT_SECONDS)


def spread(seconds: list[float]) -> dict[str, float]:
    figures = np.percentile(seconds, (50, 95, 100)) * 1000
    return dict(zip(("median", "p95", "most"), figures.round(1).tolist(), strict=True))


def measure(data: Path, count: int) -> dict:
    with tempfile.NamedTemporaryFile("r") as log:
        arrivals, megabytes, cores = watch([recording(data, n) for n in range(count)], log.name)
        pattern = r"element=\(string\)oasisdescribe\d+,.*?time=\(guint64\)(\d+)"
        held = [int(time) / 1e9 for time in re.findall(pattern, log.read())]
    everything = [one for lines in arrivals.values() for one in lines]
    start = min(one.at - one.pts for one in everything)
    waits = [wait for n in range(1, count) for wait in delays(n, arrivals[n], start)]
    return {
        "frames_lost": count * SECONDS * RATE - len(everything),
        "lateness_ms": spread(
            [one.at - start - one.pts for one in everything if one.pts > WARM_UP]
        ),
        "in_element_ms": spread(held),
        "busy_age_ms": spread([one.age for one in arrivals[0] if one.pts > WARM_UP]),
        "visits": len(waits),
        "new_object_ms": spread(waits) if waits else None,
        "resident_mb": round(megabytes),
        "cores": round(cores, 2),
    }


def speed(data: Path) -> dict:
    return {str(count): measure(data, count) for count in COUNTS}


def accuracy(data: Path) -> dict:
    """Megabytes above those of the first minute, over an hour of the room with 30 visitors."""
    stream, resident = Stream(Context(), size=320), {}
    for index, frame in enumerate(islice(quiet(data, 10, 120, 5), 60 * 600), 1):
        stream.push_as_text(frame)
        if index // 600 in (1, 5, 10, 20, 40, 60) and index % 600 == 0:
            status = Path("/proc/self/status").read_text()
            resident[index // 600] = sum(
                map(int, re.findall(r"(?:RssAnon|VmSwap):\s*(\d+)", status))
            )
    growth = {
        minute: round((kib - resident[1]) * 1024 / 1e6, 1) for minute, kib in resident.items()
    }
    return {"growth_mb_by_minute": growth}

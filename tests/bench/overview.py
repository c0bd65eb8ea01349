"""Every job through every interface, with one thing changed at a time. Prints a Markdown table.

The first column is the C API on a crowded photo of 640x480, with all cores and the best kernels.
"""

import ctypes
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from tests import library

from . import clips, detector_peers, forms, llama_peer, text_readers, timing, vlm, vlm_peers
from .text_speed import with_signs
from .timing import OASIS, Contender, line_gaps, seconds_for, working_pixels
from .vlm import Round

USUAL = (640, 480)
SIZES = {"320×240": (320, 240), "1080p": (1920, 1080), "4K": (3840, 2160)}
ROUNDS, QUICK_ROUNDS, RUNS, VIDEO_FRAMES = 3, 7, 2, 40
FLOOR_LIBRARY = "tests/bench/libfloor.so"


def _runs(run: Callable, *arguments: object) -> Round:
    return lambda: [seconds_for(run, *arguments) for _ in range(RUNS)]


def _openvino(photo: Path) -> Round:
    return _runs(detector_peers.openvino_int8(), working_pixels(photo))


def _rapidocr(photo: Path) -> Round:
    return _runs(text_readers.rapidocr(cv2.getNumberOfCPUs()), cv2.imread(str(photo)))


def _llama_form(photo: Path) -> Round:
    return _runs(forms.in_llama("f16"), working_pixels(photo))


@dataclass(frozen=True)
class Job:
    peer: timing.Setup
    options: dict = field(default_factory=dict)
    form: dict | None = None
    is_video: bool = False


def _section(name: str, peer: timing.Setup = vlm.SETUPS["caption llama_f16_q4_0"]) -> Job:
    return Job(peer, {"sections": [name]})


BOXES = {"sections": ["objects"], "masks": False}
JOBS = {
    "Objects": Job(_openvino, BOXES),
    "With masks": _section("objects", _openvino),
    "Text": _section("text", _rapidocr),
    "Relations": _section("relations", _openvino),
    "Regions": _section("regions", vlm.SETUPS["tower openvino_int8"]),
    **{name.title(): _section(name) for name in ("scene", "events", "reasoning")},
    "Whole record": Job(vlm.SETUPS["caption llama_f16_q4_0"]),
    "Form": Job(_llama_form, form=forms.FORMS["four fields"]),
    "Video": Job(_openvino, BOXES, is_video=True),
}


def _write_inputs(data: Path, folder: Path) -> None:
    """A JPEG and an uncompressed clip of each scene."""
    labels = json.loads((data / "coco/test/instances.json").read_text())
    fullest = Counter(one["image_id"] for one in labels["annotations"]).most_common(1)[0][0]
    name = next(one["file_name"] for one in labels["images"] if one["id"] == fullest)
    wall = np.full((*USUAL[::-1], 3), 150, np.uint8)
    street = clips.public(data)["street"].every(1, start=400).first(VIDEO_FRAMES)
    for scene, photo, frames in (
        ("crowded", with_signs(data / "coco/test" / name, *USUAL)[0], street.frames()),
        ("empty", clips.noisy(wall, 0, 3), (clips.noisy(wall, n, 3) for n in range(VIDEO_FRAMES))),
    ):
        cv2.imwrite(str(folder / f"{scene}.jpg"), photo)
        clips.save(frames, folder / f"{scene}.avi", USUAL)
    (folder / "form.json").write_text(json.dumps(JOBS["Form"].form))


def _in_c(
    job: Job, size: tuple[int, int], scene: str, photo: Path, on_start: Callable = int
) -> Round:
    """`on_start` is called after a video's first frame, which is left out."""
    context, photo = library.Context(), photo.with_stem(scene)
    if job.form:
        return _runs(context.fill, working_pixels(photo, size), library.Form(job.form))
    if not job.is_video:
        return _runs(context.describe_as_text, working_pixels(photo, size), json.dumps(job.options))
    frames = [cv2.resize(one, size) for one in clips.from_file(photo.with_suffix(".avi")).frames()]

    def play() -> list[float]:
        stream = library.Stream(context, **job.options)
        stream.push_as_text(frames[0])
        on_start()
        return [statistics.mean(seconds_for(stream.push_as_text, one) for one in frames[1:])]

    return play


def _in_python(job: Job, photo: Path) -> Round:
    from oasis import Oasis

    if job.form:
        return _runs(Oasis().extract, working_pixels(photo), job.form)
    return _runs(partial(Oasis().describe, **job.options), working_pixels(photo))


def _command(job: Job, photo: Path) -> list[str | Path]:
    options = f"--options={json.dumps(job.options)}"
    if job.is_video:
        return [OASIS, "watch", options, photo.with_suffix(".avi")]
    if job.form:
        return [OASIS, "form", f"--schema={photo.with_name('form.json')}", photo]
    return [OASIS, "describe", options, photo]


def _by_command(job: Job, photo: Path) -> Round:
    if job.is_video:
        return lambda: [statistics.mean(line_gaps(*_command(job, photo)))]
    return lambda: line_gaps(*_command(job, photo), *[photo] * RUNS)


def _by_element(job: Job, photo: Path) -> Round:
    if job.form:
        launch = f"oasisform schema-file={photo.with_name('form.json')}"
        return timing.element(launch, *USUAL, photo, RUNS)
    options = json.dumps(job.options, separators=(",", ":"))
    launch = f"oasisdescribe options={json.dumps(options)}"  # gst-launch quotes as JSON does
    if not job.is_video:
        return timing.element(launch, *USUAL, photo, RUNS)
    pipeline = f"location={photo.with_suffix('.avi')} ! avidemux ! {launch} location=- ! fakesink"
    return lambda: [
        statistics.mean(line_gaps("gst-launch-1.0", "-q", "filesrc", *pipeline.split()))
    ]


def _counted(name: str) -> np.ndarray:
    figures = (ctypes.c_double * 3)()
    getattr(ctypes.CDLL(str(library.BUILD / FLOOR_LIBRARY)), name)(figures)
    return np.array(figures)


def _floor(job: Job, peaks: np.ndarray, photo: Path) -> Round:
    one_round = _in_c(job, USUAL, "crowded", photo, partial(_counted, "floor_work"))

    def least() -> list[float]:
        runs = len(one_round()) * (VIDEO_FRAMES - 1 if job.is_video else 1)
        return [float((_counted("floor_work") / peaks).sum()) / runs]

    return least


def _row(job: Job, peaks: np.ndarray, photo: Path) -> dict[str, float]:
    usual = partial(_in_c, job, USUAL, "crowded")
    setups: dict[str, tuple[timing.Setup, dict[str, str]]] = {
        "C": (usual, {}),
        "Floor": (partial(_floor, job, peaks), {"OASIS_LIBRARY": FLOOR_LIBRARY}),
        "Peer": (job.peer, {}),
        "Element": (partial(_by_element, job), {}),
        "CLI": (partial(_by_command, job), {}),
        **({} if job.is_video else {"Python": (partial(_in_python, job), {})}),
        **{name: (partial(_in_c, job, size, "crowded"), {}) for name, size in SIZES.items()},
        "Empty": (partial(_in_c, job, USUAL, "empty"), {}),
        "One thread": (usual, {"OMP_NUM_THREADS": "1"}),
        "AVX2": (usual, {"OASIS_CPU": "avx2"}),
    }
    contenders = {name: Contender(*setup, warm_up=0) for name, setup in setups.items()}
    is_quick = job.peer in (_openvino, _rapidocr) and not job.is_video
    times = timing.milliseconds(photo, contenders, QUICK_ROUNDS if is_quick else ROUNDS)
    command = _command(job, photo)
    cold = timing.time_and_memory(*command[:-1], photo, runs=3)
    return times | {"Cold start": 1000 * cold["seconds"], "MB": cold["resident_mb"]}


def speed(data: Path) -> dict:
    detector_peers.prepare(data / "coco/train")
    llama_peer.prepare()
    vlm_peers.prepare(data / "coco/train")
    peaks = _counted("floor_peaks")
    rows: dict[str, dict] = {}
    with tempfile.TemporaryDirectory() as folder:
        _write_inputs(data, Path(folder))
        for name, job in JOBS.items():
            rows[name] = row = _row(job, peaks, Path(folder, "crowded.jpg"))
            columns = list(rows["Objects"])
            if len(rows) == 1:
                print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
            cells = [f"{row[one]:,.{row[one] < 10:d}f}" if one in row else "" for one in columns]
            print(f"| {name} |", " | ".join(cells), "|", flush=True)
    names = ("int8_gmac", "float_gmac", "memory_gb")
    return {"a_second": dict(zip(names, (peaks / 1e9).round().tolist(), strict=True)), **rows}

"""Objects and tracks on video, beside OpenVINO on every frame with ByteTrack."""

import json
import subprocess
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from tests.library import Context, Stream
from weights.training.detector import reference, scores

from . import clips, detector_peers, tracks
from .clips import Clip
from .detector_accuracy import DEFAULT_CONF
from .runtimes import Runner
from .timing import SETTLE_SECONDS
from .tracks import Objects

OPTIONS = {"sections": ["objects"], "fields": ["bbox", "score"]}
PEER_SIZE = detector_peers.WIDTH, detector_peers.HEIGHT
TURN = 50  # frames
PEER_FRAMES = 2  # of each turn, where only its time is wanted; each frame costs it the same
REFERENCE_RATE = 2.5  # frames a second that are run without reuse
ALTERED_FRAMES = 200


class Oasis:
    def __init__(self, context: Context, rate: float, **keywords: object) -> None:
        self.stream = Stream(context, None, rate, **OPTIONS | keywords)
        self.frames: list[Objects] = []
        self.seconds = 0.0

    def push(self, frame: np.ndarray) -> None:
        start = time.perf_counter()
        text = self.stream.push_as_text(frame)
        self.seconds += time.perf_counter() - start
        self.frames.append(json.loads(text)["objects"])


class Peer:
    """It tracks people. It gets our calibrated scores, which are left out of its time."""

    def __init__(self, detect: Runner, rate: float) -> None:
        from trackers import ByteTrackTracker

        self.detect, self.seconds = detect, 0.0
        self.frames: list[Objects] = []
        self.tracker = ByteTrackTracker(
            frame_rate=rate,
            track_activation_threshold=DEFAULT_CONF,
            high_conf_det_threshold=DEFAULT_CONF,
        )

    def push(self, frame: np.ndarray) -> None:
        import supervision

        start = time.perf_counter()
        outputs = self.detect(cv2.resize(frame, PEER_SIZE))
        self.seconds += time.perf_counter() - start
        found = scores.calibrated(reference.detections(*outputs))
        people = [one for one in found if one.name == "person" and one.score >= 0.1]
        corners = np.reshape([one.box for one in people], (-1, 4)) * 1000
        given = supervision.Detections(corners, confidence=np.array([p.score for p in people]))
        start = time.perf_counter()
        tracked = self.tracker.update(given)
        self.seconds += time.perf_counter() - start
        self.frames.append(
            [
                {"name": "person", "bbox": box, "score": score, "track": number}
                for box, _, score, _, number, _ in tracked
                if number >= 0
            ]
        )


def milliseconds(contender: Oasis | Peer) -> float:
    return round(1000 * contender.seconds / len(contender.frames), 2)


def play(context: Context, clip: Clip, **keywords: object) -> Oasis:
    ours = Oasis(context, clip.rate, **keywords)
    for frame in clip.frames():
        ours.push(frame)
    return ours


def race(ours: Oasis, theirs: Peer, clip: Clip, peer_frames: int) -> dict:
    """They take turns, so that both meet the same machine. Decoding is left out."""
    frames = clip.frames()
    while turn := list(islice(frames, TURN)):
        for contender, count in (ours, TURN), (theirs, peer_frames):
            time.sleep(SETTLE_SECONDS)
            for frame in turn[:count]:
                contender.push(frame)
    ratio = round(milliseconds(theirs) / milliseconds(ours), 2)
    return {"oasis_ms": milliseconds(ours), "peer_ms": milliseconds(theirs), "ratio": ratio}


def crowded_out(context: Context, clip: Clip) -> float:
    """The time beside a process that keeps a core busy, over the time alone."""
    alone = milliseconds(play(context, clip))
    with subprocess.Popen(["sha256sum", "/dev/zero"]) as busy:
        try:
            return round(milliseconds(play(context, clip)) / alone, 2)
        finally:
            busy.kill()


def speed(data: Path) -> dict:
    """With the tracks on the street, since both come of one run."""
    detector_peers.prepare(data / "coco/train")
    context, public, detect = Context(), clips.public(data), detector_peers.openvino_int8()
    detect(np.zeros((*PEER_SIZE[::-1], 3), np.uint8))
    results: dict = {}
    for name, clip in (public | {"still": clips.still(public["street"], 600)}).items():
        ours, theirs = Oasis(context, clip.rate), Peer(detect, clip.rate)
        results[name] = race(ours, theirs, clip, TURN if name == "street" else PEER_FRAMES)
        if name == "street":
            for side, contender in ("oasis", ours), ("peer", theirs):
                results[name][side] = tracks.on_street(contender.frames, data)
        print(name, results[name], flush=True)
    return results | {"beside_a_busy_process": crowded_out(context, public["street"].first(100))}


def accuracy(data: Path) -> dict:
    context, public, results = Context(), clips.public(data), {}
    late = public["street"].every(1, start=400).first(ALTERED_FRAMES)
    altered = {
        f"street, {change.__name__}": late.altered(change)
        for change in (clips.panning, clips.dark, clips.noisy)
    }
    for name, clip in (public | altered).items():
        step = round(clip.rate / REFERENCE_RATE)
        ours = play(context, clip).frames[::step]
        photos = play(context, clip.every(step), no_reuse=True).frames
        results[name] = tracks.agreement(ours, photos, REFERENCE_RATE)
    return results

"""Objects and tracks on video, beside OpenVINO on every frame with ByteTrack."""

import json
import time
from pathlib import Path

import cv2
import numpy as np

from tests.library import Context, Stream
from weights.training.detector import reference, scores

from . import clips, detector_peers, tracks
from .clips import Clip
from .detector_accuracy import DEFAULT_CONF
from .tracks import Objects

OPTIONS = {"sections": ["objects"], "fields": ["bbox", "score"]}
PEER_FRAMES = 25  # to time it; each frame costs it the same
REFERENCE_RATE = 2.5  # frames a second that are run without reuse
ALTERED_FRAMES = 200


def with_oasis(context: Context, clip: Clip, **keywords: object) -> tuple[list[Objects], float]:
    """Each frame's objects, and the mean milliseconds, decoding aside."""
    stream, texts, seconds = Stream(context, None, clip.rate, **OPTIONS | keywords), [], 0.0
    for frame in clip.frames():
        start = time.perf_counter()
        texts.append(stream.push_as_text(frame))
        seconds += time.perf_counter() - start
    return [json.loads(text)["objects"] for text in texts], 1000 * seconds / len(texts)


def with_peer(clip: Clip) -> tuple[list[Objects], float]:
    """The same for its people. It gets our calibrated scores, which are left out of its time."""
    import supervision
    from trackers import ByteTrackTracker

    run, frames, seconds = detector_peers.openvino_int8(), [], 0.0
    size = detector_peers.WIDTH, detector_peers.HEIGHT
    run(np.zeros((*size[::-1], 3), np.uint8))
    tracker = ByteTrackTracker(
        frame_rate=clip.rate,
        track_activation_threshold=DEFAULT_CONF,
        high_conf_det_threshold=DEFAULT_CONF,
    )
    for frame in clip.frames():
        start = time.perf_counter()
        outputs = run(cv2.resize(frame, size))
        seconds += time.perf_counter() - start
        found = scores.calibrated(reference.detections(*outputs))
        people = [one for one in found if one.name == "person" and one.score >= 0.1]
        corners = np.reshape([one.box for one in people], (-1, 4)) * 1000
        given = supervision.Detections(corners, confidence=np.array([p.score for p in people]))
        start = time.perf_counter()
        tracked = tracker.update(given)
        seconds += time.perf_counter() - start
        frames.append(
            [
                {"name": "person", "bbox": box, "score": score, "track": number}
                for box, _, score, _, number, _ in tracked
                if number >= 0
            ]
        )
    return frames, 1000 * seconds / len(frames)


def speed(data: Path) -> dict:
    """With the street's accuracy, since both come of one run."""
    detector_peers.prepare(data / "coco/train")
    context, public, results = Context(), clips.public(data), {}
    for name, clip in (public | {"still": clips.still(public["street"], 400)}).items():
        ours, our_time = with_oasis(context, clip)
        their_time = with_peer(clip.first(PEER_FRAMES))[1]
        figures: dict = {"oasis_ms": round(our_time, 2), "peer_ms": round(their_time, 1)}
        results[name] = figures | {"ratio": round(their_time / our_time, 2)}
        if name == "street":
            results[name] |= tracks.on_street(ours, data)
    return results


def accuracy(data: Path) -> dict:
    context, public, results = Context(), clips.public(data), {}
    late = public["street"].every(1, start=400).first(ALTERED_FRAMES)
    altered = {
        f"street, {change.__name__}": late.altered(change)
        for change in (clips.panning, clips.dark, clips.noisy)
    }
    for name, clip in (public | altered).items():
        step = round(clip.rate / REFERENCE_RATE)
        ours = with_oasis(context, clip)[0][::step]
        photos = with_oasis(context, clip.every(step), no_reuse=True)[0]
        results[name] = tracks.agreement(ours, photos, REFERENCE_RATE)
    return results | {"peer on the street": tracks.on_street(with_peer(public["street"])[0], data)}

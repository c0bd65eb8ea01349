"""Scores for objects on video: against true tracks, and against another run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from weights.training.detector import coco
from weights.training.detector.reference import Detection

Objects = list[dict]  # of one frame's record
STREET_SIZE = (768, 576)


def detections(objects: Objects) -> list[Detection]:
    return [Detection(o["name"], o["score"], tuple(np.divide(o["bbox"], 1000))) for o in objects]


def on_street(frames: Sequence[Objects], data: Path) -> dict[str, float]:
    """py-motmetrics' figures for the people that have a track, matched at an IoU of 0.5."""
    import motmetrics

    people: dict[int, dict[int, tuple[float, ...]]] = defaultdict(dict)
    for row in np.loadtxt(data / "video/street-tracks.txt", delimiter=","):
        people[int(row[0]) - 1][int(row[1])] = coco.corners(row[2:6], *STREET_SIZE)
    tally = motmetrics.MOTAccumulator(auto_id=True)
    for index, objects in enumerate(frames):
        tracked = [one for one in objects if one["name"] == "person" and "track" in one]
        truths, found = people[index], detections(tracked)
        overlaps = np.array([coco.iou(true, one.box) for true in truths.values() for one in found])
        distances = np.where(overlaps >= coco.MATCH_IOU, 1 - overlaps, np.nan)
        numbers = [one["track"] for one in tracked]
        tally.update(list(truths), numbers, distances.reshape(len(truths), len(found)))
    names = ["mota", "idf1", "num_switches", "num_false_positives", "num_misses"]
    figures = motmetrics.metrics.create().compute(tally, metrics=names)
    return {name: round(float(column.iloc[0]), 3) for name, column in figures.items()}


def agreement(frames: Sequence[Objects], reference: Sequence[Objects], rate: float) -> dict:
    """F1, and the reference's tracks that stay a second without a break and are never matched."""
    hits = total = 0
    runs: Counter[int] = Counter()
    lasting: dict[int, str] = {}
    matched: set[int | None] = set()
    for ours, theirs in zip(frames, reference, strict=True):
        taken = [i for i in coco.assign(detections(ours), detections(theirs)) if i is not None]
        hits, total = hits + len(taken), total + len(ours) + len(theirs)
        matched |= {theirs[i].get("track") for i in taken}
        runs = Counter({one["track"]: runs[one["track"]] + 1 for one in theirs if "track" in one})
        lasting |= {
            o["track"]: f"{o['name']} {o['score']:.2f}"
            for o in theirs
            if runs[o.get("track", 0)] >= rate
        }
    missed = [name for track, name in lasting.items() if track not in matched]
    return {"f1": round(2 * hits / total, 3), "lasting": len(lasting), "missed": missed}

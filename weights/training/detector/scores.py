"""Fits the detector's score: the chance that a detection matches a true object.

python -m weights.training.detector.scores COCO_FOLDER/dev
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file, save_file

from . import coco, reference
from .reference import Detection

SCORES = Path(__file__).parents[2] / "detector/scores.safetensors"
LEAST_FITTED = 0.05  # the model's own score; what is below it is all but never right
SMALLEST_AREA = 1e-6
NEWTON_STEPS = 30


def features(found: list[Detection]) -> np.ndarray:
    """A row for each of `found`, best first, as in engine/models/detector/heads.c."""
    rows = []
    for index, one in enumerate(found):
        repeats = (
            coco.iou(one.box, other.box) for other in found[:index] if other.name == one.name
        )
        log_odds = math.log(one.score / (1 - one.score))
        log_area = math.log(coco.area(one.box) + SMALLEST_AREA)
        rows.append((1, log_odds, log_area, max(repeats, default=0)))
    return np.array(rows).reshape(-1, 4)


def _chances(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-rows @ weights))


def calibrated(found: list[Detection]) -> list[Detection]:
    """With the committed weights' scores in place of the model's own."""
    scores = _chances(features(found), load_file(SCORES)["weights"]).tolist()
    rescored = (replace(one, score=score) for one, score in zip(found, scores, strict=True))
    return sorted(rescored, key=lambda one: -one.score)


def fit(rows: np.ndarray, hits: np.ndarray) -> np.ndarray:
    weights = np.zeros(rows.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = _chances(rows, weights)
        curvature = (rows.T * chances * (1 - chances)) @ rows
        weights += np.linalg.solve(curvature, rows.T @ (hits - chances))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a COCO folder that the model has not seen")
    folder = parser.parse_args().photos
    model = reference.load()
    rows, hits = [], []
    for photo in coco.read_photos(folder):
        found = reference.detect(model, Image.open(photo.path))
        found = [one for one in found if one.score > LEAST_FITTED]
        rows.append(features(found))
        hits += coco.match(found, photo.truths)

    # The model has outputs for eleven names that COCO never labels.
    labelled = {category["id"] for category in coco.read_instances(folder)["categories"]}
    learnt = np.array([label in labelled for label in range(len(reference.labels()))], np.uint8)
    weights = fit(np.vstack(rows), np.array(hits)).astype(np.float32)
    save_file({"weights": weights, "learnt": learnt}, SCORES)
    print(weights)


if __name__ == "__main__":
    main()

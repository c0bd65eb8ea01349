"""Caches the detector's features for several views of each photo.

python -m weights.training.masks.views COCO_FOLDER WORK_FOLDER

Features are cut down to their principal components, which are fitted first. That makes the cache
small, and leaves the head fewer weights to fit to few photos. Resumes.
"""

import argparse
import pickle
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageEnhance
from safetensors.numpy import load_file, save_file

from ..detector import coco, ranges, reference, scores
from ..detector.reference import Detection
from ..detector.stages import Stages, engine_stages

# The detector's stages, finest first, and how many components of each are kept.
SOURCES = {"stage.0": 32, "stage.1": 64, "stage.2": 192, "stage.3": 64, "encoder.5": 128}
VIEWS = {"train": 4, "train-people": 2, "dev": 1}
REACH = 6.0  # a component's bytes span this many deviations each way
FITTED_PHOTOS = 60
LEAST_SCORE = 0.1


@dataclass(frozen=True)
class View:
    """The maps are in a file beside it."""

    to_photo: np.ndarray  # 2x3, from 0-to-1 axes to the photo's
    shapes: list[tuple[int, ...]]  # of the picture, then of each source
    found: list[Detection]


def _features(stages: dict[str, np.ndarray], steps: dict[str, np.ndarray]) -> list[np.ndarray]:
    backbone = [stages[name] * steps[name] for name in steps]
    return [*backbone, stages["encoder.5"].reshape(*backbone[-1].shape[:2], -1)]


@cache
def _steps() -> dict[str, np.ndarray]:
    known = load_file(ranges.RANGES)
    return {
        name: known[f"{name}.0.expand"][1] / 255 for name in SOURCES if name.startswith("stage")
    }


def fit_projections(stages: Stages, photos: list[coco.Photo]) -> dict[str, np.ndarray]:
    """Linear layers to the components, and the ranges of what goes in and comes out."""
    generator, steps = np.random.default_rng(0), _steps()
    samples: list[list[np.ndarray]] = [[] for _ in SOURCES]
    for photo in photos:
        maps = _features(stages(np.array(Image.open(photo.path).convert("RGB")), 640), steps)
        for kept, one in zip(samples, maps, strict=True):
            kept.append(generator.choice(one.reshape(-1, one.shape[2]), 250, replace=False))

    arrays = {}
    for index, (count, kept) in enumerate(zip(SOURCES.values(), samples, strict=True)):
        rows = np.vstack(kept)
        variances, directions = np.linalg.eigh(np.cov(rows.T))
        deviations = np.sqrt(variances[::-1][:count])
        gains = np.sqrt(deviations / np.median(deviations))  # whitened half way
        weight = (directions[:, ::-1][:, :count] * gains / deviations).T
        arrays[f"project.{index}.weight"] = weight
        arrays[f"project.{index}.bias"] = -weight @ rows.mean(0)
        arrays[f"project.{index}.input_mean"] = rows.mean(0)
        arrays[f"project.{index}"] = np.stack([-REACH * gains, REACH * gains, 0 * gains])
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}


def _project(features: np.ndarray, projections: dict[str, np.ndarray], name: str) -> np.ndarray:
    low, high, _ = projections[name]
    rows = features.reshape(-1, features.shape[2]) @ projections[f"{name}.weight"].T
    rows = (rows + (projections[f"{name}.bias"] - low)) * (255 / (high - low))
    return rows.round().clip(0, 255).astype(np.uint8).reshape(*features.shape[:2], -1)


def project_maps(
    stages: dict[str, np.ndarray], projections: dict[str, np.ndarray]
) -> list[np.ndarray]:
    """The picture, then each source's components, in bytes."""
    features = enumerate(_features(stages, _steps()))
    return [stages["input.0"], *(_project(one, projections, f"project.{i}") for i, one in features)]


def _vary(photo: Image.Image, index: int, seed: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Pixels, the way back to the photo, and a working size. View 0 is the photo as it is."""
    if index == 0:
        return np.array(photo), np.eye(2, 3), 640
    generator = np.random.default_rng([seed, index])
    for enhancer in (ImageEnhance.Color, ImageEnhance.Contrast, ImageEnhance.Brightness):
        photo = enhancer(photo).enhance(generator.uniform(0.7, 1.3))
    angle, size = generator.normal(0, 0.14), np.array(photo.size)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * generator.uniform(0.85, 1.15, 2) * (-1 if index % 2 else 1, 1)
    shift = size * generator.uniform(0.45, 0.55, 2) - linear @ size / 2
    in_pixels = np.column_stack([linear, shift + linear.sum(1) / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpAffine(
        np.array(photo), in_pixels, photo.size, flags=flags, borderValue=[118] * 3
    )
    return (
        pixels,
        np.column_stack([linear * size, shift]) / size[:, None],
        int(generator.integers(448, 737)),
    )


def view_path(work: Path, photo: coco.Photo, index: int) -> Path:
    return work / "views" / f"{photo.id}-{index}.view"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    (arguments.work / "views").mkdir(parents=True, exist_ok=True)
    fitted = arguments.work / "projections.safetensors"
    jobs = [
        (photo, index)
        for split, count in VIEWS.items()
        for photo in coco.read_photos(arguments.coco / split)
        for index in range(count)
        if not view_path(arguments.work, photo, index).exists()
    ]

    with engine_stages() as stages:
        if not fitted.exists():
            photos = coco.read_photos(arguments.coco / "train")[:FITTED_PHOTOS]
            save_file(fit_projections(stages, photos), fitted)
        projections = load_file(fitted)
        for photo, index in sorted(jobs, key=lambda job: job[1]):
            pixels, to_photo, size = _vary(Image.open(photo.path).convert("RGB"), index, photo.id)
            results = stages(pixels, size)
            maps = project_maps(results, projections)
            found = scores.calibrated(reference.from_stages(results))
            found = [one for one in found if one.score >= LEAST_SCORE]
            path = view_path(arguments.work, photo, index)
            path.with_suffix(".maps").write_bytes(b"".join(one.tobytes() for one in maps))
            path.write_bytes(pickle.dumps((to_photo, [one.shape for one in maps], found)))


def read_view(path: Path) -> View:
    return View(*pickle.loads(path.read_bytes()))


def read_maps(path: Path, view: View) -> list[np.ndarray]:
    data = np.memmap(path.with_suffix(".maps"), mode="r")
    parts = np.split(np.asarray(data), np.cumsum([np.prod(shape) for shape in view.shapes[:-1]]))
    return [part.reshape(shape) for part, shape in zip(parts, view.shapes, strict=True)]


if __name__ == "__main__":
    main()

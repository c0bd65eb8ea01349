"""Video to measure on: the public clips, and copies that are panned, darkened or noisy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np


@dataclass(frozen=True)
class Clip:
    rate: float
    frames: Callable[[], Iterator[np.ndarray]]  # RGB

    def first(self, count: int | None) -> "Clip":
        return Clip(self.rate, lambda: islice(self.frames(), count))

    def every(self, step: int, start: int = 0) -> "Clip":
        return Clip(self.rate / step, lambda: islice(self.frames(), start, None, step))

    def altered(self, change: Callable[[np.ndarray, int], np.ndarray]) -> "Clip":
        return Clip(self.rate, lambda: (change(one, i) for i, one in enumerate(self.frames())))


def from_file(path: Path) -> Clip:
    def frames() -> Iterator[np.ndarray]:
        video = cv2.VideoCapture(str(path))
        while (frame := video.read()[1]) is not None:
            yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)

    return Clip(cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FPS), frames)


def noisy(frame: np.ndarray, index: int, deviation: float = 8) -> np.ndarray:
    noise = np.empty(frame.shape, np.int16)
    cv2.setRNGSeed(index + 1)
    cv2.randn(noise, np.zeros(3), np.full(3, float(deviation)))
    return cv2.add(frame, noise, dtype=cv2.CV_8U)


def dark(frame: np.ndarray, index: int) -> np.ndarray:
    return noisy(frame // 4, index, 2)


def panning(frame: np.ndarray, index: int) -> np.ndarray:
    """A window of three quarters of each side, which swings across and back in 80 frames."""
    height, width = frame.shape[:2]
    x = (1 - np.cos(index * np.pi / 40)) * width / 8
    y = (1 - np.cos(index * np.pi / 70)) * height / 16
    return cv2.warpAffine(
        frame, np.array([[1, 0, -x], [0, 1, -y]]), (width * 3 // 4, height * 3 // 4)
    )


def public(data: Path) -> dict[str, Clip]:
    names = ("street.avi", "room.mp4", "bottles.mp4")
    return {Path(name).stem: from_file(data / "video" / name) for name in names}


def still(clip: Clip, count: int) -> Clip:
    """The first frame, with sensor noise."""
    return Clip(clip.rate, lambda: iter([next(clip.frames())] * count)).altered(noisy)


def save(frames: Iterator[np.ndarray], path: Path, size: tuple[int, int] = (640, 480)) -> None:
    """Uncompressed, at ten frames a second."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"I420"), 10, size)
    for frame in frames:
        writer.write(cv2.resize(frame, size)[..., ::-1].copy())
    writer.release()

"""Strips: lines of text straightened and scaled to the reader's height."""

import cv2
import numpy as np

from .paint import resized

HEIGHT = 24
STRIDE = 4  # pixels for each output frame; strips are a whole number of frames wide
GAP = STRIDE  # zeros between strips that are read side by side


def normalised(strip: np.ndarray) -> np.ndarray:
    """Standard contrast, with the ink brighter than the edges. Zero is left to mean a gap."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(strip))
    edges = (cv2.mean(strip[:3])[0] + cv2.mean(strip[-3:])[0]) / 2
    gain = (44 if edges <= mean else -44) / (deviation + 2)
    return np.clip(np.floor((strip - np.float32(mean)) * gain + 128.5), 1, 255).astype(np.uint8)


def crop_strip(crop: np.ndarray) -> np.ndarray:
    """The strip of a word that has been cut out already."""
    rows, columns = (round(len(crop) * share) for share in (0.04, 0.12))
    crop = cv2.copyMakeBorder(crop, rows, rows, columns, columns, cv2.BORDER_REPLICATE)
    frames = max(round(crop.shape[1] * HEIGHT / len(crop) / STRIDE), 3)
    return normalised(resized(crop, frames * STRIDE, HEIGHT))

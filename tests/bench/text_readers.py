"""Oasis and its peers, each as a function from a BGR picture to its lines of text."""

import os
import subprocess
from collections.abc import Callable
from itertools import groupby
from typing import Any

import cv2
import numpy as np

from tests import library

from .text_sets import Reading

Reader = Callable[[np.ndarray], Reading]


def oasis(threads: int) -> Reader:
    context = library.Context(threads=threads)

    def read(picture: np.ndarray) -> Reading:
        scale = np.array(picture.shape[1::-1] * 2) / 1000
        lines = context.text(library.picture(picture, layout="BGR"))
        return [(line["string"], tuple(line["bbox"] * scale)) for line in lines]

    return read


def rapidocr(threads: int) -> Reader:
    from rapidocr import RapidOCR

    quiet = {"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": threads}
    engine = RapidOCR(params=quiet)

    def read(picture: np.ndarray) -> Reading:
        result: Any = engine(picture)
        if not getattr(result, "txts", None):
            return []
        lines = zip(result.txts, result.boxes, strict=True)
        return [(text, (*corners.min(0), *corners.max(0))) for text, corners in lines]

    return read


def tesseract(threads: int) -> Reader:
    """The program, set to look for sparse text. Its times include starting it."""
    command = ["tesseract", "-", "-", "-l", "eng", "--psm", "11", "tsv"]
    environment = os.environ | {"OMP_THREAD_LIMIT": str(threads)}

    def read(picture: np.ndarray) -> Reading:
        coded = cv2.imencode(".ppm", picture)[1].tobytes()
        run = subprocess.run(command, input=coded, capture_output=True, check=True, env=environment)
        rows = [row.split("\t") for row in run.stdout.decode().splitlines()[1:]]
        reading = []
        for _, group in groupby((row for row in rows if row[11].strip()), lambda row: row[:5]):
            words = list(group)
            boxes = np.array([word[6:10] for word in words], float)
            box = (*boxes[:, :2].min(0), *(boxes[:, :2] + boxes[:, 2:]).max(0))
            reading.append((" ".join(word[11] for word in words), box))
        return reading

    return read


READERS = {"oasis": oasis, "rapidocr": rapidocr, "tesseract": tesseract}

"""The engine's own vision-language model, through probe.c. It uses the one in OASIS_MODEL_DIR."""

import ctypes as c
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..detector.stages import BUILD

Stages = dict[str, np.ndarray]


@dataclass(frozen=True)
class Question:
    question: str
    opening: str = ""
    answers: Sequence[str] = (" Yes", " No")


CAPTION = Question("Describe the image briefly.", " A")


class _Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("sides", c.c_int * 3),
        ("pixel_step", c.c_ssize_t),
        ("row_step", c.c_ssize_t),
        ("is_float", c.c_int),
    )

    def copy(self) -> np.ndarray:
        width, height, channels = self.sides
        kind = np.dtype(np.float32 if self.is_float else np.uint8)
        steps = (self.row_step, self.pixel_step, kind.itemsize)
        size = (height - 1) * steps[0] + (width - 1) * steps[1] + channels * steps[2]
        memory = (c.c_char * size).from_address(self.data)
        return np.ndarray((height, width, channels), kind, memory, strides=steps).copy()


class _Question(c.Structure):
    _fields_ = (
        ("prompt", c.c_char_p * 2),
        ("answers", c.POINTER(c.c_char_p)),
        ("scores", c.c_void_p),
    )


def _prompt(question: Question) -> Any:
    return (c.c_char_p * 2)(question.question.encode(), question.opening.encode())


def _observer(stages: Stages | None) -> Any:
    if stages is None:
        return None

    def note(stage: bytes, index: int, tensor: Any, _: int) -> None:
        stages[f"{stage.decode()}.{index}"] = tensor.contents.copy()

    return c.CFUNCTYPE(None, c.c_char_p, c.c_int, c.POINTER(_Tensor), c.c_void_p)(note)


class Probe:
    def __init__(self) -> None:
        self._library = c.CDLL(str(BUILD / "weights/training/libvlm-probe.so"))
        self._library.probe_new.restype = self._library.probe_write.restype = c.c_void_p
        self._library.probe_look.restype = c.POINTER(_Tensor)
        model = Path(os.environ["OASIS_MODEL_DIR"], "vlm.oasis")
        self._probe = c.c_void_p(self._library.probe_new(bytes(model)))

    def __del__(self) -> None:
        self._library.probe_free(self._probe)

    def look(self, pixels: np.ndarray, stages: Stages | None = None) -> Any:
        """The result's copy() gives the tower's features, as [row][column][channel]."""
        height, width = pixels.shape[:2]
        rgb = np.ascontiguousarray(pixels).ctypes
        return self._library.probe_look(self._probe, rgb, width, height, _observer(stages)).contents

    def ask(self, questions: Sequence[Question]) -> list[np.ndarray]:
        """The log probability of each answer among those that are offered."""
        scores = [np.zeros(len(one.answers), np.float32) for one in questions]
        entries = [
            _Question(
                _prompt(one),
                (c.c_char_p * (len(one.answers) + 1))(*map(str.encode, one.answers)),
                its_scores.ctypes.data,
            )
            for one, its_scores in zip(questions, scores, strict=True)
        ]
        self._library.probe_ask(self._probe, (_Question * len(entries))(*entries), len(entries))
        return [one - np.logaddexp.reduce(one) for one in scores]

    def write(self, question: Question, tokens: int, exactly: bool = False) -> str:
        address = self._library.probe_write(self._probe, _prompt(question), tokens, exactly)
        text = c.string_at(address).decode()
        self._library.g_free(c.c_void_p(address))
        return text

    def first_choices(
        self, question: Question, answer: Sequence[int], stages: Stages | None = None
    ) -> np.ndarray:
        fed, choices = np.array(answer, np.int32), np.zeros(len(answer), np.int32)
        self._library.probe_first_choices(
            self._probe, _prompt(question), fed.ctypes, len(fed), choices.ctypes, _observer(stages)
        )
        return choices

    def encode(self, text: str) -> list[int]:
        tokens = np.zeros(len(text.encode()) + 1, np.int32)
        count = self._library.probe_encode(self._probe, text.encode(), tokens.ctypes)
        return tokens[:count].tolist()

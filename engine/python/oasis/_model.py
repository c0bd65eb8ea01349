import json
import os
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypeAlias

from . import _engine
from ._pixels import Array, Picture, pixels_of
from .errors import FormError, OasisError, OptionsError
from .results import FormResult, Record

# The engine's table defines the options, and checks their names and values.
Option: TypeAlias = bool | float | str | Sequence[str] | Sequence[float] | Set[str] | Array | None


class Oasis:
    """The models and the threads that run them. Make one and keep it; any thread may call it.

    `path` is the folder of the packed models: by default OASIS_MODEL_DIR, or else the user's cache.
    `threads` of 0 means OMP_NUM_THREADS, or else all the cores that the process may use.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, threads: int = 0) -> None:
        self._threads = threads
        self._start(os.fsencode(path or ""))

    def describe(self, picture: Picture, **options: Option) -> Record:
        """The record of a path, the bytes of a file, a Pillow image, or an RGB or grey array."""
        record: Record = self._analyse(picture, options, None)
        return record

    def extract(self, picture: Picture, form: Mapping[str, Any], **options: Option) -> FormResult:
        """The answers to a form: a map from each question to its kind, or a JSON Schema."""
        result: FormResult = self._analyse(picture, options, _json(form, FormError, "form"))
        return result

    def _start(self, folder: bytes) -> None:
        self._context, self._folder = _engine.new_context(folder, self._threads)
        self._process = os.getpid()

    def _analyse(self, picture: Picture, options: Mapping[str, Option], form: str | None) -> Any:
        if self._process != os.getpid():  # threads do not survive fork()
            self._start(self._folder)
        options_json = _json(options, OptionsError, "options")
        return json.loads(_engine.analyse(self._context, *pixels_of(picture), options_json, form))

    def __getstate__(self) -> tuple[bytes, int]:
        return self._folder, self._threads

    def __setstate__(self, state: tuple[bytes, int]) -> None:
        folder, self._threads = state
        self._start(folder)


def _json(value: object, failure: type[OasisError], subject: str) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise failure(f"invalid {subject}: {error}") from error


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON value")

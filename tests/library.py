"""The C API through ctypes, for tests and benchmarks."""

import ctypes as c
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("OASIS_BUILD_DIR", "build")

# In the order of OasisFormat.
FORMATS = ["RGB", "BGR", "RGBX", "BGRX", "XRGB", "XBGR", "GRAY8"]
FORMATS += ["I420", "Y42B", "Y444", "NV12", "NV21", "YUY2", "UYVY"]


class OasisError(Exception):
    pass


class _Error(c.Structure):
    _fields_ = (("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p))


class Picture(c.Structure):
    _fields_ = (
        ("format", c.c_int),
        ("width", c.c_int),
        ("height", c.c_int),
        ("planes", c.c_void_p * 3),
        ("strides", c.c_int * 3),
        ("matrix", c.c_int),
        ("full_range", c.c_int),
        ("interlaced", c.c_int),
        ("pixel_aspect", c.c_double),
        ("orientation", c.c_int),
        ("crop", c.c_int * 4),
    )


def picture(*planes: np.ndarray, layout: str = "RGB", **members: Any) -> Picture:
    """The first plane gives the size. Rows may be padded, or run upwards."""
    height, width = planes[0].shape[:2]
    pointers = tuple(plane.ctypes.data for plane in planes)
    strides = tuple(plane.strides[0] for plane in planes)
    result = Picture(FORMATS.index(layout), width, height, pointers, strides, **members)
    result.held = planes
    return result


_library = c.CDLL(str(BUILD / os.environ.get("OASIS_LIBRARY", "engine/liboasis.so")))
for _name in (
    "context_new",
    "options_new",
    "describe",
    "model_source",
    "form_new",
    "form_fill",
    "stream_new",
    "stream_push",
    "stream_stats",
):
    getattr(_library, f"oasis_{_name}").restype = c.c_void_p
_library.oasis_record_json.restype = _library.oasis_answers_json.restype = c.c_char_p
_library.oasis_form_explain.restype = c.c_void_p


def _call(name: str, *arguments: Any) -> c.c_void_p:
    error = c.POINTER(_Error)()
    result = getattr(_library, f"oasis_{name}")(*arguments, c.byref(error))
    if error:
        message = error.contents.message.decode()
        _library.g_error_free(error)
        raise OasisError(message)
    return c.c_void_p(result)


class Form:
    """`schema` may be the bytes of a file. The options hold whenever it is filled in."""

    def __init__(self, schema: dict | bytes, **options: Any) -> None:
        text = schema if isinstance(schema, bytes) else json.dumps(schema).encode()
        self.options = _call("options_new", json.dumps(options).encode())
        self.handle = _call("form_new", text, c.c_ssize_t(len(text)), self.options)

    def __del__(self) -> None:
        _library.oasis_form_unref(getattr(self, "handle", None))
        _library.oasis_options_free(getattr(self, "options", None))

    def explain(self) -> list[str]:
        address = _library.oasis_form_explain(self.handle)
        text = c.string_at(address).decode()
        _library.g_free(c.c_void_p(address))
        return text.split("\n")


class Context:
    def __init__(self, model_dir: Path | None = None, threads: int = 0) -> None:
        self._context = _call("context_new", model_dir and os.fsencode(model_dir), threads)

    def __del__(self) -> None:
        _library.oasis_context_unref(getattr(self, "_context", None))

    def pack(self, folder: Path, model: int = 0) -> None:
        source = c.c_void_p(_library.oasis_model_source(model))
        _call("model_pack", self._context, source, os.fsencode(folder))

    def _record(self, pixels: Picture | np.ndarray, options: str) -> c.c_void_p:
        given = pixels if isinstance(pixels, Picture) else picture(pixels)
        parsed = _call("options_new", options.encode())
        try:
            return _call("describe", self._context, c.byref(given), parsed, None)
        finally:
            _library.oasis_options_free(parsed)

    def describe_as_text(self, pixels: Picture | np.ndarray, options: str) -> str:
        record = self._record(pixels, options)
        text: bytes = _library.oasis_record_json(record)
        _library.oasis_record_unref(record)
        return text.decode()

    def describe_in(self, pixels: np.ndarray, others: Iterable[str]) -> dict[str, dict]:
        """The default record in English and in `others`, from one run of the models."""
        retell = c.CDLL(str(BUILD / "tests/bench/libretell.so")).retell
        retell.restype = c.c_void_p
        english = self._record(pixels, "{}")
        told = {"en": json.loads(_library.oasis_record_json(english))}
        for language in others:
            options = _call("options_new", json.dumps({"language": language}).encode())
            text = c.c_void_p(retell(english, options))
            told[language] = json.loads(c.string_at(text))
            _library.g_free(text)
            _library.oasis_options_free(options)
        _library.oasis_record_unref(english)
        return told

    def describe(self, pixels: Picture | np.ndarray, **options: Any) -> dict:
        return json.loads(self.describe_as_text(pixels, json.dumps(options)))

    def fill(self, pixels: Picture | np.ndarray, form: Form | dict, **options: Any) -> dict:
        given = pixels if isinstance(pixels, Picture) else picture(pixels)
        form = form if isinstance(form, Form) else Form(form, **options)
        answers = _call(
            "form_fill", self._context, form.handle, c.byref(given), form.options, None, None
        )
        text = _library.oasis_answers_json(answers)
        _library.oasis_answers_unref(answers)
        return json.loads(text)["form"]

    def objects(self, pixels: Picture | np.ndarray, **options: Any) -> list[dict]:
        return self.describe(pixels, **{"sections": ["objects"], **options})["objects"]

    def text(self, pixels: Picture | np.ndarray, **options: Any) -> list[dict]:
        return self.describe(pixels, **{"sections": ["text"], **options})["text"]


class _StreamSettings(c.Structure):
    _fields_ = (
        ("live", c.c_int),
        ("no_reuse", c.c_int),
        ("max_rate", c.c_double),
        ("zones", c.c_char_p),
        ("zones_file", c.c_char_p),
    )


class _Report(c.Structure):
    _fields_ = (
        ("record", c.c_void_p),
        ("answers", c.c_void_p),
        ("analysed_pts", c.c_uint64),
        ("time", c.c_double),
        ("is_news", c.c_int),
    )


class Stage(c.Structure):
    _fields_ = (("runs", c.c_uint64), ("seconds", c.c_double), ("age", c.c_double))


class Stats(c.Structure):
    _fields_ = (
        ("frames", c.c_uint64),
        *((name, Stage) for name in ("detector", "reader", "language", "form")),
    )


class Stream:
    """Its frames come at `rate` a second. Keywords are the stream's settings and the options."""

    def __init__(
        self, context: Context, form: dict | None = None, rate: float = 10, **keywords: Any
    ) -> None:
        own = {name: keywords.pop(name) for name, _ in _StreamSettings._fields_ if name in keywords}
        self._form = Form(form) if form else None
        options = _call("options_new", json.dumps(keywords).encode())
        handle, settings = self._form and self._form.handle, _StreamSettings(**own)
        try:
            self._stream = _call("stream_new", context._context, handle, options, c.byref(settings))
        finally:
            _library.oasis_options_free(options)
        self.rate, self.report = rate, _Report()

    def __del__(self) -> None:
        _library.oasis_stream_free(getattr(self, "_stream", None))

    @property
    def stats(self) -> Stats:
        return Stats.from_buffer_copy(Stats.from_address(_library.oasis_stream_stats(self._stream)))

    def push_as_text(
        self,
        pixels: Picture | np.ndarray,
        pts: int | None = None,
        after: "Stream | None" = None,
    ) -> bytes:
        """`after` is a stream that has just described the same frame."""
        given = pixels if isinstance(pixels, Picture) else picture(pixels)
        pts = round(self.stats.frames * 1e9 / self.rate) if pts is None else pts
        earlier = c.c_void_p(after.report.record if after else None)
        report = _call("stream_push", self._stream, c.byref(given), c.c_uint64(pts), earlier, None)
        self.report = _Report.from_address(report.value or 0)
        if self.report.record:
            return _library.oasis_record_json(c.c_void_p(self.report.record))
        return _library.oasis_answers_json(c.c_void_p(self.report.answers))

    def push(self, pixels: Picture | np.ndarray, **keywords: Any) -> dict:
        result = json.loads(self.push_as_text(pixels, **keywords))
        return result.get("form", result)

"""Time and memory at the usual size, at ten times that, and of the refusal past a limit."""

import json
import struct
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from . import clips
from .forms import THINGS
from .timing import OASIS, time_and_memory

CAPS = ("timeout", "60", "prlimit", f"--data={1500 << 20}")
Arguments = list[str | Path]


def _saved(folder: Path, name: str, value: object) -> Path:
    (folder / name).write_text(json.dumps(value))
    return folder / name


def _picture(folder: Path, photo: Path, side: int) -> Arguments:
    path = folder / "picture.png"
    Image.open(photo).resize((min(side, 8192),) * 2).save(path, compress_level=1)
    data = bytearray(path.read_bytes())
    struct.pack_into(">II", data, 16, side, side)  # only the largest claims more than it has
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    path.write_bytes(data)
    return ["describe", path]


def _fields(folder: Path, photo: Path, count: int) -> Arguments:
    form = {f"Is {THINGS[n % 40]} {n} wet?": {"type": "boolean"} for n in range(count)}
    return ["form", "--schema", _saved(folder, "form.json", form), photo]


def _choices(folder: Path, photo: Path, count: int) -> Arguments:
    form = {"Which room is it?": {"enum": [f"room {n}" for n in range(count)]}}
    return ["form", "--schema", _saved(folder, "form.json", form), photo]


def _nesting(folder: Path, photo: Path, depth: int) -> Arguments:
    field = '{"type":"boolean","default":' + "[" * depth + "]" * depth + "}"
    (folder / "form.json").write_text(f'{{"person":{field}}}')
    return ["form", "--schema", folder / "form.json", photo]


def _keywords(folder: Path, photo: Path, count: int) -> Arguments:
    return ["describe", "--keywords", ",".join(f"tool {n}" for n in range(count)), photo]


def _zones(folder: Path, photo: Path, count: int) -> Arguments:
    zones = {f"zone {n}": [n % 900, 0, n % 900 + 50, 0, 500, 999] for n in range(count)}
    clip = folder / "street.avi"
    if not clip.exists():
        clips.save(clips.public(photo.parents[2])["street"].first(30).frames(), clip)
    return ["watch", "--zones-file", _saved(folder, "zones.json", zones), clip]


# The usual size, ten times that, and far past the limit.
CASES: dict[str, tuple[Callable[[Path, Path, int], Arguments], int, int, int]] = {
    "picture's side": (_picture, 1440, 4554, 100_000),
    "open fields": (_fields, 10, 100, 20_000),
    "choices": (_choices, 10, 100, 50_000),
    "nesting": (_nesting, 2, 20, 400_000),
    "keywords": (_keywords, 10, 100, 10_000),
    "zones": (_zones, 10, 100, 20_000),
}
REFUSALS = dict.fromkeys(CASES, "invalid form:") | {
    "picture's side": "larger than the limit",
    "keywords": "invalid options:",
    "zones": "invalid options: zones",
}


def speed(data: Path) -> dict:
    photo = min((data / "coco/test").glob("*.jpg"))
    results: dict = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (arguments, *sizes) in CASES.items():
            results[name] = {
                size: time_and_memory(
                    *CAPS,
                    OASIS,
                    *arguments(Path(folder), photo, size),
                    runs=3,
                    refusal=REFUSALS[name] if size == sizes[-1] else "",
                )
                for size in sizes
            }
    return results

"""libFuzzer on each parser, under ASan and UBSan.

By default each gets a fixed number of seeded inputs. With OASIS_FUZZ_SECONDS it runs for that long.
"""

import json
import os
import re
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RUNS = 10_000

# libFuzzer would count pytest's own peak as its resident memory.
LIMITS = ["-timeout=60", "-rss_limit_mb=0", "-malloc_limit_mb=2048"]


def seed(document, rest=b""):
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode() + b"\0" + rest


def arrays(stored_bytes, length, **more):
    end = 16 + len(stored_bytes)
    return {
        "a": {"dtype": "F32", "shape": [2, 2], "data_offsets": [0, 16], **more},
        "b": {"dtype": "U8", "shape": [length], "data_offsets": [16, end], **more},
    }, struct.pack("<4f", 1, -2, 0.5, 3e38) + stored_bytes


def model_files():
    index, data = arrays(zlib.compress(b"ab" * 40, wbits=-15), 80, crc32=0)
    whole = {"config": {}, "arrays": index}
    text = json.dumps(whole).encode()
    header = b"OASIS\r\n\x1a" + struct.pack("<IIQQ", 1, 0, len(text), len(data))
    return [seed(whole, data), b"\0" + header + text + data]


def safetensors():
    index, data = arrays(b"abc", 3)
    text = json.dumps(index).encode()
    halves = {"a": {"dtype": "BF16", "shape": [8], "data_offsets": [0, 16]}}
    whole = b"\0" + struct.pack("<Q", len(text)) + text + data
    return [seed(index, data), seed(halves, data), whole]


TOKENIZER = {
    "added_tokens": [{"id": 0, "content": "<s>"}],
    "model": {
        "vocab": {token: n for n, token in enumerate(["<s>", *"ab1ĠÃ©", "ab", "Ġab", "Ã©"])},
        "merges": [["a", "b"], ["Ġ", "ab"], ["Ã", "©"]],
    },
}
OPTIONS = {
    "sections": ["objects", "text"],
    "fields": ["bbox", "mask"],
    "conf": 0.5,
    "nms": True,
    "roi": [0, 0, 500, 500],
    "keywords": ["forklift"],
    "language": "fr",
    "size": 320,
}
FORMS = [
    {"How many red cars are there?": {"type": "integer", "minimum": 0, "maximum": 9}},
    {"samochody": {"type": "integer", "maximum": 3, "x-zone": [0, 0, 500, 500]}},
    {"code": {"type": "string", "pattern": "^[A-Z]{2}\\d+$", "maxLength": 8}},
    {
        "$defs": {"Pet": {"enum": ["cat", "dog"], "type": "string"}},
        "properties": {"pet": {"anyOf": [{"$ref": "#/$defs/Pet"}, {"type": "null"}]}},
        "type": "object",
    },
    *(json.loads(path.read_text()) for path in sorted(ROOT.glob("pipelines/forms/*.json"))),
]
SEEDS = {
    "model-file": model_files(),
    "safetensors": safetensors(),
    "tokenizer": [seed(TOKENIZER, "ab abé 11 <s> it's".encode())],
    "options": [seed(OPTIONS, flag) for flag in (b"classes=cat, dog", b"roi=1,2,30,40", b"iou=.5")],
    "form": [seed(form, "AB 123 Été 7".encode()) for form in FORMS],
    "zones": [seed({"door": [0, 0, 500, 500], "yard": [1, 1, 900, 1, 9, 900]})[:-1]],
}
JSON_WORDS = ["null", "true", "[]", "{}", "-1", "1e999", "4294967296", r"\\u0000", r"\\ud800"]


def dictionary(seeds):
    words = {word.decode() for one in seeds for word in re.findall(rb"[\w$-]{3,}", one)}
    return "".join(f'"{word}"\n' for word in [*sorted(words), *JSON_WORDS])


@pytest.mark.parametrize("parser", SEEDS)
def test_parser(parser, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    for number, one in enumerate(SEEDS[parser]):
        (corpus / str(number)).write_bytes(one)
    (tmp_path / "words").write_text(dictionary(SEEDS[parser]))
    seconds = os.environ.get("OASIS_FUZZ_SECONDS")
    extent = [f"-max_total_time={seconds}"] if seconds else [f"-runs={RUNS}", "-seed=1"]
    result = subprocess.run(
        [ROOT / "build-fuzz/tests/fuzz" / parser, corpus, "-dict=words", *LIMITS, *extent],
        cwd=tmp_path,
        env=os.environ
        | {
            "G_DEBUG": "fatal-warnings",
            "G_SLICE": "always-malloc",
            "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        },
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert result.returncode == 0, f"{result.stderr[-6000:]}\nThe input is in {tmp_path}"
    print(*re.findall(r"#\d+\s+DONE.*", result.stderr))

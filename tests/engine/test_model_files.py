"""Packing, and the .oasis format as docs/models.md describes it."""

import json
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.library import Context, OasisError

HEADER = struct.Struct("<8sIIQQ")


@pytest.fixture(scope="module")
def packed():
    contents = Path(os.environ["OASIS_MODEL_DIR"], "detector.oasis").read_bytes()
    magic, version, checksum, index_size, data_size = HEADER.unpack_from(contents)
    index, data = contents[HEADER.size :][:index_size], contents[HEADER.size + index_size :]
    assert (magic, version) == (b"OASIS\r\n\x1a", 1)
    assert (checksum, data_size) == (zlib.crc32(index), len(data))
    return index, data


def test_arrays_can_be_read_from_the_description(packed, published_detector):
    index, data = packed
    arrays = {}
    for name, entry in json.loads(index)["arrays"].items():
        stored = data[slice(*entry["data_offsets"])]
        dtype = np.dtype({"F32": "<f4", "I32": "<i4", "I8": "i1"}[entry["dtype"]])
        size = np.prod(entry["shape"]) * dtype.itemsize
        assert zlib.crc32(stored) == entry["crc32"]
        assert len(stored) == size or len(stored) <= 0.9 * size
        plain = stored if len(stored) == size else zlib.decompress(stored, -15)
        arrays[name] = np.frombuffer(plain, dtype).reshape(entry["shape"])
    published = load_file(published_detector / "model.safetensors")
    assert np.array_equal(
        arrays["classes.weights"].T[:92], published["class_labels_classifier.weight"]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"encoder_layers":6', b'"encoder_layers":7', "has no array encoder.6"),
        (b'"decoder_attention_heads":8', b'"decoder_attention_heads":0', "shape of the decoder"),
        (b'"shape":[64,196]', b'"shape":[196,64]', "stem.weights is I8"),
        (b'"labels"', b'"lebals"', "list of labels"),
    ],
)
def test_an_intact_file_of_another_shape(packed, person, tmp_path, old, new, message):
    index, data = packed[0].replace(old, new), packed[1]
    header = HEADER.pack(b"OASIS\r\n\x1a", 1, zlib.crc32(index), len(index), len(data))
    (tmp_path / "detector.oasis").write_bytes(header + index + data)
    with pytest.raises(OasisError, match=f"^invalid model: .*{message}"):
        Context(tmp_path).objects(person)


def test_shapes_come_from_the_config(published_detector, context, person, tmp_path):
    config = json.loads((published_detector / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"decoder_layers": 4}))
    (tmp_path / "model.safetensors").symlink_to(published_detector / "model.safetensors")
    shallower = Context(tmp_path)
    shallower.pack(tmp_path)
    found = shallower.objects(person, conf=0.6)
    assert {one["name"] for one in found} == {"person", "cat"}
    assert found != context.objects(person, conf=0.6)

    # A pack that fails leaves the model that was there.
    before = (tmp_path / "detector.oasis").read_bytes()
    (tmp_path / "config.json").write_text(json.dumps(config | {"encoder_layers": 7}))
    with pytest.raises(OasisError, match=r"has no array"):
        shallower.pack(tmp_path)
    assert (tmp_path / "detector.oasis").read_bytes() == before

"""Accuracy stays at the figures of docs/benchmarks.md, whose data these need."""

import pytest

from tests.bench import detector_accuracy as accuracy
from tests.bench import masks, record_accuracy, text, vlm_accuracy

pytestmark = pytest.mark.slow


def test_coco(data):
    ours = accuracy.on_photos(accuracy.engine(), data / "coco/test")
    published = accuracy.published_on_photos(data)
    for measure in ("f1", "ap", "ap_conf_0"):
        assert ours[measure] >= published[measure] - 0.01, (ours, published)


def test_small_people(data):
    assert accuracy.on_street(accuracy.engine(), data / "video")["f1"] >= 0.875 - 0.02


def test_masks(data):
    measured = masks.accuracy(data)
    assert measured["iou_bitmap"] >= 0.70
    assert measured["iou_polygons"] >= measured["iou_bitmap"] - 0.01


def test_text(data):
    measured = text.end_to_end(data, False, "oasis", text.SAMPLING)
    least = {
        "iiit5k": 0.82,
        "icdar2013": 0.81,
        "accents": 0.9,
        "signs": 0.8,
        "plates": 0.7,
        "textures": 0.95,
    }
    assert {name: measured[name] for name in least if measured[name] < least[name]} == {}


def test_top_token(data):
    measured = vlm_accuracy.on_photos(data / "coco/test")
    assert measured["share"] >= 0.93


def test_whole_records(data):
    measured = record_accuracy.checks(data / "coco/test", 20)
    assert measured["invalid_records"] == 0
    assert measured["name_an_absent_class"] <= 0.05

"""The `objects` section and its options."""

import json
import re
from itertools import combinations

import jsonschema
import numpy as np
import pytest

from tests.library import ROOT, OasisError
from weights.training.detector.coco import iou

EVERY_CANDIDATE = {"conf": 0, "max_objects": 1000, "size": 320, "masks": False}


@pytest.mark.parametrize("mask_format", ["largest", "polygons", "merged", "bitmap"])
def test_record_follows_its_schema(context, person, mask_format):
    options = {"sections": ["objects", "text"], "conf": 0, "mask_format": mask_format}
    text = context.describe_as_text(person, json.dumps(options))
    record = json.loads(text)
    jsonschema.validate(record, json.loads((ROOT / "docs/record.schema.json").read_text()))
    objects = record["objects"]
    assert [one["id"] for one in objects] == list(range(1, 65))
    assert [one["score"] for one in objects] == sorted((o["score"] for o in objects), reverse=True)
    assert all(o["bbox"][0] < o["bbox"][2] and o["bbox"][1] < o["bbox"][3] for o in objects)
    assert len(re.findall(r'"score":[01]\.\d{3}[,}]', text)) >= 64


def test_positions(context, person):
    found = {one["name"]: one["position"] for one in context.objects(person, conf=0.6)}
    assert found["person"] == "left" and found["cat"] in ("right", "top")
    close_up = context.objects(person[150:, :260], classes=["person"])
    assert close_up[0]["position"] == "foreground"


@pytest.mark.parametrize("fields", [[], ["score"], ["position", "bbox"]])
def test_fields(context, person, fields):
    assert set(context.objects(person, fields=fields, size=320)[0]) == {"id", "name", *fields}


def test_conf_max_objects_and_classes_only_select(context, person):
    def select(**options):
        found = context.objects(person, **EVERY_CANDIDATE | options)
        return [(one["name"], one["score"], one["bbox"]) for one in found]

    every = select()
    assert len(every) == 100
    assert select(conf=every[2][1]) == [one for one in every if one[1] >= every[2][1]]
    assert select(max_objects=2) == every[:2]
    assert select(max_objects=0) == select(classes=[]) == []
    assert select(classes=[" Cat"], max_objects=1) == [one for one in every if one[0] == "cat"][:1]


def test_nms(context, person):
    def overlaps(**options):
        pairs = combinations(context.objects(person, **EVERY_CANDIDATE, iou=0.3, **options), 2)
        return {a["name"] == b["name"] for a, b in pairs if iou(a["bbox"], b["bbox"]) > 0.32}

    assert overlaps() == {True, False}
    assert overlaps(nms=True) == {False}
    assert overlaps(agnostic_nms=True) == set()


def test_roi_is_a_cut_with_results_on_the_whole_picture(context, person):
    inside = context.objects(person, roi=[500, 0, 1000, 500])
    cut = context.objects(person[:240, 320:])
    assert inside[0]["name"] == "cat"
    assert [one["score"] for one in inside] == [one["score"] for one in cut]
    expected = np.array(cut[0]["bbox"]) / 2 + (500, 0, 500, 0)
    assert np.abs(inside[0]["bbox"] - expected).max() <= 1


@pytest.mark.parametrize("size", [(480, 640), (1080, 1920), (1, 1), (240, 320)])
@pytest.mark.parametrize(("level", "noise"), [(0, 0), (128, 0), (255, 0), (12, 6), (128, 70)])
def test_nothing_in_blank_or_noisy_pictures(context, size, level, noise):
    pixels = np.random.default_rng(0).normal(level, noise, (*size, 3)).clip(0, 255)
    assert context.objects(pixels.astype(np.uint8)) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('{"cnof": 1}', 'unknown option "cnof"; the nearest is "conf"'),
        ('{"sections": ["object"]}', 'unknown section "object"; the nearest is "objects"'),
        ('{"fields": ["box"]}', 'unknown field "box"; the nearest is "bbox"'),
        ('{"classes": ["persons"]}', 'unknown class "persons"; the nearest is "person"'),
        ('{"classes": ["door"]}', 'unknown class "door"'),
        ('{"classes": [["cat"]]}', "item 1 of classes"),
        ('{"classes": true}', "classes takes a list"),
        ('{"max_tokens": 300}', "max_tokens is a whole number from 0 to 256"),
        ('{"language": "xx"}', "unsupported language: xx"),
        ('{"conf": 30}', 'conf is a number from 0 to 1, not "30"'),
        ('{"conf": "0,5"}', 'conf is a number from 0 to 1, not "0,5"'),
        ('{"conf": "nan"}', "conf is a number"),
        ('{"size": 640.5}', "size is a whole number from 128 to 1333"),
        ('{"nms": "maybe"}', "nms is true or false"),
        ('{"roi": [0, 0, 0.5, 0.5]}', "roi takes left, top, right and bottom"),
        ('{"roi": [500, 0, 400, 1000]}', "roi takes left, top, right and bottom"),
        ('{"roi": [0, 0, 1000]}', "roi takes left, top, right and bottom"),
        ("{'conf': 1}", "double quotes"),
        ("[]", "expected a JSON object"),
        ('{"conf":1e-05}{"size":320}', "one JSON object"),
        ("", "expected a JSON object"),
        pytest.param('{"roi":' + "[" * 100_000, "nested more than 32 deep", id="deep"),
        pytest.param('{"classes":"' + "a," * 2000 + '"}', "more than 1000 items", id="many"),
        pytest.param("{" + " " * 2**20 + "}", "longer than", id="long"),
    ],
)
def test_bad_options(context, person, options, message):
    with pytest.raises(OasisError, match=f"^invalid options: .*{re.escape(message)}"):
        context.describe_as_text(person, options)


def test_options_as_people_save_them(context, person):
    clean = context.describe_as_text(person, '{"size":320,"classes":["cat"]}')
    saved = '\ufeff{\r\n\t"size": 320.0,\r\n\t"classes": "cat, ",\r\n\t"roi": null\r\n}\r\n'
    assert context.describe_as_text(person, saved) == clean

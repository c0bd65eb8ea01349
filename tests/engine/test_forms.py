"""Answers to forms, on an astronaut beside a cat and on drawn text."""

import json
import os
import time
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.bench import form_accuracy
from tests.library import ROOT, Context, Form, OasisError, picture

BOOLEAN, COUNT, TEXT = {"type": "boolean"}, {"type": "integer", "maximum": 5}, {"type": "string"}
LEFT, RIGHT = {"x-zone": [0, 0, 540, 1000]}, {"x-zone": [540, 0, 1000, 500]}
SCHEMA = json.loads((ROOT / "docs/form.schema.json").read_text())


def box_of(name):
    return {"x-source": "bbox", "x-of": name}


def values(answers):
    jsonschema.validate({"form": answers}, SCHEMA)
    for answer in answers.values():
        if "probabilities" in answer:
            assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=0.02)
    return {name: answer["value"] for name, answer in answers.items()}


def written(*lines):
    """Each line is its text, its place and its size."""
    canvas = Image.new("RGB", (640, 480), (225, 225, 215))
    for text, place, size in lines:
        font = ImageFont.truetype("DejaVuSans-Bold.ttf", size)
        ImageDraw.Draw(canvas).text(place, text, "black", font)
    return np.array(canvas)


CLOCK = [("2027-01-05 10:00:01", (10, 8), 26), ("CAM 0123", (470, 8), 26)]
CAR = [*CLOCK, ("Motors of Leeds", (170, 150), 30), ("KD 482 XT", (190, 280), 44)]


def test_things_that_the_detector_knows(context, person):
    form = {
        "person": BOOLEAN,
        "Is there a bus?": {"enum": ["yes", "no"]},
        "no cats": BOOLEAN,
        "cats": COUNT,
        "cars": COUNT,
        "people on the right": COUNT,
        "blue cats": COUNT,
        "pet": {"enum": ["dog", "cat"]},
        "vehicle": {"enum": ["car", "bus"]},
        "vehicle_box": box_of("vehicle"),
        "ride": {"enum": ["other", "train"]},
        "exactly one cat": BOOLEAN,
        "exactly two cats": BOOLEAN,
        "dog": {"enum": ["unknown", "absent", "present"]},
        "pet_box": box_of("pet"),
    }
    answers = context.fill(person, form, max_objects=1)
    assert list(answers) == list(form)
    assert list(answers["pet"]["probabilities"]) == ["dog", "cat", "-"]
    *found, box = values(answers).values()
    assert found[:11] == [True, "no", False, 1, 0, 0, 0, "cat", None, None, "other"]
    assert found[11:] == [True, False, "absent"]
    assert box == next(one["bbox"] for one in context.objects(person) if one["name"] == "cat")


def test_a_count_outside_its_range(context, person):
    form = {"cats": {"type": "integer", "maximum": 0}, "dogs": COUNT | {"minimum": 2}}
    answers = context.fill(person, form, size=320)
    assert answers["cats"] == {"value": 0, "probabilities": {"0": 1}, "at_least": True}
    assert answers["dogs"]["value"] is None


def test_zones(context, person):
    pet = {"enum": ["cat", "dog"]}
    form = {
        "cat": BOOLEAN | LEFT,
        "person": BOOLEAN | LEFT,
        "pet": pet | RIGHT,
        "box": box_of("pet"),
    }
    *found, box = values(context.fill(person, form, size=320)).values()
    assert found == [False, True, "cat"]
    assert box == pytest.approx([562, 42, 984, 417], abs=80)


def test_a_turned_picture(context, person):
    stored = picture(np.ascontiguousarray(np.rot90(person)), orientation=1)
    form = {"cats on the right": COUNT, "cats on the left": COUNT}
    assert list(values(context.fill(stored, form, size=320)).values()) == [1, 0]


def test_open_questions(context, samples):
    colours = ["orange", "green", "purple", "dark_blue"]
    form = {
        "suit_colour": {"enum": colours},
        "reordered": {"enum": colours[::-1], "description": "suit_colour"},
        "unfit": {"enum": colours[1:], "description": "suit_colour"},
        "Is the woman smiling?": BOOLEAN,
        "Is she asleep?": BOOLEAN,
        "gate": {"enum": ["open", "closed"]},
        "Is the gate open?": BOOLEAN,
        "no snow": {"enum": ["no", "yes"]},
        "ladders": COUNT,
        "people smiling": COUNT,
        "people sleeping": COUNT,
        "suit_box": box_of("suit_colour"),
        "people not smiling": COUNT,
        "people not sleeping": COUNT,
        "Is the woman not smiling?": BOOLEAN,
    }
    answers = context.fill(np.array(Image.open(samples.person).convert("RGB")), form)
    expected = ["orange", "orange", None, True, False, None, None, "yes", 0, 1, 0, None]
    expected += [0, 1, False]
    assert list(values(answers).values()) == expected
    assert answers["reordered"] == answers["suit_colour"]


@pytest.mark.parametrize("spread", [0, 60])
def test_a_picture_of_nothing(context, spread):
    pixels = np.random.default_rng(0).normal(128, spread, (480, 640, 3)).clip(0, 255)
    form = {"cars": COUNT, "person": BOOLEAN, "pet": {"enum": ["cat"]}, "plate": TEXT}
    answers = context.fill(pixels.astype(np.uint8), form, size=320)
    assert list(values(answers).values()) == [None, None, None, "-"]


def test_text(context):
    form = {
        "plate": TEXT,
        "number": TEXT | {"pattern": r"\d{3,}"},
        "code": TEXT | {"pattern": r"^[A-Z]{2}\d{3}[A-Z]{2}$"},
        "time": TEXT | {"pattern": r"\d\d:\d\d"},
        "missing": TEXT | {"pattern": "^ZZ"},
        "text": TEXT | {"x-zone": [0, 200, 1000, 500], "maxLength": 6},
    }
    expected = ["KD 482 XT", "482", "KD482XT", "10:00:01", "-", "Motors"]
    assert list(values(context.fill(written(*CAR), form)).values()) == expected


def test_a_pattern_settles_look_alikes(context):
    pixels = written(("KO 482 XT", (190, 280), 44))
    for pattern, plate in [(r"^[A-Z]{2} \d+ XT", "KO 482 XT"), (r"^K\d{4}XT$", "K0482XT")]:
        assert (
            context.fill(pixels, {"plate": TEXT | {"pattern": pattern}})["plate"]["value"] == plate
        )


@pytest.mark.parametrize(
    ("line", "plate"),
    [
        ("GB KD51 XTR", "KD51 XTR"),
        ("F AB-482-XT 75", "AB-482-XT"),
        ("KDX-4O82", "KDX-4082"),
        ("K0X-4782", "KOX-4782"),
        ("B KD 4827", "B KD 4827"),
        ("1-KDX-482", "1-KDX-482"),
        ("SNOWDOG", "SNOWDOG"),
    ],
)
def test_a_plate_is_spelt_as_plates_are(context, line, plate):
    assert context.fill(written((line, (90, 280), 44)), {"plate": TEXT})["plate"]["value"] == plate


@pytest.mark.parametrize("orientation", [0, 1])
def test_a_plate_of_two_rows_beats_larger_words(context, orientation):
    lines = [("TOYOTA", (40, 60), 70), ("KDX", (400, 300), 36), ("4827", (392, 338), 36)]
    pixels = np.ascontiguousarray(np.rot90(written(*lines), orientation))
    answer = context.fill(picture(pixels, orientation=orientation), {"plate": TEXT})["plate"]
    assert answer["value"] == "KDX 4827" and answer["probability"] > 0.6


def test_a_burnt_in_clock_is_no_plate(context, person):
    form = {"plate": TEXT, "code": TEXT | {"pattern": "[A-Z0-9]{4}"}}
    for pixels in (written(*CLOCK), person[:200]):
        assert set(values(context.fill(pixels, form)).values()) == {"-"}


def test_text_that_the_language_model_chooses(context):
    sign = written(
        ("SPEED LIMIT", (130, 90), 56), ("50", (240, 200), 120), ("Leeds", (40, 420), 30)
    )
    form = {
        "speed_limit": {"type": "integer", "maximum": 130},
        "Which city is named?": TEXT,
        "What does it say?": {"enum": ["no entry", "speed_limit"]},
        "box": box_of("What does it say?"),
    }
    *found, box = values(context.fill(sign, form)).values()
    assert found == [50, "Leeds", "speed_limit"]
    assert box == pytest.approx([203, 205, 815, 305], abs=40)


def test_a_pattern_cannot_hang(context):
    pixels = written(("the quick brown fox jumps over the lazy dog again", (10, 200), 20))
    began = time.monotonic()
    answers = context.fill(pixels, {"text": TEXT | {"pattern": r"^(.*.*.*)*(\d)\2$"}})
    assert answers["text"]["value"] == "-"
    assert time.monotonic() - began < 5


def test_names_and_choices_stay_text(context, person):
    name, choices = 'a "cat"\n\x1f<end_of_utterance>%s', ["\\", "é", 1.5, True, "<|im_start|>"]
    answers = context.fill(person, {name: {"enum": choices}})
    assert list(answers[name]["probabilities"]) == ["\\", "é", "1.5", "true", "<|im_start|>", "-"]


def test_only_the_needed_models_are_loaded(tmp_path, person):
    context = Context(tmp_path)
    assert context.fill(written(*CAR), {"plate": TEXT})["plate"]["value"] == "KD 482 XT"
    for model in Path(os.environ["OASIS_MODEL_DIR"]).glob("detector*.oasis"):
        (tmp_path / model.name).symlink_to(model)
    assert context.fill(person, {"cats": COUNT}, size=320)["cats"]["value"] == 1
    with pytest.raises(OasisError, match="oasis fetch"):
        context.fill(person, Form({"foggy": BOOLEAN}))


@pytest.mark.slow
def test_accuracy_on_annotated_things(context, data):
    measured = form_accuracy.annotated(context, data)
    for topic, least in {"presence": 0.91, "which": 0.85, "count": 0.52, "box": 0.8}.items():
        assert measured[topic]["right"] >= least, measured
    assert measured["all"]["calibration_error"] <= 0.08


@pytest.mark.slow
def test_accuracy_on_open_questions(context, data):
    measured = form_accuracy.open_questions(context, data)
    assert measured["right"] >= 0.8 and measured["changed_by_reordering"] == 0, measured


@pytest.mark.slow
@pytest.mark.parametrize(
    ("photo", "thing", "state"),
    [
        (183709, "gate", None),
        (296649, "gate", None),
        (553664, "door", None),
        (403353, "door", None),
        (73326, "fridge", "open"),
    ],
)
def test_a_likely_thing_has_no_state_unless_it_is_there(context, data, photo, thing, state):
    pixels = np.array(Image.open(data / f"coco/dev/{photo:012}.jpg").convert("RGB"))
    assert context.fill(pixels, {thing: {"enum": ["open", "closed"]}})[thing]["value"] == state


@pytest.mark.slow
def test_accuracy_on_plates(context, data):
    measured = form_accuracy.plates(context, data)
    assert measured["right"] >= 0.7 and measured["none_without_text"] == "14 of 14", measured

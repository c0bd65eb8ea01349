"""A form's answers from frame to frame."""

from itertools import groupby

import pytest

from tests.bench.clips import noisy
from tests.engine.stream.stage import Prop, frame, middle
from tests.library import Stream

PEOPLE = {"people": {"type": "integer", "minimum": 0, "maximum": 5}}
WHO = {
    "which is in the picture": {"enum": ["person", "dog"]},
    "where": {"x-source": "bbox", "x-of": "which is in the picture"},
}
OPEN = {"weather": {"enum": ["sunny", "foggy"]}}


@pytest.mark.slow
def test_the_first_frame_is_filled_in_as_a_photo(context, astronaut):
    pixels, form = frame(astronaut.at(220, 120)), PEOPLE | WHO
    assert Stream(context, form, size=352).push(pixels) == context.fill(pixels, form, size=352)


@pytest.mark.slow
def test_counts_and_boxes_keep_up_without_the_tower_and_do_not_flicker(context, astronaut):
    stream, counts = Stream(context, PEOPLE | WHO | OPEN, size=352), []
    for step in range(30):
        x = 700 - 16 * step
        form = stream.push(noisy(frame(astronaut.at(x, 120)), step))
        counts.append(form["people"]["value"])
        assert x > 400 or abs(middle({"bbox": form["where"]["value"]}) - (x + 72)) < 20
    assert [count for count, _ in groupby(counts)] == [0, 1]
    assert stream.stats.detector.runs <= 15
    assert stream.stats.language.runs <= 3


@pytest.mark.slow
def test_a_still_scene_is_asked_about_once(context, astronaut):
    stream, still = Stream(context, OPEN), frame(astronaut.at(220, 120))
    forms = [stream.push(noisy(still, step)) for step in range(40)]
    assert forms == forms[:1] * 40
    assert stream.stats.language.runs == 1


def test_what_a_record_has_found_is_not_sought_again(context, astronaut):
    plate = {"plate": {"type": "string", "maxLength": 10}}
    describer = Stream(context, size=352, sections=["objects", "text"])
    stream = Stream(context, PEOPLE | plate, size=352)
    for step in range(10):
        pixels = frame(astronaut.at(20 + 10 * step, 120), Prop.sign("KX 4821").at(400, 200))
        describer.push(pixels)
        form = stream.push(pixels, after=describer)
        assert (form["people"]["value"], form["plate"]["value"]) == (1, "KX 4821")
    assert stream.stats.detector.runs == stream.stats.reader.runs == 0


def test_a_zone_is_looked_at_only_when_it_changes(context, astronaut):
    stream = Stream(
        context, {"people": PEOPLE["people"] | {"x-zone": [600, 0, 1000, 1000]}}, size=352
    )
    for x in range(0, 200, 10):
        assert stream.push(frame(astronaut.at(x, 120)))["people"]["value"] == 0
    assert stream.stats.form.runs == 1
    forms = [stream.push(frame(astronaut.at(440, 120))) for _ in range(15)]
    assert forms[-1]["people"]["value"] == 1


def test_a_count_keeps_up_beside_a_field_with_a_zone(context, astronaut):
    corner = {"corner": PEOPLE["people"] | {"description": "people", "x-zone": [0, 0, 200, 200]}}
    stream = Stream(context, PEOPLE | corner, size=352)
    for pixels, count in (frame(), 0), (frame(astronaut.at(300, 120)), 1), (frame(), 0):
        assert [stream.push(pixels) for _ in range(25)][-1]["people"]["value"] == count


def test_live_answers_are_null_until_there_are_any(context, astronaut):
    form = Stream(context, PEOPLE | WHO, live=True, size=352).push(frame(astronaut.at(220, 120)))
    assert [answer["value"] for answer in form.values()] == [None] * 3

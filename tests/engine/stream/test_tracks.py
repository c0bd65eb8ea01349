"""Tracks, and the events that come of them."""

import json

import numpy as np
import pytest

from tests import records as checks
from tests.engine.stream.stage import Prop, frame, middle, named, play, track_events
from tests.library import OasisError, Stream

# One run of the language model, at the start, is all that these tests need.
EVENTS = {"sections": ["objects", "events"]}
ZONES = {"door": [500, 0, 500, 1000], "yard": [600, 0, 1000, 0, 1000, 1000, 600, 1000]}
ZONES |= {"short": [450, 0, 450, 200]}


def twin(prop):
    """Mirrored, and in other colours."""
    return Prop(prop.pixels[:, ::-1, ::-1].copy())


def tracks_of(records, name):
    return {one["track"] for record in records[1:] for one in named(record, name)}


@pytest.fixture(scope="module")
def walk(context, astronaut):
    """She walks right, stands for three seconds, and walks back out of the picture."""
    places = [*range(20, 460, 20), *[460] * 30, *range(460, -200, -20), *[-200] * 10]
    frames = [frame(astronaut.at(x, 120)) for x in places]
    zones = json.dumps(ZONES).encode()
    return places, play(context, frames, zones=zones, language="de", **EVENTS)[1]


def test_a_walk_gives_each_event_once(walk):
    events = track_events(walk[1])
    assert [(e["action"], e.get("zone"), e.get("direction")) for e in events] == [
        ("appears", None, None),
        ("crosses", "door", "left"),
        ("enters", "yard", None),
        ("stops", None, None),
        ("moves", None, None),
        ("exits", "yard", None),
        ("crosses", "door", "right"),
        ("leaves", None, None),
    ]
    assert [event["seq"] for event in events] == list(range(1, 9))
    assert {(event["track"], event["name"]) for event in events} == {(1, "person")}
    assert ["actor" in event for event in events] == [True] * 7 + [False]


def test_the_box_follows_between_looks(context, astronaut):
    places = range(20, 420, 10)
    stream, records = play(context, [frame(astronaut.at(x, 120)) for x in places])
    offsets = [middle(named(r, "person")[0]) - x for r, x in zip(records, places, strict=True)]
    assert np.ptp(offsets) < 25
    assert tracks_of(records, "person") == {1}
    assert stream.stats.detector.runs <= len(places) / 2


def test_whole_records_stay_valid_and_masks_move(context, astronaut):
    stream = Stream(context, size=352)
    for step in range(8):
        record = stream.push(
            frame(Prop.sign("EXIT").at(400, 20), astronaut.at(20 + 15 * step, 150))
        )
        assert checks.faults(record) == []
        found = named(record, "person")[0]
        xs, (left, _, right, _) = found["mask"][::2], found["bbox"]
        assert left <= min(xs) < left + 30
        assert right - 40 < max(xs) <= right
    assert stream.stats.language.runs == 1


def test_two_people_cross_and_each_keeps_their_track(context, astronaut):
    other = twin(astronaut)
    frames = [frame(other.at(470 - x, 110), astronaut.at(20 + x, 130)) for x in range(0, 450, 12)]
    records = play(context, frames)[1]
    first, last = (
        [one["track"] for one in sorted(named(record, "person"), key=middle)]
        for record in (records[1], records[-1])
    )
    assert len(first) == 2
    assert last == first[::-1]


@pytest.mark.slow
@pytest.mark.parametrize("is_known", [True, False], ids=["a person", "something unknown"])
def test_a_thing_that_others_pass_keeps_its_track_and_has_no_events(context, astronaut, is_known):
    passer = twin(astronaut) if is_known else Prop(np.full((240, 260, 3), 40, np.uint8))
    places = [*[-300] * 20, *range(-300, 660, 20), *[660] * 20]
    frames = [frame(astronaut.at(250, 100), passer.at(x, 120 if is_known else 80)) for x in places]
    records = play(context, frames, **EVENTS)[1]
    assert [e["action"] for e in track_events(records) if e["track"] == 1] == ["appears"]
    (first,), (last,) = records[1]["objects"], records[-1]["objects"]
    assert last["track"] == 1
    assert last["bbox"] == pytest.approx(first["bbox"], abs=15)


@pytest.mark.parametrize("no_reuse", [False, True])
def test_what_lasts_one_frame_gets_no_track(context, astronaut, no_reuse):
    frames = [frame(), frame(), frame(astronaut.at(200, 100)), frame(), frame(), frame()]
    records = play(context, frames, no_reuse=no_reuse)[1]
    assert not [one for record in records for one in record["objects"] if "track" in one]
    assert bool(named(records[2], "person")) == no_reuse


def test_what_is_taken_away_goes_at_once(context, astronaut):
    records = play(context, [frame(astronaut.at(220, 120))] * 30 + [frame()] * 10)[1]
    assert records[29]["objects"]
    assert not records[-1]["objects"]


@pytest.mark.parametrize("no_reuse", [False, True])
def test_a_track_ends_and_its_number_is_not_used_again(context, astronaut, no_reuse):
    there = [frame(astronaut.at(220, 120))] * 2
    records = play(context, there + [frame()] * 5 + there, rate=0.5, no_reuse=no_reuse)[1]
    assert [records[i]["objects"][0]["track"] for i in (1, -1)] == [1, 2]


def test_one_black_frame_ends_no_track(context, astronaut):
    there = [frame(astronaut.at(220, 120))] * 4
    records = play(context, [*there, np.zeros_like(there[0]), *there])[1]
    assert records[4]["objects"] == []
    assert tracks_of(records, "person") == {1}


def test_something_faint_that_is_put_down_is_soon_reported(context, samples):
    small = frame(Prop.of(samples.person, 56).at(300, 150))
    records = play(context, [frame()] * 3 + [small] * 10)[1]
    assert records[-1]["objects"]


def test_every_run_is_the_same(context, astronaut):
    frames = [frame(astronaut.at(400, 20), astronaut.at(x, 120)) for x in range(-100, 100, 12)]
    assert play(context, frames)[1] == play(context, frames)[1]


@pytest.mark.parametrize(
    ("zones", "cause"),
    [
        (b'{"a":[1,2,3]}', 'zone "a": expected a flat list'),
        (b'{"a":[[1,2],[3,4],[5,6],[7,8]]}', 'zone "a": point 1 is not two numbers'),
        (b'{"a":[0,0,1001,5]}', "point 2 is not two numbers from 0 to 1000"),
        (b'{"a":[0,0,null,5]}', "point 2 is not two numbers"),
        (b'{"a":[5,5,5,5]}', "its points are the same"),
        (b'{"a":[0,0,5,5,9,9]}', "enclose no area"),
        (b'{"":[0,0,5,5]}', "a name has from 1"),
        (b'{"a":[0,0,5,5],"a":[0,0,6,6]}', "is repeated"),
        (b'{"\xe9":[0,0,5,5]}', "not UTF-8"),
        (b"[]", "expected a JSON object"),
        (b"", "expected a JSON object"),
        (json.dumps({str(n): [0, 0, 5, 5] for n in range(257)}).encode(), "more than 256"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_zones_are_refused_with_the_cause(context, zones, cause):
    with pytest.raises(OasisError, match=f"^invalid options: .*{cause}"):
        Stream(context, zones=zones, sections=[])


def test_zones_are_read_as_people_save_them(context, tmp_path):
    path = tmp_path / "zones.json"
    path.write_text(json.dumps(ZONES, indent=2), "utf-8-sig", newline="\r\n")
    Stream(context, zones_file=bytes(path), sections=["events"])
    with pytest.raises(OasisError, match="sections must have events"):
        Stream(context, zones_file=bytes(path), sections=["objects"])
    with pytest.raises(OasisError, match=r"cannot read .*: No such file"):
        Stream(context, zones_file=bytes(tmp_path / "none"), sections=[])
    with pytest.raises(OasisError, match="more than 1048576 bytes"):
        Stream(context, zones_file=b"/dev/zero", sections=[])

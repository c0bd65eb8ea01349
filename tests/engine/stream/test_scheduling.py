"""Which frames the models run on, and what is said of the others."""

import time

import cv2
import numpy as np
import pytest

from tests.bench.clips import noisy
from tests.engine.stream.stage import QUICK, Prop, backdrop, frame, middle, named, play
from tests.library import Stream

NO_TIME = 2**64 - 1


def rain(pixels, index):
    wet = pixels.copy()
    for x, y in np.random.default_rng(index).integers(0, pixels.shape[1::-1], (40, 2)).tolist():
        cv2.line(wet, (x, y), (x + 2, y + 14), (190, 190, 200))
    return wet


def compression(pixels, index):
    quality = [cv2.IMWRITE_JPEG_QUALITY, 30 + index // 10 % 2 * 30]
    return cv2.imdecode(cv2.imencode(".jpg", noisy(pixels, index, 2), quality)[1], cv2.IMREAD_COLOR)


def exposure(pixels, index):
    return cv2.convertScaleAbs(pixels, alpha=1 - 0.25 * np.sin(index / 20) ** 2)


@pytest.mark.parametrize("disturb", [noisy, rain, compression, exposure])
def test_this_is_no_change(context, astronaut, disturb):
    still = frame(astronaut.at(220, 120))
    stream, records = play(context, (disturb(still, index) for index in range(30)))
    looks = stream.stats.detector.runs if disturb is rain else 1  # its first drops seem to vanish
    records += [stream.push(disturb(still, index)) for index in range(30, 90)]
    assert stream.stats.detector.runs - looks <= (6 if disturb is rain else 0)
    assert all(named(record, "person")[0]["track"] == 1 for record in records[1:])


@pytest.mark.slow
def test_a_burnt_in_clock_is_read_but_soon_neither_looked_at_nor_news(context):
    stream = Stream(context, rate=5, **QUICK | {"sections": ["objects", "text"]})
    news = []
    for index in range(150):
        stamp = f"10:42:{index // 5:02}"
        record = stream.push(frame(Prop.sign(stamp, 18).at(10, 5)))
        news.append(stream.report.is_news)
        if index == 50:
            looks = stream.stats.detector.runs
    assert [line["string"] for line in record["text"]] == [stamp]
    assert stream.stats.detector.runs - looks <= 4  # two of which are the ten-second bound
    assert not any(news[1:])


def test_no_result_is_older_than_the_bound(context, astronaut):
    still, stream = frame(astronaut.at(220, 120)), Stream(context, rate=2, **QUICK)
    for index in range(50):
        stream.push(still)
        assert index / 2 - stream.report.analysed_pts / 1e9 == stream.stats.detector.age < 10
    assert stream.stats.detector.runs == 3


def test_a_distant_person_in_a_large_frame_is_found(context, samples):
    tiny, wide = Prop.of(samples.person, 56), backdrop(1920, 1080)
    frames = [wide] * 2 + [frame(tiny.at(1500 + 4 * step, 300), behind=wide) for step in range(9)]
    records = play(context, frames, size=416)[1]
    assert not named({"objects": context.objects(frames[-1], size=416)}, "person")
    assert middle(named(records[-1], "person")[0], 1920) == pytest.approx(1560, abs=15)


def test_after_a_cut_the_frame_is_described_as_a_photo(context, astronaut):
    after = frame(astronaut.at(400, 100), behind=backdrop(seed=1))
    records = play(context, [frame(astronaut.at(100, 100))] * 3 + [after] * 2)[1]
    assert records[3] == context.describe(after, **QUICK)
    assert [one["track"] for one in named(records[4], "person")] > [1]


@pytest.mark.slow
def test_a_pan_moves_boxes_and_nothing_stops_or_starts(context, astronaut):
    wide = frame(astronaut.at(420, 120), behind=backdrop(1000))
    pans = [*[0] * 20, *range(0, 300, 10), *[300] * 20]
    frames = [np.ascontiguousarray(wide[:, x : x + 640]) for x in pans]
    records = play(context, frames, sections=["objects", "events"])[1]
    places = [middle(named(r, "person")[0]) + x for r, x in zip(records, pans, strict=True)]
    assert np.ptp(places) < 15
    assert [e["action"] for r in records for e in r["events"] if "seq" in e] == ["appears"]


def test_without_reuse_every_frame_is_a_photo(context, astronaut):
    options = QUICK | {"fields": ["bbox", "score", "mask", "description"]}
    frames = [frame(astronaut.at(x, 120)) for x in (100, 100, 110)]
    for pixels, record in zip(
        frames, play(context, frames, no_reuse=True, **options)[1], strict=True
    ):
        tracks = [one.pop("track", None) for one in record["objects"]]
        assert record == context.describe(pixels, **options)
    assert tracks[0] == 1


def test_max_rate(context, astronaut):
    frames = [frame(astronaut.at(x, 120)) for x in range(0, 400, 10)]
    stream, records = play(context, frames, no_reuse=True, max_rate=1)
    assert stream.stats.detector.runs == 4
    assert middle(named(records[-1], "person")[0]) > 400


@pytest.mark.parametrize("stamps", [[NO_TIME], [7], [9 * 10**9, 5 * 10**9, 0], [0, 2**63]])
def test_strange_timestamps_stall_nothing(context, astronaut, stamps):
    stream = Stream(context, **QUICK)
    for index in range(9):
        pixels = frame(astronaut.at(220, 120)) if index > 2 else frame()
        record = stream.push(pixels, pts=stamps[index % len(stamps)])
    assert named(record, "person")


def test_tracks_outlast_a_change_of_resolution(context, astronaut):
    small = frame(astronaut.at(220, 120))
    frames = [small] * 3 + [cv2.resize(small, size) for size in ((1280, 720), (401, 225))]
    records = play(context, frames, fields=["mask"], mask_format="bitmap")[1]
    found = [(one["track"], one["mask"]["size"]) for r in records[2:] for one in r["objects"]]
    assert found == [(1, [360, 640]), (1, [720, 1280]), (1, [225, 401])]


def test_text_is_read_where_it_changed_and_goes_with_its_carrier(context, samples):
    carrier, badge = Prop.of(samples.person, 260), Prop.sign("OASIS", 20)
    stream = Stream(context, **QUICK | {"sections": ["objects", "text"]})
    for step in range(20):
        x, word = 10 + 5 * step, "OPEN" if step < 12 else "CLOSED"
        record = stream.push(
            frame(carrier.at(x, 90), badge.at(x + 50, 270), Prop.sign(word).at(480, 30))
        )
        lines = {line["string"]: line for line in record["text"]}
        assert middle(lines["OASIS"]) == pytest.approx(x + 50 + badge.pixels.shape[1] / 2, abs=7)
    assert [word for word in lines if word in ("OPEN", "CLOSED", "OASIS")] == ["CLOSED", "OASIS"]
    assert stream.stats.reader.runs <= 10


def test_one_misreading_is_outvoted(context):
    stream = Stream(context, rate=4, sections=["text"])
    for step in range(12):
        plate = Prop.sign("KX 4827" if step == 8 else "KX 4821")
        record = stream.push(frame(plate.at(100 + 9 * step, 100)))
        assert [line["string"] for line in record["text"]] == ["KX 4821"]
    assert stream.stats.reader.runs >= 10


def until(is_done, step):
    deadline = time.monotonic() + 120  # only a hang takes this long
    while not is_done(result := step()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def test_live_results_come_later_and_say_from_which_frame(context, astronaut):
    stream, pixels = Stream(context, live=True, rate=1000, **QUICK), frame(astronaut.at(100, 120))
    assert stream.push(pixels) == {"objects": []}
    assert stream.report.analysed_pts == NO_TIME
    pixels[:] = 0  # the stream has its own copy
    moved = frame(astronaut.at(102, 120))
    record = until(lambda record: record["objects"], lambda: stream.push(moved))
    assert named(record, "person")[0]["track"] == 1
    assert stream.report.analysed_pts == 0


def test_live_frames_do_not_queue_up_behind_a_slow_model(context, astronaut):
    stream, still = (
        Stream(context, live=True, no_reuse=True, **QUICK),
        frame(astronaut.at(220, 120)),
    )
    until(lambda _: stream.stats.detector.runs >= 3, lambda: stream.push(still))
    seen = stream.report.analysed_pts
    sent_next = (stream.stats.frames - 1) * 10**8
    until(lambda _: stream.report.analysed_pts != seen, lambda: stream.push(still))
    assert stream.report.analysed_pts == sent_next


@pytest.mark.slow
def test_the_language_model_does_not_hold_up_the_detector(context, astronaut):
    pixels = frame(astronaut.at(100, 120))
    talker = Stream(context, live=True, sections=["scene"])
    watcher = Stream(context, no_reuse=True, **QUICK | {"size": 128})
    talker.push(pixels)
    for _ in range(3):
        watcher.push(pixels)
    assert talker.push(pixels) == {"scene": {}}
    assert talker.stats.language.runs == 0
    until(lambda _: talker.stats.language.runs, lambda: (watcher.push(pixels), talker.push(pixels)))

"""Video through `oasis watch`, pipelines/describe.sh and plain pipelines."""

import itertools
import json
import os
import re
import shutil

import pytest
from PIL import ExifTags, Image

SMALL, OBJECTS = "size=320", "sections=objects"
ODD_NAME = 'my "clip" #1 ! 100% $(é)\\' + os.fsdecode(b"\xff")


def test_one_line_a_frame_the_same_each_run(cli, describe_sh, samples):
    lines = cli("watch", f"--{SMALL}", f"--{OBJECTS}", samples.plant_video).lines
    assert len(lines) == 36
    assert all(a["pts"] < b["pts"] for a, b in itertools.pairwise(lines))
    assert {(line["source"], line["width"], line["height"]) for line in lines} == {
        (str(samples.plant_video), 320, 240)
    }
    assert "time" not in lines[0]
    assert "potted plant" in {
        found["name"] for line in lines for found in line["record"]["objects"]
    }

    sample = describe_sh(SMALL, OBJECTS, "threads=1").lines
    assert [line["record"] for line in sample] == [line["record"] for line in lines]


def test_portrait_clip_with_an_odd_name(
    watch, find_objects, portrait_clip, samples, assert_finds, tmp_path
):
    program, _ = watch
    shutil.copy(portrait_clip, tmp_path / ODD_NAME)
    lines = program(ODD_NAME, cwd=tmp_path).lines
    assert len(lines) == 3

    left, top, right, bottom = find_objects(samples.cat).lines[0]["objects"][0]["bbox"]
    assert (lines[0]["width"], lines[0]["height"]) == (300, 451)
    assert_finds(lines[0]["record"], "cat", [top, 1000 - right, bottom, 1000 - left])


def test_uri_and_properties(watch, portrait_clip):
    program, flag = watch
    source_id = 'gate ! "north" \\" é=1'
    lines = program(
        portrait_clip.as_uri(), flag(f"source-id={source_id}"), flag("classes=bus")
    ).lines
    assert [(line["source"], line["record"]["objects"]) for line in lines] == [(source_id, [])] * 3


def test_ten_bit_video_is_converted(watch, launch, samples, assert_finds, tmp_path):
    pipeline = (
        f"filesrc location={samples.cat} ! pngdec ! imagefreeze num-buffers=1 ! videoscale ! "
        "videoconvert ! video/x-raw,width=480,height=320 ! avenc_prores ! qtmux ! "
        "filesink location=deep.mov"
    )
    launch(*pipeline.split(), cwd=tmp_path)
    assert_finds(watch[0](tmp_path / "deep.mov").lines[0]["record"], "cat")


def test_inputs_that_are_no_video(watch, launch, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("Not a video, whatever the name says.\n" * 50)
    sound = "audiotestsrc num-buffers=5 ! wavenc ! filesink location=sound.wav"
    launch(*sound.split(), cwd=tmp_path)

    causes = {
        "missing.mp4": "No such file|no such file",
        "empty.mp4": "no data",
        "notes.mp4": "text file",
        "sound.wav": "no video|missing a plug-in",
        ".": "folder|directory",
        "/dev/null": "enough data|no data",
    }
    for name, cause in causes.items():
        result = watch[0](name, cwd=tmp_path, status=None)
        assert result.stdout == ""
        assert re.search(cause, result.stderr), name


def test_bad_option(watch, portrait_clip):
    program, flag = watch
    result = program(portrait_clip, flag("classes=persn"), status=None)
    assert result.stdout == ""
    assert re.search("invalid options: .*person", result.stderr)


@pytest.mark.parametrize(
    "uri",
    [
        "rtsp://admin:swordfish@{}",
        "rtsp://{}/password=swordfish",
        "rtsp://{}/live/admin/swordfish/1",
        "rtsp://{}?user=admin&password=p@swordfish",
        "rtps://me:swordfish@{}",
        "rtsp:/me:swordfish@{}",
        "me:swordfish@{}",
    ],
)
def test_refused_password_is_not_shown(watch, camera, uri):
    result = watch[0](uri.format(camera), status=None)
    assert result.stdout == ""
    assert re.search("Unauthorized|Not found|rtps|[Nn]o such file", result.stderr)
    assert "swordfish" not in result.stderr


def test_watch_ends_when_the_reader_does(cli, samples):
    with cli.start("watch", samples.bird_video) as process:
        assert json.loads(process.stdout.readline())["width"] == 1280
        process.stdout.close()
        assert process.wait() == 0
        assert process.stderr.read() == ""


def test_watch_keeps_a_log(cli, portrait_clip, tmp_path):
    logging = cli.with_arguments("watch", f"--{OBJECTS}", "--location", tmp_path / "log")
    printed = [logging(portrait_clip).stdout for _ in range(2)]
    assert (tmp_path / "log").read_text() == "".join(printed)


def test_the_log_spares_the_input_and_is_not_printed_twice(cli, portrait_clip, tmp_path):
    clip = tmp_path / "clip"
    clip.write_bytes(portrait_clip.read_bytes())
    watch = cli.with_arguments("watch", f"--{OBJECTS}", clip, "--location")
    assert "would overwrite the input" in watch(clip, status=2).stderr
    assert clip.read_bytes() == portrait_clip.read_bytes()
    stamps = [line["pts"] for line in watch("-").lines]
    assert len(stamps) == len(set(stamps)) > 0


@pytest.mark.parametrize("kind", ["JPEG", "GIF"])
def test_photo(watch, find_objects, samples, tmp_path, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.open(samples.cat).save(tmp_path / ODD_NAME, kind, exif=exif)
    (line,) = watch[0](ODD_NAME, cwd=tmp_path).lines
    assert [line["record"]] == find_objects(tmp_path / ODD_NAME).lines


def test_python_example_of_the_docs(system_python, portrait_clip, pytestconfig):
    page = (pytestconfig.rootpath / "docs/elements.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert system_python("-c", example, portrait_clip.as_uri()).stdout.count("['cat'") == 3

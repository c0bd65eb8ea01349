"""`--draw`, on photos and on video."""

import os
import shutil
import signal
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

QUICK = ["--size=320", "--sections=objects", "--max-objects=1"]


@pytest.fixture(scope="module")
def describe(cli):
    return cli.with_arguments("describe", *QUICK)


@pytest.fixture(scope="module")
def watch(cli):
    return cli.with_arguments("watch", *QUICK)


@pytest.fixture(scope="module")
def drawn_cat(describe, samples, tmp_path_factory) -> np.ndarray:
    path = tmp_path_factory.mktemp("drawn") / "cat.png"
    describe(samples.cat, "--draw", path)
    return pixels(path)


def pixels(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def frames(path: Path) -> list[np.ndarray]:
    video = cv2.VideoCapture(str(path))
    found = []
    while (frame := video.read()[1]) is not None:
        found.append(frame[..., ::-1])
    return found


def label_pixels(picture: np.ndarray) -> np.ndarray:
    """Where the label "cat" is: its colour is a blue, of which the photo has none."""
    blue = (picture[..., 2].astype(int) - picture[..., 0] > 70).astype(np.uint8)
    solid = cv2.erode(cv2.dilate(blue, np.ones((3, 3))), np.ones((11, 11)))
    return np.argwhere(solid)


def assert_same_label(picture: np.ndarray, expected: np.ndarray) -> None:
    centre = label_pixels(expected).mean(axis=0)
    assert label_pixels(picture).mean(axis=0) == pytest.approx(centre, abs=15)


def test_photo_changes_only_at_the_box(describe, samples, tmp_path):
    canvas = Image.new("RGB", (641, 480), "white")
    canvas.paste(Image.open(samples.cat).resize((300, 200)), (300, 240))
    canvas.save(tmp_path / "in.png")
    lines = describe("in.png", "--draw", "out.png", cwd=tmp_path).lines
    assert lines == describe("in.png", cwd=tmp_path).lines

    rows, columns = np.nonzero((pixels(tmp_path / "out.png") != np.asarray(canvas)).any(axis=2))
    left, top, right, bottom = np.array(lines[0]["objects"][0]["bbox"]) * [0.641, 0.48, 0.641, 0.48]
    ink = [columns.min(), rows.min(), columns.max(), rows.max()]
    assert ink == pytest.approx([left, top - 16, right, bottom], abs=6)


def test_element_draws_the_same(launch, samples, drawn_cat, tmp_path):
    pipeline = (
        f"oasisphotosrc location={samples.cat} ! oasisdescribe {' '.join(QUICK).replace('--', '')} "
        "! oasisoverlay ! pngenc ! filesink location=cat.png"
    )
    launch(*pipeline.split(), cwd=tmp_path)
    assert np.array_equal(pixels(tmp_path / "cat.png"), drawn_cat)


def test_several_photos_go_in_a_folder(describe, samples, drawn_cat, tmp_path):
    cat = Image.open(samples.cat)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    cat.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.JPG", exif=exif)
    cat.save(tmp_path / "b.webp")
    cat.save(tmp_path / "c.bmp")
    photos = ["a.JPG", "missing.png", "b.webp", "c.bmp"]
    assert len(describe(*photos, "--draw", "new/drawn/", cwd=tmp_path, status=1).lines) == 4

    saved = {path.name: Image.open(path).format for path in (tmp_path / "new/drawn").iterdir()}
    assert saved == {"a.JPG": "JPEG", "b.webp": "WEBP", "c.bmp.jpg": "JPEG"}
    for name in saved:
        assert_same_label(pixels(tmp_path / "new/drawn" / name), drawn_cat)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("describe cat.png --draw link.png", 2, "overwrite the input cat.png"),
        ("describe cat.png --draw .", 2, "overwrite the input cat.png"),
        ("describe cat.png link.png --draw out.png", 2, "folder when there are several"),
        ("describe cat.png ./cat.png --draw out/", 2, "both cat.png and ./cat.png"),
        ("describe cat.png --draw out.mp4", 2, ".jpg, .png or .webp"),
        ("describe cat.png --draw none/out.png", 1, "write to none/out.png: No such file"),
        ("describe cat.png --draw cat.png/out/", 1, "folder cat.png/out: Not a directory"),
        ("describe missing.png --draw link.png", 1, "No such file"),
        ("watch file://{}/clip.mp4 --draw clip.mp4", 2, "overwrite the input"),
        ("watch clip.mp4 --draw out.png", 2, ".mp4, .mov, .mkv or .webm"),
        ("watch clip.mp4 --draw none/out.mp4", 1, "write to none/out.mp4: No such file"),
        ("watch clip.mp4 --draw folder.mp4", 1, "not a regular file"),
        ("watch missing.mp4 --draw clip.mp4", 1, "No such file"),
    ],
)
def test_failures_change_no_file(cli, samples, tmp_path, command, status, message):
    def contents() -> dict:
        return {path.name: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()}

    shutil.copy(samples.cat, tmp_path / "cat.png")
    shutil.copy(samples.plant_video, tmp_path / "clip.mp4")
    os.link(tmp_path / "cat.png", tmp_path / "link.png")
    (tmp_path / "folder.mp4").mkdir()
    before = contents()
    assert message in cli(*command.format(tmp_path).split(), cwd=tmp_path, status=status).stderr
    assert contents() == before


@pytest.mark.parametrize(("command", "name"), [("describe", "out.png"), ("watch", "out.mkv")])
def test_no_room_keeps_the_earlier_file(cli, portrait_clip, samples, tmp_path, command, name):
    (tmp_path / name).write_text("earlier")
    cramped = cli.under("bash", "-c", 'trap "" XFSZ; ulimit -f 4; "$@"', "bash")
    source = samples.cat if command == "describe" else portrait_clip
    result = cramped(command, *QUICK, source, "--draw", name, cwd=tmp_path, status=1)
    assert result.lines
    assert f"cannot write to {name}" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("name", ["out.mp4", "out.mov", "out.MKV", "out.webm"])
def test_portrait_clip_is_saved_upright(watch, portrait_clip, drawn_cat, tmp_path, name):
    assert len(watch(portrait_clip, "--draw", tmp_path / name).lines) == 3
    saved = frames(tmp_path / name)
    assert [frame.shape for frame in saved] == [(300, 452, 3)] * 3
    assert_same_label(saved[-1], drawn_cat)


def test_size_changes_and_timestamps_are_missing(watch, samples, tmp_path):
    with (tmp_path / "camera").open("wb") as stream:
        for size in [(450, 300), (450, 300), (300, 300), (900, 600)]:
            stream.write(b"--next\r\nContent-Type: image/jpeg\r\n\r\n")
            Image.open(samples.cat).resize(size).save(stream, "JPEG")
            stream.write(b"\r\n")
        stream.write(b"--next--\r\n")
    lines = watch("camera", "--draw", "out.mp4", cwd=tmp_path).lines
    assert [line["width"] for line in lines] == [450, 450, 300, 900]
    saved = frames(tmp_path / "out.mp4")
    assert [frame.shape for frame in saved] == [(300, 450, 3)] * 4
    assert all(len(label_pixels(frame)) for frame in saved)


def test_ctrl_c_finishes_the_video(watch, camera, tmp_path):
    with watch.start(f"rtsp://admin:hunter2@{camera}", "--draw", tmp_path / "out.mp4") as process:
        lines = [process.stdout.readline() for _ in range(3)]
        process.send_signal(signal.SIGINT)
        lines += process.stdout.readlines()
        assert process.wait() == 0, process.stderr.read()
    assert len(lines) - len(frames(tmp_path / "out.mp4")) in (0, 1)


def test_closed_pipe_finishes_the_video(watch, samples, tmp_path):
    with watch.start(samples.bird_video, "--draw", tmp_path / "out.mp4") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait() == 0, process.stderr.read()
    assert 1 <= len(frames(tmp_path / "out.mp4")) < 280

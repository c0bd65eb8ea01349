"""Many photos at once: folders, progress, Ctrl-C and closed pipes."""

import json
import os
import pty
import re
import shutil
import signal
from contextlib import suppress

import pytest
from PIL import Image


@pytest.fixture(scope="module")
def describe(find_objects):
    return find_objects.with_arguments("--size=320")


@pytest.fixture
def album(samples, tmp_path):
    """A folder as a camera and a Mac leave it."""
    folder = tmp_path / "album"
    (folder / 'day "2"').mkdir(parents=True)
    (folder / ".thumbnails").mkdir()
    Image.open(samples.cat).save(folder / "IMG_10.JPG")
    shutil.copy(samples.person, folder / "IMG_9.png")
    shutil.copy(samples.cat, folder / 'day "2"/IMG_9.png')
    shutil.copy(samples.cat, folder / ".thumbnails/IMG_9.png")
    for name in ["._IMG_9.png", "notes.txt", "clip.mp4"]:
        (folder / name).write_text("no photo")
    (folder / "circle").symlink_to(folder)
    return folder


def test_folder_gives_its_photos_in_order(describe, album, samples):
    lines = describe("album", cwd=album.parent).lines
    names = ["album/IMG_9.png", "album/IMG_10.JPG", 'album/day "2"/IMG_9.png']
    assert [line["file"] for line in lines] == names
    assert [line["record"]["objects"][0]["name"] for line in lines] == ["person", "cat", "cat"]
    assert lines[2]["record"] == describe(samples.cat).lines[0]


def test_names_can_be_asked_for_or_left_out(cli, describe, album, samples, tmp_path):
    assert "file" not in describe(album / 'day "2"', "--names=false").lines[0]
    assert describe("--names", "missing.jpg", status=1).lines == [
        {"file": "missing.jpg", "error": "invalid image: No such file or directory"}
    ]
    (tmp_path / "form.json").write_text('{"cats":{"type":"integer","minimum":0,"maximum":3}}')
    (line,) = cli("form", "--schema", tmp_path / "form.json", "--names", samples.cat).lines
    assert (line["file"], list(line["form"])) == (str(samples.cat), ["cats"])


def test_drawings_keep_the_folders_layout_and_are_not_read_back(describe, album):
    for _ in range(2):
        assert len(describe(album, "--draw", f"{album}/drawn/").lines) == 3
    drawn = {str(path.relative_to(album / "drawn")) for path in album.glob("drawn/**/*.*")}
    assert drawn == {"IMG_9.png", "IMG_10.JPG", 'day "2"/IMG_9.png'}


def on_terminal(program, *arguments, status=0):
    """What the program writes to a terminal on stderr, while stdout is no pipe."""
    screen, terminal = pty.openpty()
    redirected = program.under("bash", "-c", f'"$@" >/dev/null 2>{os.ttyname(terminal)}', "bash")
    redirected(*arguments, status=status, TERM="xterm")
    os.close(terminal)
    shown = b""
    with suppress(OSError), open(screen, "rb", buffering=0) as reader:
        while piece := reader.read(4096):
            shown += piece
    return shown.decode()


def test_progress_and_summary_are_for_terminals_only(cli, describe, album, portrait_clip):
    assert describe(album).stderr == ""
    (album / "broken.jpg").write_text("no photo")
    shown = on_terminal(describe, album, status=1)
    assert re.search(r"1 of 4 photos in .* left", shown)
    assert re.search(r"\r\033\[Koasis: 4 photos in .* a second, 1 failed\r\n$", shown)

    watch = cli.with_arguments("watch", "--sections=objects", "--size=320")
    assert re.search(r"oasis: 3 lines in .* a second\r\n$", on_terminal(watch, portrait_clip))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_leaves_whole_lines_and_no_drafts(describe, samples, tmp_path, number):
    os.mkfifo(tmp_path / "never.png")  # as a network disk that does not answer
    photos = [samples.cat, tmp_path / "never.png"]
    with describe.start(*photos, "--draw", f"{tmp_path}/drawn/") as process:
        assert json.loads(process.stdout.readline())["objects"]
        process.send_signal(number)
        assert process.communicate() == ("", "")
        assert process.returncode == -number
    assert [path.name for path in (tmp_path / "drawn").iterdir()] == [samples.cat.name]


def test_closed_pipe_is_no_failure(describe, samples):
    with describe.start(*[samples.cat] * 1000, "missing.jpg") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait() == 0
        assert process.stderr.read() == ""

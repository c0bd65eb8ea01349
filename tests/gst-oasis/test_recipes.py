"""The pipelines of docs/recipes.md that need no hardware."""

import json
import re
import shlex
import signal
from pathlib import Path

import cv2
import pytest

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).resolve().parents[2] / "docs/recipes.md").read_text()


def recipes(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    found = re.findall(r"```sh\n(.*?)```", section.replace("\\\n", ""), re.DOTALL)
    assert found
    return [pytest.param(command, id=str(index)) for index, command in enumerate(found)]


@pytest.mark.parametrize("command", recipes("Files"))
def test_files(shell, samples, tmp_path, command):
    pipeline = (
        f"filesrc location={samples.cat} ! pngdec ! imagefreeze num-buffers=3 ! videoscale ! "
        "videoconvert ! video/x-raw,format=I420,width=480,height=320,framerate=2/1 ! x264enc ! "
        "mp4mux ! filesink location=clip.mp4"
    )
    shell("gst-launch-1.0", *pipeline.split(), cwd=tmp_path)
    lines = shell(*shlex.split(command), cwd=tmp_path).lines
    assert len(lines) == (2 if "videorate" in command else 3)
    assert lines[-1]["record"]["objects"]
    assert len(list(tmp_path.glob("*.jpg"))) == (3 if "jpegenc" in command else 0)


@pytest.mark.parametrize("command", recipes("Network cameras"))
def test_network_cameras(shell, camera, tmp_path, command):
    local, cameras = re.subn(r"(?<=://)\S+", f"admin:hunter2@{camera}", command)
    with shell.start("bash", "-c", f"exec {local}", cwd=tmp_path) as process:
        sources = set()
        while len(sources) < cameras:
            line = json.loads(process.stdout.readline())
            if line.get("record", {}).get("objects"):
                sources.add(line["source"])
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate()
        assert process.returncode == 0, stderr
    if "splitmuxsink" in command:
        assert cv2.VideoCapture(str(next(tmp_path.glob("gate-*-00000.mp4")))).read()[0]

"""Cameras that drop, fall silent and come back, through oasiscamerasrc."""

import base64
import io
import itertools
import json
import signal
import socket
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image

QUICK = ["size=320", "threads=1"]


class RtspCamera(ExitStack):
    """An H.264 camera that keeps its address from one start to the next."""

    def __init__(self, python):
        super().__init__()
        self.program = python.with_arguments(Path(__file__).with_name("rtsp_camera.py"))
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            self.port = str(placeholder.getsockname()[1])
        self.address = f"127.0.0.1:{self.port}/stream"

    def start(self, picture):
        starting = self.program.start(picture, "admin", "hunter2", self.port, "h264")
        self.process = self.enter_context(starting)
        assert self.process.stdout.readline().strip() == self.port


@pytest.fixture
def rtsp(system_python):
    with RtspCamera(system_python) as camera:
        yield camera


class HttpCamera(BaseHTTPRequestHandler):
    """MJPEG at /live, of the server's `picture`. Any other path is a file."""

    def do_GET(self):
        self.send_response(200)
        if self.path != "/live":
            content = Path(self.path).read_bytes()
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)
            return
        self.send_header("content-type", "multipart/x-mixed-replace; boundary=next")
        self.end_headers()
        with suppress(ConnectionError):
            while picture := self.server.picture:
                self.wfile.write(b"--next\r\nContent-Type: image/jpeg\r\n\r\n" + picture + b"\r\n")
                self.server.sent += 1
                time.sleep(0.02)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def http():
    with ThreadingHTTPServer(("127.0.0.1", 0), HttpCamera) as server:
        server.picture, server.sent = None, 0
        server.uri = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.picture = None
        server.shutdown()


def jpeg(path):
    saved = io.BytesIO()
    Image.open(path).convert("RGB").save(saved, "JPEG")
    return saved.getvalue()


def lines_until(process, name):
    """The frame lines up to the first that has an object of this name."""
    lines = []
    for text in process.stdout:
        assert "hunter2" not in text
        lines.append(json.loads(text))
        if name in [found["name"] for found in lines[-1].get("record", {}).get("objects", [])]:
            return lines
    pytest.fail(process.stderr.read())


def await_message(process, words):
    said = ""
    for text in process.stderr:
        said += text
        assert "hunter2" not in text
        if words in text:
            return
    pytest.fail(said)


def assert_one_run(lines):
    assert len({line["run"] for line in lines}) == 1
    stamps = [line["pts"] for line in lines if "record" in line]
    assert all(earlier < later for earlier, later in itertools.pairwise(stamps))


def assert_stops_cleanly(process):
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate()
    assert process.returncode == 0, stderr
    assert "hunter2" not in stderr


@pytest.mark.parametrize(
    "scheme", ["rtspt", pytest.param("rtsp", marks=pytest.mark.slow)], ids=["tcp", "udp"]
)
def test_camera_restarts(watch, rtsp, samples, scheme):
    program, flag = watch
    rtsp.start(samples.cat)
    uri = f"{scheme}://admin:hunter2@{rtsp.address}?token=hunter2"
    with program.start(uri, *map(flag, [*QUICK, "timeout=3"])) as process:
        lines = lines_until(process, "cat")
        assert lines[-1]["time"].endswith("Z")
        rtsp.close()
        await_message(process, "trying again")

        # Further attempts fail too, as they do while a camera boots.
        with socket.create_server(("127.0.0.1", int(rtsp.port))) as booting:
            booting.accept()[0].close()
        rtsp.start(samples.person)
        assert_one_run(lines + lines_until(process, "person"))
        assert_stops_cleanly(process)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["rtspt", "rtsp"])
def test_camera_falls_silent_without_closing(cli, rtsp, samples, scheme):
    rtsp.start(samples.cat)
    flags = [f"--{setting}" for setting in [*QUICK, "sections=objects", "timeout=1.5"]]
    with cli.start("watch", f"{scheme}://admin:hunter2@{rtsp.address}", *flags) as process:
        lines = lines_until(process, "cat")
        rtsp.process.send_signal(signal.SIGSTOP)
        await_message(process, "no frame for 1500 ms")
        assert any("offline" in json.loads(text) for text in process.stdout)

        rtsp.close()
        rtsp.start(samples.person)
        assert_one_run(lines + lines_until(process, "person"))
        await_message(process, "connected")

        rtsp.process.send_signal(signal.SIGSTOP)
        assert_stops_cleanly(process)


@pytest.mark.slow
def test_camera_that_is_down_at_the_start(cli, rtsp, samples, tmp_path):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfhunter2\r\n")  # as Notepad saves it
    flags = [f"--{setting}" for setting in [*QUICK, "sections=objects"]]
    watch = cli.with_arguments("watch", f"rtsp://admin@{rtsp.address}", *flags)
    assert "Failed to connect" in watch(status=1).stderr

    with watch.start("--wait", "--password-file", tmp_path / "secret") as process:
        await_message(process, "trying again")
        assert json.loads(process.stdout.readline())["offline"]
        rtsp.start(samples.cat)
        lines_until(process, "cat")
        assert_stops_cleanly(process)


def test_password_is_not_in_gstreamers_logs(cli, camera, tmp_path):
    logging = {
        "GST_DEBUG": "6",
        "GST_DEBUG_FILE": tmp_path / "log",
        "GST_DEBUG_DUMP_DOT_DIR": tmp_path,
    }
    uri = f"rtsp://admin:hunter2@{camera}"
    with cli.start("watch", uri, "--sections=objects", "--size=320", **logging) as process:
        lines_until(process, "cat")
        assert_stops_cleanly(process)
    written = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert camera.encode() in written
    assert b"hunter2" not in written
    assert base64.b64encode(b"admin:hunter2") not in written


def test_mjpeg_is_live_and_comes_back(watch, http, samples):
    program, flag = watch
    http.picture = jpeg(samples.cat)
    with program.start(f"{http.uri}/live", *map(flag, QUICK)) as process:
        lines = lines_until(process, "cat")
        assert lines[-1]["time"].endswith("Z")

        http.picture = None
        await_message(process, "trying again")
        http.picture = jpeg(samples.person)
        lines += lines_until(process, "person")
        assert_one_run(lines)
        assert (lines[0]["width"], lines[-1]["width"]) == (451, 512)


def test_frames_give_way_to_newer_ones(launch, http, samples):
    """The reader takes five frames a second, of the camera's fifty."""
    http.picture = jpeg(samples.cat)
    pipeline = (
        f"oasiscamerasrc uri={http.uri}/live ! identity sleep-time=200000 ! "
        "videoscale ! video/x-raw,format=I420,width=16,height=16 ! fdsink sync=false"
    )
    with launch.start(*pipeline.split()) as process:

        def next_frame():
            return process.stdout.buffer.read(16 * 16 * 3 // 2)

        cat = next_frame()
        while http.sent < 40:
            next_frame()
        http.picture = jpeg(samples.person)
        assert any(next_frame() != cat for _ in range(10))


def test_recording_on_http_has_every_frame_and_ends(cli, http, portrait_clip):
    watch = cli.with_arguments("watch", "--sections=objects", "--size=320")

    def essence(lines):
        return [(line["pts"], line.get("time"), line["record"]) for line in lines]

    fetched = essence(watch(f"{http.uri}{portrait_clip}").lines)
    assert fetched == essence(watch(portrait_clip).lines)
    assert len(fetched) == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rtsp://{} --password-file /dev/null", "USER@"),
        ("rtsp://me@{} --password-file missing", "cannot read the password"),
        ("rtsp://{} --timeout 0", 'timeout cannot be "0"'),
        ("clip.mp4 --wait", "--wait does not apply"),
    ],
)
def test_bad_camera_flags(cli, camera, words, message):
    assert (
        message
        in cli("watch", "--sections=objects", *words.format(camera).split(), status=2).stderr
    )

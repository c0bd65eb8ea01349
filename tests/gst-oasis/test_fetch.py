"""`oasis fetch` against a hub on the loopback interface."""

import fcntl
import filecmp
import os
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.published import SOURCES, published_folder

WEIGHTS = "model.safetensors"
CUT = 3_000_000


class Hub(ThreadingHTTPServer):
    """Serves a folder as the hub does, through a redirect. Its attributes make it misbehave."""

    cut_at: int | None = None
    honours_ranges = True

    def __init__(self, folder: Path):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked: list[str] = []
        self.sent: list[tuple[str, int]] = []  # each file's name and first byte


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        file = self.server.folder / Path(self.path).name
        if "/resolve/" in self.path:
            self.server.asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", f"/storage/{file.name}")
            self.end_headers()
        elif file.exists():
            self.send_file(file)
        else:
            self.send_error(404)

    def send_file(self, file: Path):
        size = file.stat().st_size
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * self.server.honours_ranges
        self.server.sent.append((file.name, start))
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        with file.open("rb") as stream:
            self.connection.sendfile(stream, start, self.server.cut_at)


@pytest.fixture
def hub(published_detector):
    with Hub(published_detector) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def models(tmp_path) -> Path:
    return tmp_path / "new folder" / "modèles"


@pytest.fixture
def fetch(cli, hub, models):
    def run(*arguments, **keywords):
        defaults = {"HF_ENDPOINT": hub.url, "OASIS_MODEL_DIR": models}
        return cli("fetch", "detector", *arguments, **defaults | keywords)

    return run


@pytest.fixture(scope="module")
def packed(cli, published_detector, tmp_path_factory) -> Path:
    """The model, packed from a folder while the hub is out of reach."""
    folder = tmp_path_factory.mktemp("packed")
    cli(
        "fetch",
        "detector",
        "--from",
        published_detector,
        "--model-dir",
        folder,
        HF_ENDPOINT="none:",
    )
    (model,) = folder.glob("*.oasis")
    return model


def contents(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.rglob("[!.]*"))


def test_from_a_folder(cli, find_objects, packed, samples, assert_finds):
    assert_finds(find_objects("--model-dir", packed.parent, samples.cat).lines[0], "cat")
    stderr = cli("describe", "--model-dir", packed.parent, samples.cat, status=1).stderr
    assert "vlm.oasis is missing; run `oasis fetch`" in stderr


def test_every_model_from_one_folder(cli, models, tmp_path):
    for model, (repository, _) in SOURCES.items():
        (tmp_path / Path(repository).name).symlink_to(published_folder(model))
    cli("fetch", "--from", tmp_path, "--model-dir", models, HF_ENDPOINT="none:", OASIS_CPU="c")
    assert contents(models) == ["detector.oasis", "vlm.oasis"]
    for name in contents(models):
        assert filecmp.cmp(models / name, Path(os.environ["OASIS_MODEL_DIR"], name), shallow=False)
    assert sum(path.stat().st_size for path in models.iterdir()) < 315e6


def test_broken_download_resumes(fetch, hub, models, packed, published_detector):
    hub.cut_at = CUT
    assert "run `oasis fetch` again to resume" in fetch(status=1).stderr
    assert not list(models.glob("*.oasis"))

    hub.cut_at = None
    result = fetch()
    assert hub.sent == [("config.json", 0), (WEIGHTS, 0), (WEIGHTS, CUT)]
    assert hub.asked[-1] == f"/facebook/detr-resnet-50/resolve/{published_detector.name}/{WEIGHTS}"
    assert f"{WEIGHTS}: 50%" in result.stderr
    assert result.stdout == ""
    assert contents(models) == [packed.name]
    assert filecmp.cmp(models / packed.name, packed, shallow=False)


def test_server_that_cannot_resume(fetch, hub):
    hub.cut_at, hub.honours_ranges = CUT, False
    fetch(status=1)
    assert "starting it again" in fetch(status=1).stderr
    assert hub.sent.count((WEIGHTS, 0)) == 3


def test_damaged_part_is_fetched_again(fetch, hub, models):
    hub.cut_at = CUT
    fetch(status=1)
    (config,) = models.rglob("config.json")
    config.write_bytes(b"#" * 100)
    fetch(status=1)
    assert hub.sent[2:4] == [("config.json", 100), ("config.json", 0)]
    assert config.read_bytes() == (hub.folder / "config.json").read_bytes()


@pytest.mark.parametrize(("extra", "message"), [(b"", "SHA-256"), (b"more", "longer")])
def test_wrong_content_is_refused(fetch, hub, models, tmp_path, extra, message):
    changed = (hub.folder / "config.json").read_bytes().replace(b"cat", b"dog") + extra
    (tmp_path / "config.json").write_bytes(changed)
    hub.folder = tmp_path
    assert message in fetch(status=1).stderr
    assert "config.json" not in contents(models)
    assert "SHA-256" in fetch("--from", tmp_path, status=1).stderr
    assert (tmp_path / "config.json").read_bytes() == changed


def test_missing_files(fetch, hub, tmp_path):
    hub.folder = tmp_path
    assert "404" in fetch(status=1).stderr
    assert f"cannot read {tmp_path}/config.json" in fetch("--from", tmp_path, status=1).stderr


def test_hub_that_is_down_keeps_its_password(fetch):
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        reserved.shutdown(socket.SHUT_RD)  # ours still, but refusing
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        stderr = fetch(status=1, HF_ENDPOINT=f"http://me:hunter2@{address}/").stderr
    assert f"cannot download http://{address}" in stderr
    assert "hunter2" not in stderr


def test_proxy(fetch, hub):
    hub.cut_at = CUT
    fetch(status=1, http_proxy=hub.url)
    assert hub.asked[0].startswith(f"{hub.url}/facebook/")  # only a proxy is given the whole URL


def test_only_a_damaged_model_is_fetched_again(fetch, hub, models, packed):
    models.mkdir(parents=True)
    copy = shutil.copy(packed, models)
    fetch()
    assert hub.asked == []

    os.truncate(copy, CUT)
    hub.cut_at = CUT
    fetch(status=1)
    assert hub.asked


def test_second_fetch_waits_for_the_first(cli, hub, models, packed):
    models.mkdir(parents=True)
    with (models / ".fetch.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with cli.start("fetch", "detector", "--model-dir", models, HF_ENDPOINT=hub.url) as second:
            assert "waiting" in second.stderr.readline()
            shutil.copy(packed, models)
            fcntl.flock(lock, fcntl.LOCK_UN)
            assert second.wait() == 0
    assert hub.asked == []


def test_folder_that_cannot_be_made(fetch, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot write to" in fetch("--model-dir", tmp_path / "file/models", status=1).stderr

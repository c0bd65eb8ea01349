"""A reader of the docs: a home folder, the files that the docs name, and a shell."""

import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from tests.docs.pages import ROOT

PATIENCE = 900  # seconds, which must hold a build

# No test changes the system. apt still checks that it knows the packages and can satisfy them.
PREAMBLE = 'sudo() { [[ $1 == apt-get ]] && apt-get --simulate "${@:2}" >&2; }\n'

# A network of its own with only loopback, and processes that end with the script.
OFFLINE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]

# What would let a command lean on the checkout's build.
HIDDEN = ["GST_PLUGIN_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "PYTHONPATH", "VIRTUAL_ENV"]


@dataclass(frozen=True)
class Shell:
    home: Path
    environment: dict[str, str]

    def __call__(self, script: str, cwd: Path, *, online: bool = False) -> str:
        """Gives standard output. Every command must succeed."""
        script = PREAMBLE + ("" if online else "PATH=$PATH:/sbin ip link set lo up\n") + script
        with subprocess.Popen(
            [*([] if online else OFFLINE), "bash", "-e", "-o", "pipefail", "-c", script],
            cwd=cwd,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        assert process.returncode == 0, f"{script}\n{stdout[-4000:]}\n{stderr[-8000:]}"
        return stdout


@pytest.fixture(scope="session")
def new_shell(tmp_path_factory):
    def make(**variables: object) -> Shell:
        home = tmp_path_factory.mktemp("home")
        kept = {name: value for name, value in os.environ.items() if name not in HIDDEN}
        own = {"HOME": home, "XDG_CACHE_HOME": home / ".cache", "LC_ALL": "C.UTF-8"}
        return Shell(home, kept | {name: str(value) for name, value in (own | variables).items()})

    return make


@pytest.fixture(scope="session")
def named_files(samples, tmp_path_factory) -> Path:
    """A new name in the docs needs its file here. Each picture shows a person."""
    folder = tmp_path_factory.mktemp("files")
    shutil.copytree(ROOT / "pipelines/forms", folder, dirs_exist_ok=True)
    (folder / "secret").write_text("hunter2\n")
    (folder / "holiday").mkdir()
    photo = Image.open(samples.person).resize((320, 320))
    for name in ["photo.jpg", "holiday/1.jpg", "holiday/2.jpg"]:
        photo.save(folder / name)
    photo.save(folder / "photo.heic", "AVIF", speed=10)  # the same container; Pillow has no HEVC
    clip = (
        "filesrc location=photo.jpg ! jpegdec ! imagefreeze num-buffers=2 ! videoconvert ! "
        "video/x-raw,format=I420,framerate=1/1 ! x264enc ! mp4mux ! filesink location=clip.mp4"
    )
    subprocess.run(["gst-launch-1.0", "-q", *clip.split()], cwd=folder, check=True)
    return folder


@pytest.fixture
def folder(named_files, tmp_path) -> Path:
    """Where the reader stands."""
    return shutil.copytree(named_files, tmp_path / "work")

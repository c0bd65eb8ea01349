"""Ways to run the front ends, and a network camera to point them at."""

import json
import os
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PATIENCE = 120  # seconds; only a hang takes this long


class Result(subprocess.CompletedProcess):
    @property
    def lines(self) -> list[dict]:
        """Standard output, every line of which must be JSON."""
        return [json.loads(line) for line in self.stdout.splitlines()]


@dataclass(frozen=True)
class Program:
    """A command that takes more arguments, and environment variables as keywords."""

    command: list
    environment: dict[str, str]
    trailing: tuple = ()
    patience: int = PATIENCE

    @contextmanager
    def start(self, *arguments, cwd=None, **variables) -> Iterator[subprocess.Popen]:
        with subprocess.Popen(
            [*self.command, *arguments, *self.trailing],
            cwd=cwd,
            env=self.environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def __call__(self, *arguments, status=0, **keywords) -> Result:
        """Runs to the end. A `status` of None stands for any failure but a crash."""
        with self.start(*arguments, **keywords) as process:
            stdout, stderr = process.communicate(timeout=self.patience)
        assert process.returncode > 0 if status is None else process.returncode == status, stderr
        return Result(process.args, process.returncode, stdout, stderr)

    def with_arguments(self, *arguments) -> "Program":
        return replace(self, command=[*self.command, *arguments])

    def with_trailing(self, *arguments) -> "Program":
        return replace(self, trailing=arguments)

    def under(self, *wrapper) -> "Program":
        return replace(self, command=[*wrapper, *self.command])


@pytest.fixture(scope="session")
def environment(build_dir, tmp_path_factory) -> dict[str, str]:
    """With the plugin, in English, and with no proxy between a test and its loopback servers."""
    kept = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
    return kept | {
        "GST_PLUGIN_PATH": str(build_dir / "gst-oasis"),
        "GST_REGISTRY": str(tmp_path_factory.mktemp("gstreamer") / "registry.bin"),
        "G_DEBUG": "fatal-criticals",
        "LC_ALL": "C.UTF-8",
    }


@pytest.fixture(scope="session")
def cli(oasis, environment) -> Program:
    return Program([oasis], environment)


@pytest.fixture(scope="session")
def find_objects(cli) -> Program:
    """`oasis describe` without the slower sections."""
    return cli.with_arguments("describe", "--sections=objects")


@pytest.fixture(scope="session")
def shell(environment) -> Program:
    """Any program, named by the first argument."""
    return Program([], environment)


@pytest.fixture(scope="session")
def launch(environment) -> Program:
    return Program(["gst-launch-1.0", "--quiet"], environment)


@pytest.fixture(scope="session")
def describe_sh(environment) -> Program:
    return Program([HERE.parent.parent / "pipelines/describe.sh"], environment)


@pytest.fixture(params=["oasis watch", "describe.sh"])
def watch(request, cli, describe_sh):
    """Either front end, finding objects, with `flag` to spell a property as it does."""
    if request.param == "describe.sh":
        return describe_sh.with_trailing("sections=objects"), lambda setting: setting
    return cli.with_arguments("watch", "--sections=objects"), lambda setting: f"--{setting}"


@pytest.fixture(scope="session")
def system_python(environment) -> Program:
    """Debian's own Python, which has GStreamer's bindings."""
    return Program(["/usr/bin/python3"], environment)


@pytest.fixture(scope="session")
def assert_finds():
    """Asserts that a record's best object has this name and, within 4% of the picture, this box."""

    def check(record: dict, name: str, box: list[int] | None = None) -> None:
        best = max(record["objects"], key=lambda found: found["score"])
        assert best["name"] == name
        assert box is None or best["bbox"] == pytest.approx(box, abs=40)

    return check


@pytest.fixture(scope="session")
def camera(system_python, samples) -> Iterator[str]:
    """The address of an RTSP camera that shows the cat to admin, whose password is hunter2."""
    with system_python.start(HERE / "rtsp_camera.py", samples.cat, "admin", "hunter2") as server:
        port = server.stdout.readline().strip()
        assert port, server.stderr.read()
        yield f"127.0.0.1:{port}/stream"


@pytest.fixture(scope="session")
def portrait_clip(launch, samples, tmp_path_factory) -> Path:
    """Three frames of the cat, stored on its side with a tag, as a phone does."""
    path = tmp_path_factory.mktemp("clip") / "portrait.mov"
    pipeline = (
        f"filesrc location={samples.cat} ! pngdec ! videoflip video-direction=90l ! "
        "imagefreeze num-buffers=3 ! videoconvert ! video/x-raw,format=I420 ! jpegenc ! "
        f"qtmux ! filesink location={path}"
    )
    launch(*pipeline.split())

    # qtmux does not write a turn, which is the matrix in the track's header.
    movie = bytearray(path.read_bytes())
    struct.pack_into(">5i", movie, movie.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
    path.write_bytes(movie)
    return path

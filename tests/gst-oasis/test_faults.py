"""A full disk, too little memory and a model that changes give an error, and damage nothing."""

import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.library import Context
from tests.published import published_folder

MODELS = Path(os.environ.get("OASIS_MODEL_DIR", ""))


def with_disk_of(program, kibibytes):
    return program.under("bash", "-c", f"trap '' XFSZ; ulimit -f {kibibytes}; exec \"$@\"", "-")


def with_memory_of(program, mebibytes):
    return program.under("prlimit", f"--data={mebibytes << 20}")


def test_a_full_disk_leaves_only_whole_lines(launch, tmp_path):
    log = tmp_path / "frames.jsonl"
    pipeline = (
        f"videotestsrc num-buffers=99 ! oasisdescribe sections=text location={log} ! fakesink"
    )
    launch("videotestsrc", "num-buffers=1", "!", "fakesink")  # writes the registry of plugins
    assert "cannot write to" in with_disk_of(launch, 1)(*pipeline.split(), status=None).stderr
    lines = log.read_text().splitlines(keepends=True)
    assert lines
    assert all(line.endswith("\n") and json.loads(line) for line in lines)


def test_two_elements_do_not_mix_their_lines_on_one_pipe(launch):
    branch = "videotestsrc num-buffers=30 ! oasisdescribe sections=text location=- source-id={} ! "
    branch += "fakesink async=false "
    with launch.start(*(branch.format("a" * 9000) + branch.format("b" * 9000)).split()) as process:
        text = ""
        while piece := os.read(process.stdout.fileno(), 4096):
            text += piece.decode()
            time.sleep(0.005)  # so that the pipe is full
    assert sorted(json.loads(line)["source"][0] for line in text.splitlines()) == [
        *"a" * 30,
        *"b" * 30,
    ]


def test_a_full_disk_leaves_no_half_model(cli, published_detector, tmp_path):
    (tmp_path / "detector.oasis").write_text("damaged")
    arguments = "fetch", "detector", "--from", published_detector, "--model-dir", tmp_path
    assert "File too large" in with_disk_of(cli, 1000)(*arguments, status=1).stderr
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {
        "detector.oasis": "damaged"
    }


@pytest.mark.parametrize("command", ["describe", "watch", "fetch"])
def test_no_memory_for_a_model(cli, samples, command):
    arguments = ["vlm"] if command == "fetch" else [samples.cat, "--sections=scene"]
    result = with_memory_of(cli, 200)(command, *arguments, status=1, HF_ENDPOINT="none:")
    assert "out of memory" in result.stderr
    assert "download" not in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("mebibytes", range(60, 560, 25))
def test_memory_runs_out_at_any_point_of_packing(cli, tmp_path, mebibytes):
    arguments = "fetch", "vlm", "--from", published_folder("vlm"), "--model-dir", tmp_path
    with with_memory_of(cli, mebibytes).start(*arguments) as process:
        stderr = process.communicate()[1]
    assert process.returncode in (0, 1), stderr
    assert ("out of memory" in stderr) == (process.returncode == 1), stderr
    assert process.returncode == 1 or (tmp_path / "vlm.oasis").exists()


def test_a_model_may_be_overwritten_while_it_is_in_use(samples, tmp_path):
    model = Path(shutil.copy(MODELS / "detector.oasis", tmp_path))
    context, pixels = Context(tmp_path), np.array(Image.open(samples.cat).convert("RGB"))
    before = context.objects(pixels, size=320)
    model.write_text("gone")
    assert before
    assert context.objects(pixels, size=320) == before

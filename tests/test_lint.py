import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def check(*command):
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def sources(pattern):
    tops = ("engine", "gst-oasis", "pipelines", "tests", "weights")
    found = [path for top in tops for path in ROOT.glob(f"{top}/{pattern}")]
    assert found
    return found


def test_clang_format():
    check("clang-format-22", "--dry-run", "--Werror", *sources("**/*.[ch]"))


def tidy(files, build, checks):
    commands = json.loads((ROOT / build / "compile_commands.json").read_text())
    built = {Path(entry["directory"], entry["file"]).resolve() for entry in commands}
    assert set(files) <= built
    command = ("clang-tidy-22", "--quiet", f"--checks={checks}", "-p", build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(check, *command, file) for file in files]
    assert not (faults := [str(run.exception()) for run in runs if run.exception()]), "".join(
        faults
    )


with_and_without_analyser = pytest.mark.parametrize(
    "checks", ["-clang-analyzer-*", pytest.param("", marks=pytest.mark.slow, id="all")]
)


@with_and_without_analyser
def test_clang_tidy(checks):
    tidy(sources("**/*.c"), "build-clang", checks)


@with_and_without_analyser
def test_clang_tidy_for_arm(checks):
    differing = [file for file in sources("**/*.c") if "__aarch64__" in file.read_text()]
    templates = [file for file in sources("kernels/simd/*.c") if file.stem != "winograd"]
    tidy(templates + differing, "build-arm", checks)


@pytest.mark.parametrize("command", ["ruff check", "ruff format --check", "mypy"])
def test_python(command):
    check(sys.executable, "-m", *command.split())

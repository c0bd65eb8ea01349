"""Runs the C tests of each build: GCC, Clang, and GCC with ASan and UBSan."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILDS = ["build", "build-clang", "build-sanitize"]

# These go through many frames. Only the GCC build runs them by default, which keeps the run short.
LONG = {"geometry", "pixel-formats", "lifecycle", "frame-lines", "form", "threads", "video"}
SLOWED = {"engine-context", "overlay", "properties"}  # under the sanitisers

# GLib and GStreamer are built without ThreadSanitizer, which would take their order for a race.
TSAN_OPTIONS = "ignore_noninstrumented_modules=1"


def programs(build):
    listed = json.loads((ROOT / build / "meson-info/intro-tests.json").read_text())
    assert listed
    for test in listed:
        is_long = build != "build" and test["name"] in LONG
        is_slowed = build == "build-sanitize" and test["name"] in SLOWED
        marks = [pytest.mark.slow] if is_long or is_slowed else []
        yield pytest.param(test, id=f"{build}/{test['name']}", marks=marks)


@pytest.mark.parametrize("program", [test for build in BUILDS for test in programs(build)])
def test_program(program):
    environment = {
        "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        "G_SLICE": "always-malloc",
    }
    result = subprocess.run(
        program["cmd"],
        env=os.environ | environment | program["env"],
        cwd=program["workdir"],
        timeout=program["timeout"],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    if skipped := [line for line in result.stdout.splitlines() if "# SKIP" in line]:
        pytest.skip("passed, but for: " + "; ".join(skipped))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lifecycle", "properties", "threads", "video"])
def test_no_data_races(name):
    result = subprocess.run(
        [ROOT / f"build-threads/tests/gst-oasis/test-{name}"],
        env=os.environ | {"G_SLICE": "always-malloc", "TSAN_OPTIONS": TSAN_OPTIONS},
        timeout=900,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr

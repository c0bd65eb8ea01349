"""The paths that the host's CPU may not take: Arm and old x86 in QEMU, and newer x86 in SIMDe."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
ARM_BUILD = ROOT / "build-arm"
SEED = "--seed=R02S0000000100000002000000030000000a"

PI_4, PI_5 = "cortex-a72", "cortex-a76"


def run(*command, pixels=None, **environment):
    result = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {"OASIS_CPU": ""} | environment,
        input=pixels,
        capture_output=True,
        timeout=600,
    )
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout.decode()


def arm(cpu):
    return "qemu-aarch64", "-L", ROOT / "build-arm-sysroot", "-cpu", cpu


def x86(cpu):
    return "qemu-x86_64", "-cpu", cpu


def outcomes(*command, path):
    """Runs the kernels' checks for one path. Gives the set of "passed" and "skipped"."""
    lines = [
        line for line in run(*command, SEED, "-p", f"/{path}").splitlines() if line[:2] == "ok"
    ]
    assert any(f"/{path}/gemm" in line for line in lines)
    return {"skipped" if "# SKIP" in line else "passed" for line in lines}


@pytest.mark.parametrize(
    ("cpu", "path", "outcome"),
    [(PI_4, "neon", "passed"), (PI_4, "dotprod", "skipped"), (PI_5, "dotprod", "passed")],
)
def test_arm_kernels(cpu, path, outcome):
    program = ARM_BUILD / "tests/cross/test-kernels-alone"
    assert outcomes(*arm(cpu), program, path=path) == {outcome}


@pytest.mark.parametrize(
    ("cpu", "path"), [("Nehalem", "c"), ("SandyBridge", "c"), ("Haswell", "avx2")]
)
def test_old_x86_takes_a_path_that_it_has(oasis, cpu, path):
    assert f"cpu path: {path}\n" in run(*x86(cpu), oasis, "info", OASIS_CPU="avx512")


@pytest.mark.slow
def test_newer_x86_kernels_in_simde(build_dir, tmp_path):
    flags = ["-std=c23", "-D_GNU_SOURCE", "-Iengine", "-Iengine/include", "-ffp-contract=off"]
    flags += run("pkg-config", "--cflags", "gio-2.0").split()
    emulated = [*flags, "-mavx2", "-mfma", "-Itests/cross/simde", "-Wno-psabi"]
    templates = ROOT / "engine/kernels/simd"
    run("clang-tidy-22", "--quiet", templates / "pixels.c", "--", *emulated, "-DVARIANT_AVX512")

    # These come before the library, and so take the place of its own.
    units = [("AVXVNNI", templates / "gemm.c")]
    units += [("AVX512", source) for source in templates.glob("*.c") if source.stem != "winograd"]
    objects = [tmp_path / f"{variant}-{source.stem}.o" for variant, source in units]
    for (variant, source), output in zip(units, objects, strict=True):
        run("clang-22", *emulated, f"-DVARIANT_{variant}", "-O1", "-c", source, "-o", output)
    program = tmp_path / "test-kernels"
    run(
        *("clang-22", *flags, "-O1", "-D__builtin_cpu_supports(feature)=1", "-fopenmp"),
        *("tests/engine/test-kernels.c", "engine/runtime/cpu.c", *objects, "-o", program),
        *(build_dir / "engine/libengine.a", "-lm", *run("pkg-config", "--libs", "gio-2.0").split()),
    )
    assert outcomes(program, path="avxvnni") == outcomes(program, path="avx512") == {"passed"}


@pytest.fixture(scope="module")
def arm_build():
    run("ninja", "-C", ARM_BUILD, "tests/cross/describe-pixels", "tests/engine/test-ops")
    return ARM_BUILD


@pytest.mark.slow
def test_arm_ops(arm_build):
    assert "ok 1 /convolution" in run(*arm(PI_5), arm_build / "tests/engine/test-ops", SEED)


def find_objects(photo, build, *emulator):
    image = Image.open(photo).convert("RGB")
    options = json.dumps({"sections": ["objects"], "size": 256, "conf": 0.6})
    command = (build / "tests/cross/describe-pixels", *map(str, image.size), options)
    path, record = run(*emulator, *command, pixels=image.tobytes()).split("\n", 1)
    return path, json.loads(record)["objects"]


def assert_same_objects(actual, expected):
    """Sums of floats differ in their last bits from one width of vector to another."""
    assert [one["name"] for one in actual] == [one["name"] for one in expected]
    assert expected[0]["name"] == "person"
    for one, other in zip(actual, expected, strict=True):
        assert one["bbox"] == pytest.approx(other["bbox"], abs=5)
        assert one["score"] == pytest.approx(other["score"], abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("cpu", "expected_path"), [(PI_4, "neon"), (PI_5, "dotprod")])
def test_same_objects_on_arm(samples, build_dir, arm_build, cpu, expected_path):
    path, objects = find_objects(samples.person, arm_build, *arm(cpu))
    assert path == expected_path
    assert_same_objects(objects, find_objects(samples.person, build_dir)[1])


@pytest.mark.slow
def test_same_objects_without_avx2(samples, build_dir):
    path, objects = find_objects(samples.person, build_dir, *x86("Nehalem"))
    assert path == "c"
    assert_same_objects(objects, find_objects(samples.person, build_dir)[1])

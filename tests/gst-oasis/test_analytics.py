"""The plugin on conda-forge's GStreamer 1.28, which has GstAnalytics. Needs micromamba."""

import os
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.slow

# conda-forge's builds after this one leave out objectdetectionoverlay. 1.28 loads the older plugin.
OVERLAY_PACKAGE = "gst-plugins-bad=1.26.9"
OVERLAY = "lib/gstreamer-1.0/libgstanalyticsoverlay.so"


@pytest.fixture(scope="module")
def folder(pytestconfig):
    return pytestconfig.rootpath / "build-analytics"


@pytest.fixture(scope="module")
def newer(shell, folder, pytestconfig):
    """Runs programs with the newer GStreamer, and a build of Oasis for it."""
    installer = replace(shell, environment=dict(os.environ), patience=900)
    prefix, build = folder / "gstreamer", folder / "oasis"
    if not (prefix / OVERLAY).exists():
        create = installer.with_arguments("micromamba", "create", "-qy", "-c", "conda-forge", "-p")
        create(prefix, "gst-plugins-bad=1.28")
        create(folder / "overlay", "--no-deps", OVERLAY_PACKAGE)
        (prefix / OVERLAY).write_bytes((folder / "overlay" / OVERLAY).read_bytes())

    if not (build / "build.ninja").exists():
        search = f"-Dpkg_config_path={prefix}/lib/pkgconfig"
        installer(
            "meson",
            "setup",
            build,
            pytestconfig.rootpath,
            search,
            "-Doptimization=1",
            "-Ddebug=false",
        )
    installer("ninja", "-C", build, "gst-oasis/libgstoasis.so", "tests/gst-oasis/test-analytics")

    variables = {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "GST_PLUGIN_PATH": str(build / "gst-oasis"),
        "GST_REGISTRY": str(folder / "registry.bin"),
    }
    return replace(shell, environment=shell.environment | variables)


def test_metadata_reads_back(newer, folder):
    assert "ok 2 " in newer(folder / "oasis/tests/gst-oasis/test-analytics").stdout


def test_upstreams_overlay_draws_our_box(newer, samples, tmp_path):
    assert "GStreamer 1.28" in newer("gst-launch-1.0", "--version").stdout
    canvas = Image.new("RGB", (640, 480), "white")
    canvas.paste(Image.open(samples.cat).resize((300, 200)), (300, 240))
    canvas.save(tmp_path / "in.png")
    pipeline = (
        "oasisphotosrc location=in.png ! "
        "oasisdescribe sections=objects classes=cat max-objects=1 location=- ! videoconvert ! "
        "video/x-raw,format=RGBA ! objectdetectionoverlay draw-labels=false "
        "object-detection-outline-color=0xff0000ff ! filesink location=out.rgba"
    )
    (line,) = newer("gst-launch-1.0", "--quiet", *pipeline.split(), cwd=tmp_path).lines

    drawn = np.fromfile(tmp_path / "out.rgba", np.uint8).reshape(480, 640, 4)[..., :3]
    rows, columns = np.nonzero((drawn != np.asarray(canvas)).any(axis=2))
    box = np.array(line["record"]["objects"][0]["bbox"]) * [0.64, 0.48, 0.64, 0.48]
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx(box, abs=4)


@pytest.mark.parametrize("file", ["gst-oasis/metadata/analytics.c", "tests/gst-oasis/analytics.c"])
def test_clang_tidy(newer, shell, folder, pytestconfig, file):
    shell("clang-tidy-22", "--quiet", "-p", folder / "oasis", pytestconfig.rootpath / file)

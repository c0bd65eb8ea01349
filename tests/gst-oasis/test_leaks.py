"""Whole pipelines under GStreamer's leaks tracer. The C tests all run under it too."""

import re

import pytest

FORM = 'oasisform schema={\\"cat\\":{\\"type\\":\\"boolean\\"}}'


@pytest.mark.parametrize(
    "source",
    [
        "oasisphotosrc location={cat}",
        "oasiscamerasrc uri=rtsp://admin:hunter2@{camera} ! identity eos-after=8",
    ],
    ids=["photo", "camera"],
)
def test_nothing_is_left_alive(launch, samples, camera, source):
    pipeline = source.format(cat=samples.cat, camera=camera)
    pipeline += f" ! videoconvert ! oasisdescribe sections=objects size=320 location=- ! {FORM}"
    pipeline += " ! oasisoverlay ! fakesink"
    result = launch(*pipeline.split(), GST_TRACERS="leaks", GST_DEBUG="GST_TRACER:7")
    assert result.lines
    assert "object-alive.class" in result.stderr  # the tracer is running
    assert not re.findall(r"object-alive, type-name=\(string\)\w.*", result.stderr)

"""pipelines/appsink.py, which reads the metadata with PyGObject."""

import pytest


@pytest.fixture
def appsink(system_python, pytestconfig):
    return system_python.with_arguments(pytestconfig.rootpath / "pipelines/appsink.py")


def test_prints_the_objects_of_each_frame(appsink, portrait_clip):
    lines = [line.split() for line in appsink(portrait_clip).stdout.splitlines()]
    assert len({seconds for seconds, name, *_ in lines if name == "cat"}) == 3


def test_ends_on_an_error(appsink, tmp_path):
    assert "not found" in appsink(tmp_path / "missing.mp4", status=1).stderr

"""The examples that act on track events."""

import json
import subprocess

import pytest
from PIL import Image

from tests.engine.stream.stage import HEIGHT, WIDTH, Prop, frame
from tests.library import ROOT


@pytest.fixture(scope="module")
def walk(launch, samples, tmp_path_factory):
    """Someone with a plate on her chest walks from left to right, and out of the picture."""
    folder = tmp_path_factory.mktemp("walk")
    person, plate = (
        Prop(Prop.of(samples.person, 280).pixels[:, :200].copy()),
        Prop.sign("KX 4821", 20),
    )
    for index, x in enumerate(range(20, 900, 25)):
        pixels = frame(person.at(x, 70), plate.at(x + 45, 270))
        Image.fromarray(pixels).save(folder / f"{index}.jpg", quality=95)
    pipeline = (
        f"multifilesrc location={folder}/%d.jpg caps=image/jpeg,framerate=10/1 ! jpegdec ! "
        f"jpegenc ! matroskamux ! filesink location={folder}/walk.mkv"
    )
    launch(*pipeline.split())
    return folder / "walk.mkv"


@pytest.mark.slow
def test_a_snapshot_for_each_event(system_python, walk, tmp_path):
    zones = 'zones={"../door":[500,0,500,1000]}'
    arguments = walk.as_uri(), tmp_path / "out", zones, "size=352", "classes=person"
    events = system_python(ROOT / "pipelines/snapshots.py", *arguments).lines
    assert [event["action"] for event in events] == ["appears", "crosses", "leaves"]
    assert [event["file"] for event in events] == sorted(map(str, tmp_path.glob("out/*")))
    assert {Image.open(event["file"]).size for event in events} == {(WIDTH, HEIGHT)}


@pytest.mark.slow
def test_each_plate_once(cli, walk):
    flags = "--sections=objects,text,events", "--size=352", "--classes=person"
    # The sample photos have no car.
    lines = cli("watch", walk, *flags).stdout.replace('"person"', '"car"')
    log = subprocess.check_output([ROOT / "pipelines/plates.py"], input=lines, text=True)
    entries = [json.loads(line) for line in log.splitlines()]
    assert [(entry["track"], entry["plate"]) for entry in entries] == [(1, "KX 4821")]

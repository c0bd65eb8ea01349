"""oasisform, `oasis form` and `oasis watch --schema`."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
PET = {"pet": {"enum": ["dog", "cat"]}, "pet_box": {"x-source": "bbox", "x-of": "pet"}}
BAD = {"cars": {"type": "integer", "minimum": 3, "maximum": 1}}


@pytest.fixture
def save(tmp_path):
    def saved(form: dict) -> Path:
        (tmp_path / "form.json").write_text(json.dumps(form))
        return tmp_path / "form.json"

    return saved


def test_photos_in_order(cli, samples, save, tmp_path):
    photos = (samples.cat, tmp_path / "missing.jpg", samples.person)
    cat, missing, person = cli("form", "--schema", save(PET), *photos, status=1).lines
    assert (cat["form"]["pet"]["value"], person["form"]["pet"]["value"]) == ("cat", None)
    assert "No such file" in missing["error"]


def test_watch(cli, portrait_clip, save):
    lines = cli("watch", portrait_clip, "--schema", save(PET), "--size=320").lines
    assert [line["form"]["pet"]["value"] for line in lines] == ["cat"] * 3
    assert "record" not in lines[0]


@pytest.mark.parametrize("command", ["form", "watch"])
def test_a_bad_form_is_a_usage_error(cli, samples, save, tmp_path, command):
    for path, cause in [(save(BAD), 'field "cars"'), (tmp_path / "none", "No such file")]:
        result = cli(command, samples.cat, "--schema", path, status=2)
        assert "invalid form: " in result.stderr and cause in result.stderr
        assert not result.stdout


def test_the_element_fails_at_its_start(launch, save):
    for properties, cause in [([f"schema-file={save(BAD)}"], 'field "cars"'), ([], "set either")]:
        pipeline = ["videotestsrc", "num-buffers=0", "!", "oasisform", *properties, "!", "fakesink"]
        assert f"invalid form: {cause}" in launch(*pipeline, status=None).stderr


@pytest.mark.parametrize("example", ["gate", "car-park", "plate-log", "road-sign"])
def test_examples_explain_themselves_without_models(cli, tmp_path, example):
    path = PIPELINES / f"forms/{example}.json"
    plan = cli("form", "--explain", "--schema", path, OASIS_MODEL_DIR=tmp_path).stdout.splitlines()
    assert [line.split(":")[0] for line in plan] == [*json.loads(path.read_text()), "Models"]


def test_form_sh(describe_sh, samples):
    form_sh = type(describe_sh)([PIPELINES / "form.sh"], describe_sh.environment)
    (line,) = form_sh("car-park", samples.cat, "size=320").lines
    assert line["form"]["vehicles"]["value"] == 0


def test_nothing_is_computed_twice(launch, samples, save):
    form = PET | {"brown cats": {"type": "integer"}, "plate": {"type": "string"}}
    path = save(form | {"Is the cat awake?": {"type": "boolean"}})

    def run(upstream: str) -> tuple[int, dict]:
        pipeline = f"oasisphotosrc location={samples.cat} ! videoconvert ! {upstream} ! oasisform "
        pipeline += f"size=320 schema-file={path} location=- ! fakesink"
        result = launch(*pipeline.split(), G_MESSAGES_DEBUG="all")
        (line,) = (line for line in result.stdout.splitlines() if line.startswith("{"))
        log = result.stdout + result.stderr
        return log.count("running the ") - log.count("running the form"), json.loads(line)["form"]

    runs, alone = run("identity")
    assert runs == 3
    assert run("oasisdescribe size=320") == (3, alone)
    assert run("oasisdescribe size=320 sections=objects ! videoflip video-direction=horiz")[0] == 4


def test_answers_are_drawn(cli, launch, samples, save, tmp_path):
    path, plain = save(PET), np.array(Image.open(samples.cat).convert("RGB"))
    cli("form", "--schema", path, "--size=320", "--draw", tmp_path / "drawn.png", samples.cat)
    pipeline = f"oasisphotosrc location={samples.cat} ! oasisform size=320 schema-file={path} ! "
    pipeline += f"oasisoverlay ! videoconvert ! pngenc ! filesink location={tmp_path}/overlaid.png"
    launch(*pipeline.split())
    for name in ("drawn.png", "overlaid.png"):
        changed = (np.array(Image.open(tmp_path / name).convert("RGB")) != plain).any(axis=2)
        assert changed[:10, :60].mean() > 0.9
        assert changed[-30:].any() and not changed[100:200, 100:300].any()

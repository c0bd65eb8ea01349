"""The Python package, against the command and its own decoders."""

import io
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import get_type_hints

import huggingface_hub
import numpy as np
import pytest
from oasis import FormError, ImageError, ModelError, Oasis, OptionsError, fetch, results
from PIL import ExifTags, Image, ImageDraw

QUICK = {"sections": ["objects"], "size": 256}


@pytest.fixture(scope="module")
def model():
    return Oasis()


@pytest.fixture(scope="module")
def photo(samples):
    """Wider than tall, with a person towards the top left, so that any wrong turn shows."""
    canvas = Image.new("RGB", (401, 300), "white")
    canvas.paste(Image.open(samples.person).resize((220, 220)), (10, 10))
    return canvas


@pytest.fixture(scope="module")
def command(oasis):
    def run(*arguments):
        done = subprocess.run([oasis, *arguments], capture_output=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="module")
def record(command, photo, tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "photo.png"
    photo.save(path)
    (result,) = command("describe", "--options", json.dumps(QUICK), path)
    assert result["objects"][0]["name"] == "person"
    return result


def encoded(image, kind="PNG", **settings):
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return file.getvalue()


def test_whole_record_and_form_are_the_commands(model, command, samples, tmp_path):
    assert [model.describe(samples.cat, language="fr")] == command(
        "describe", "--language=fr", samples.cat
    )
    form = {"cats": {"type": "integer", "minimum": 0, "maximum": 3}}
    (tmp_path / "form.json").write_text(json.dumps(form))
    answers = model.extract(samples.cat, form, size=320)
    assert answers["form"]["cats"]["value"] == 1
    assert [answers] == command(
        "form", "--size=320", "--schema", tmp_path / "form.json", samples.cat
    )


def test_every_kind_of_picture(model, photo, record, tmp_path):
    path = tmp_path / os.fsdecode(b"\xe9t\xe9 1.png")
    photo.save(path)
    blue_first = np.asarray(photo)[..., ::-1].copy()
    pictures = [path, str(path), path.read_bytes(), photo, np.asarray(photo), blue_first[..., ::-1]]
    for picture in [*pictures, np.asarray(photo.convert("RGBA"))]:
        assert model.describe(picture, **QUICK) == record


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_exif_orientation(model, photo, record, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    file = encoded(photo.transpose(Image.Transpose.ROTATE_90), kind, exif=exif, lossless=True)
    assert model.describe(file, **QUICK) == record
    assert model.describe(Image.open(io.BytesIO(file)), **QUICK) == record


def test_damaged_exif_does_not_lose_the_photo(model, photo):
    sound, damaged = (
        encoded(photo, "JPEG", exif=exif, dpi=(72, 72)) for exif in (b"", b"Exif\0\0junk junk")
    )
    assert model.describe(damaged, **QUICK) == model.describe(sound, **QUICK)


@pytest.mark.parametrize(("mode", "tag"), [("RGB", 1), ("RGB", 6), ("CMYK", 1)])
def test_jpeg(model, photo, mode, tag):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    stored = photo.transpose(Image.Transpose.ROTATE_90) if tag == 6 else photo
    file = encoded(stored.convert(mode), "JPEG", exif=exif)
    pixels = np.rot90(
        np.asarray(Image.open(io.BytesIO(file)).convert("RGB")), -1 if tag == 6 else 0
    )
    result = model.describe(file, **QUICK)
    assert result["objects"][0]["name"] == "person"
    assert result == model.describe(pixels, **QUICK)


def test_modes_are_read_as_the_command_reads_them(model, command, photo, samples, tmp_path):
    grey = photo.convert("L")
    cut_out, cat = photo.convert("RGBA"), Image.open(samples.cat).resize((160, 110))
    cat.putalpha(0)
    cut_out.paste(cat, (235, 180))
    images = [grey, Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), cut_out]
    paths = [tmp_path / f"{index}.png" for index in range(4)]
    for image, path in zip([*images, photo.convert("P")], paths, strict=True):
        image.save(path)
    records = command("describe", "--options", json.dumps(QUICK), *paths)
    assert [model.describe(path, **QUICK) for path in paths] == records
    assert model.describe(np.asarray(grey), **QUICK) == records[0]


def test_white_letters_on_nothing(model):
    sign = Image.new("RGBA", (320, 160))
    ImageDraw.Draw(sign).text((60, 40), "EXIT", "white", font_size=80)
    assert [line["string"] for line in model.describe(sign, sections="text")["text"]] == ["EXIT"]


def test_options_as_python_has_them(model, photo, record):
    options = {"sections": {"objects"}, "size": np.int64(256), "conf": None}
    assert model.describe(photo, **options, roi=np.array([0, 0, 1000, 1000])) == record


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        ("missing.jpg", "No such file"),
        (b"", "format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "format"),
        (encoded(Image.effect_noise((64, 64), 50).convert("RGB"), "JPEG")[:900], "truncated"),
        (Image.new("F", (4, 4)), "floating-point"),
        (Image.new("RGB", (0, 4)), "no pixels"),
        (np.zeros((4, 4, 3)), "float64"),
        (np.zeros((3, 8, 8), np.uint8), r"\(3, 8, 8\)"),
        (np.zeros((0, 8, 3), np.uint8), r"\(0, 8, 3\)"),
        (np.zeros((1, 40000, 3), np.uint8), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_picture(model, picture, cause):
    with pytest.raises(ImageError, match=f"^invalid image: .*{cause}"):
        model.describe(picture)


def test_other_errors(model, photo, tmp_path):
    with pytest.raises(TypeError, match="not NoneType"):
        model.describe(None)  # as cv2.imread() gives for a missing file
    with pytest.raises(OptionsError, match='"confidence"'):
        model.describe(photo, confidence=0.5)
    with pytest.raises(OptionsError, match=r"^invalid options: object is not"):
        model.describe(photo, conf=object())
    with pytest.raises(OptionsError, match="threads"):
        Oasis(threads=-1)
    with pytest.raises(FormError, match=r"^invalid form: .*gate"):
        model.extract(photo, {"gate": {"enum": ["open", "open"]}})
    with pytest.raises(ModelError, match="run `python -m oasis fetch`"):
        Oasis(tmp_path).describe(photo)


def test_other_threads_run_during_a_call(model, photo, record):
    """With no switches on a timer, this thread runs again only if the call lets go of the GIL."""
    pixels, steps, started = np.asarray(photo), [], threading.Event()

    def call():
        started.set()
        assert model.describe(pixels, **QUICK) == record
        steps.append("returned")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor() as pool:
            calls = pool.submit(call)
            started.wait()
            steps.append("went on")
            assert model.describe(pixels, **QUICK) == record
            calls.result()
    finally:
        sys.setswitchinterval(interval)
    assert steps == ["went on", "returned"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_and_pickled(model, photo, record):
    assert pickle.loads(pickle.dumps(model)).describe(photo, **QUICK) == record

    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(model.describe(photo, **QUICK) != record), daemon=True
    )
    child.start()
    child.join(timeout=120)
    assert child.exitcode == 0


def test_types_have_only_keys_of_the_schema(pytestconfig):
    schema = json.loads((pytestconfig.rootpath / "docs/record.schema.json").read_text())
    assert set(get_type_hints(results.Record)) == set(schema["properties"])
    for name in ["Bitmap", "Object", "Region", "Line", "Relation", "Event"]:
        keys = set(get_type_hints(getattr(results, name)))
        definition = "action" if name == "Event" else name.lower()  # photos have no track events
        assert keys <= set(schema["$defs"][definition]["properties"])


def test_fetch_refuses_other_files_and_names(monkeypatch, tmp_path):
    (tmp_path / "other").write_text("not a model")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: tmp_path / "other")
    with pytest.raises(ModelError, match="is not the published file"):
        fetch("detector", path=tmp_path / "models")
    with pytest.raises(ModelError, match="unknown model: yolo"):
        fetch("yolo")
    assert fetch("detector").samefile(os.environ["OASIS_MODEL_DIR"])  # ready, so no download

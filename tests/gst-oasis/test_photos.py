"""`oasis describe` on photos as people have them."""

import os
import shutil
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

# What a camera has done to the pixels when it writes each EXIF orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture(scope="module")
def photo(samples) -> Image.Image:
    """A person towards the top left, so that any wrong turn moves the box."""
    canvas = Image.new("RGB", (640, 480), "white")
    canvas.paste(Image.open(samples.person).resize((320, 320)), (20, 20))
    return canvas


@pytest.fixture(scope="module")
def photo_file(photo, tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "photo.png"
    photo.save(path)
    return path


@pytest.fixture(scope="module")
def record(find_objects, photo_file, assert_finds) -> dict:
    (result,) = find_objects(photo_file).lines
    assert_finds(result, "person")
    return result


@pytest.fixture(scope="module")
def box(record) -> list[int]:
    return max(record["objects"], key=lambda found: found["score"])["bbox"]


@pytest.mark.parametrize(
    ("name", "mode", "settings"),
    [
        ("baseline.jpg", "RGB", {}),
        ("progressive.jpg", "RGB", {"progressive": True}),
        ("cmyk.jpg", "CMYK", {}),
        ("grey.jpg", "L", {}),
        ("grey-alpha.png", "LA", {}),
        ("palette.png", "P", {}),
        ("lossy.webp", "RGB", {}),
        ("heif.avif", "RGB", {"speed": 10}),
        ("cmyk.tiff", "CMYK", {}),
        ("still.gif", "RGB", {}),
        ("windows.bmp", "RGB", {}),
        ("really-webp.jpg", "RGB", {"format": "WEBP"}),
    ],
)
def test_encodings(find_objects, photo, box, assert_finds, tmp_path, name, mode, settings):
    photo.convert(mode).save(tmp_path / name, **settings)
    assert_finds(find_objects(tmp_path / name).lines[0], "person", box)


@pytest.mark.parametrize("name", ["deep.png", "deep.tiff"])
def test_16_bits(find_objects, photo, record, tmp_path, name):
    cv2.imwrite(str(tmp_path / name), np.asarray(photo)[..., ::-1].astype(np.uint16) * 257)
    assert find_objects(tmp_path / name).lines == [record]


@pytest.mark.parametrize("name", ["cut-out.png", "cut-out.webp"])
def test_transparency_hides_what_is_under_it(find_objects, photo, record, samples, tmp_path, name):
    hidden = Image.open(samples.cat).resize((280, 190))
    hidden.putalpha(0)
    layered = photo.convert("RGBA")
    layered.paste(hidden, (350, 280))
    layered.save(tmp_path / name, lossless=True, exact=True)
    assert find_objects(tmp_path / name).lines == [record]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
def test_exif_orientation(find_objects, photo, box, assert_finds, tmp_path, suffix):
    paths = [tmp_path / f"{tag}.{suffix}" for tag in STORED_AS]
    for path, (tag, turn) in zip(paths, STORED_AS.items(), strict=True):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = tag
        photo.transpose(turn).save(path, exif=exif, speed=10)
    for _, result in zip(paths, find_objects(*paths).lines, strict=True):
        assert_finds(result, "person", box)


def test_50_megapixels(find_objects, photo, box, assert_finds, tmp_path):
    photo.resize((8192, 6144), Image.Resampling.NEAREST).save(tmp_path / "large.jpg")
    assert_finds(find_objects(tmp_path / "large.jpg").lines[0], "person", box)


def test_jpeg_with_an_odd_end(find_objects, samples, assert_finds, tmp_path):
    Image.open(samples.cat).save(tmp_path / "whole.jpg")
    whole = (tmp_path / "whole.jpg").read_bytes()
    (tmp_path / "motion.jpg").write_bytes(whole + b"\0\0\0\x18ftypmp42" * 20000)
    (tmp_path / "no-marker.jpg").write_bytes(whole[:-2])
    with_video, without_marker = find_objects("motion.jpg", "no-marker.jpg", cwd=tmp_path).lines
    assert_finds(with_video, "cat")
    assert_finds(without_marker, "cat")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_odd_file_names(find_objects, photo_file, record, tmp_path, locale):
    names = [
        "my photo #1 100%.PNG",
        "Été 日本",
        'a"b\\c\n$(d)',
        "--conf",
        os.fsdecode(b"\xe9t\xe9"),
    ]
    for name in names:
        shutil.copy(photo_file, tmp_path / name)
    assert find_objects("--", *names, cwd=tmp_path, LC_ALL=locale).lines == [record] * len(names)


def test_photo_from_a_pipe(find_objects, photo_file, record):
    piped = find_objects.under("bash", "-c", 'cat "$0" | "$@"', photo_file)
    assert piped("/dev/stdin").lines == [record]


def png_claiming(width: int, height: int) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    return b"\x89PNG\r\n\x1a\n" + chunk + struct.pack(">I", 9000) + b"IDAT" + bytes(9000)


def test_a_bad_photo_fails_alone(find_objects, photo, photo_file, record, tmp_path):
    causes = {
        "missing.jpg": "No such file",
        "folder": "no photos",
        "empty.jpg": "empty",
        "page.jpg": "format",
        "huge.png": "60000x60000",
    }
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "page.jpg").write_text("<html>Not found</html>")
    (tmp_path / "huge.png").write_bytes(png_claiming(60000, 60000))
    for name in ["cut.jpg", "cut-progressive.jpg", "cut.png", "cut.webp"]:
        path = tmp_path / name
        photo.save(path, progressive="progressive" in name)
        os.truncate(path, path.stat().st_size // 2)
        causes[name] = "cut short"

    result = find_objects(photo_file, *causes, photo_file, cwd=tmp_path, status=1)
    first, *failures, last = result.lines
    assert first["record"] == last["record"] == record  # a folder makes each line name its file
    for (name, cause), failure in zip(causes.items(), failures, strict=True):
        assert failure["error"].startswith("invalid image: ")
        assert cause in failure["error"]
        assert f"{name}: {failure['error']}" in result.stderr


def test_photo_source_gives_the_same_record(launch, photo, cli, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo.resize((642, 481)).transpose(STORED_AS[6]).save(tmp_path / "a.jpg", exif=exif)
    pipeline = "oasisphotosrc location=a.jpg ! oasisdescribe location=- ! fakesink"
    (line,) = launch(*pipeline.split(), cwd=tmp_path).lines
    assert (line["width"], line["height"]) == (642, 481)
    assert [line["record"]] == cli("describe", tmp_path / "a.jpg").lines

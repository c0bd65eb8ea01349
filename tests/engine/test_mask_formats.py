"""Properties of the four mask formats and the description, on made-up logits, under sanitizers."""

import json
import os
import subprocess

import cv2
import numpy as np
import pytest
from PIL import ImageColor

from tests.bench.mask_formats import filled
from tests.library import ROOT

FORMATS = ("largest", "polygons", "merged", "bitmap")
Y, X = (np.mgrid[:40, :40] - 19.5) / 20
RADIUS = np.hypot(X, Y)
SHAPES = {
    "disc": 0.8 - RADIUS,
    "full": 1 + 0 * X,
    "island in a hole": np.maximum(0.15 - abs(RADIUS - 0.75), 0.2 - RADIUS),
    "thin cross": 0.045 - np.minimum(abs(X - Y), abs(X - 0.02)),
    "many parts": np.cos(9 * X) * np.cos(9 * Y) - 0.4,
    "one cell": np.where((X[0, 7] == X) & (Y[9, 0] == Y), 1, -0.3),
    "spiral": np.sin(14 * RADIUS + np.arctan2(Y, X)),
    "nothing": -1 - RADIUS,
}


def records(pixels, things, *options, orientation=0, name="thing"):
    """`things` are (score, box, field)."""
    floats = np.hstack([[score, *box, *(20 * field).ravel()] for score, box, field in things])
    data = np.dstack([pixels, pixels[..., 0]]).tobytes() + floats.astype("f4").tobytes()
    command = [ROOT / "build-sanitize/tests/engine/mask-cases"]
    command += map(str, (*pixels.shape[1::-1], orientation, len(things)))
    command += map(json.dumps, options)
    environment = os.environ | {"UBSAN_OPTIONS": "halt_on_error=1", "NAME": name}
    output = subprocess.run(
        command, input=data, stdout=subprocess.PIPE, env=environment, check=True
    )
    return [json.loads(line)["objects"] for line in output.stdout.splitlines()]


def in_each_format(shape, things, orientation=0, **options):
    each = [{"fields": ["bbox", "mask", "point"], "mask_format": f} | options for f in FORMATS]
    found = records(np.zeros((*shape, 3), np.uint8), things, *each, orientation=orientation)
    return [dict(zip(FORMATS, one, strict=True)) for one in zip(*found, strict=True)]


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def check_ring(flat, box):
    ring = np.reshape(flat, (-1, 2))
    ends = np.roll(ring, -1, 0)
    assert len(ring) >= 3 and len(np.unique(ring, axis=0)) == len(ring)
    assert ring[0, 1] == ring[:, 1].min()
    assert (ring >= box[:2]).all() and (ring <= box[2:]).all()
    sides = [np.sign(cross((ends - ring)[:, None], at - ring[:, None])) for at in (ring, ends)]
    straddles = sides[0] * sides[1] < 0
    assert not (straddles & straddles.T).any()
    area = -cross(ring, ends).sum() / 2
    assert area > 0  # anticlockwise, with y down
    return area


def without_holes(mask):
    outer = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), outer, -1, 1, cv2.FILLED).astype(bool)


def near(mask, pixels):
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2)).astype(bool)


def check_object(one, shape):
    """Returns the bitmap and the filled polygons."""
    rings, box = one["polygons"]["mask"], one["polygons"]["bbox"]
    areas = [check_ring(ring, box) for ring in rings]
    assert areas == sorted(areas, reverse=True) and one["largest"]["mask"] == rings[0]

    merged = np.reshape(one["merged"]["mask"], (-1, 2))
    assert -cross(merged, np.roll(merged, -1, 0)).sum() / 2 == sum(areas)
    assert merged[0, 1] == merged[:, 1].min() and (merged[1:] != merged[0]).any(1).all()

    runs = one["bitmap"]["mask"]
    assert runs["size"] == list(shape) and sum(runs["counts"]) == np.prod(shape)
    assert all(runs["counts"][1:])
    bitmap, (x, y) = filled(runs, *shape), one["bitmap"]["point"]
    assert bitmap[min(y * shape[0] // 1000, shape[0] - 1), min(x * shape[1] // 1000, shape[1] - 1)]
    assert cv2.pointPolygonTest(np.reshape(rings[0], (-1, 2)).astype("f4"), (x, y), False) >= 0
    return bitmap, filled(rings, *shape)


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (0.31, 0.4, 0.62, 0.83), (0.9, 0, 1, 0.15)])
@pytest.mark.parametrize("name", SHAPES)
def test_formats_agree(name, box):
    shape = (480, 641)
    (one,) = in_each_format(shape, [(0.9, box, SHAPES[name])])
    bitmap, polygons = check_object(one, shape)
    assert not (polygons & ~near(without_holes(bitmap), 3)).any()
    assert not (bitmap & ~near(polygons, 3)).any()
    assert (filled(one["merged"]["mask"], *shape) != polygons).sum() <= 0.002 * polygons.sum() + 9


def test_outline_follows_the_field_between_cells():
    """The cells are 25 units wide, and the true circle is known."""
    things = [(0.9, (0, 0, 1, 1), SHAPES["disc"])]
    for threshold, radius in ((0.5, 400), (1 / (1 + np.exp(-4)), 300)):
        sizes = []
        for tolerance in (0, 2, 10):
            options = {"mask_tolerance": tolerance, "mask_threshold": threshold}
            ring = np.reshape(
                in_each_format((1000, 1000), things, **options)[0]["largest"]["mask"], (-1, 2)
            )
            assert np.abs(np.hypot(*(ring - 500).T) - radius).max() < 1.5
            middles = (ring + np.roll(ring, 1, 0)) / 2
            assert (radius - np.hypot(*(middles - 500).T)).max() < tolerance + 1.5
            sizes.append(len(ring))
        assert sizes[0] > sizes[1] > sizes[2]


@pytest.mark.parametrize("seed", range(12))
def test_random_crowds(seed):
    generator = np.random.default_rng(seed)
    shape = [(480, 640), (97, 61), (1200, 1900)][seed % 3]
    things = []
    for _ in range(8):
        corner, size = generator.uniform(0, 0.5, 2), 0.5 * generator.uniform(0.04, 1, 2) ** 2
        noise = generator.normal(size=generator.integers(2, 40, 2))
        things.append(
            (generator.uniform(), (*corner, *(corner + size)), cv2.resize(noise, (40, 40)))
        )
    things.append(things[0])  # a tie at every pixel
    found = in_each_format(shape, things, mask_tolerance=[1.5, 0, 40, 5][seed % 4])
    assert sum(check_object(one, shape)[0].astype(int) for one in found).max() == 1


def test_a_small_thing_wins_from_what_is_behind_it():
    things = [
        (0.9, (0, 0, 1, 1), SHAPES["full"] / 4),
        (0.9, (0.4, 0.4, 0.6, 0.6), SHAPES["full"] / 4),
    ]
    table, cup = (
        filled(one["bitmap"]["mask"], 100, 100) for one in in_each_format((100, 100), things)
    )
    assert cup.sum() == 400 and (table ^ cup).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (2, 2)])
def test_tiny_pictures(shape):
    (one,) = in_each_format(shape, [(0.9, (0.2, 0.2, 0.7, 0.7), SHAPES["disc"])])
    check_object(one, shape)


@pytest.mark.parametrize(("orientation", "turns"), [(1, 1), (2, 2), (3, 3)])
def test_masks_are_on_the_stored_axes(orientation, turns):
    things = [(0.9, (0.1, 0.2, 0.5, 0.9), np.minimum(X + 0.3, Y - 0.1 - X / 2))]
    upright = filled(in_each_format((200, 300), things)[0]["bitmap"]["mask"], 200, 300)
    stored = filled(in_each_format((200, 300), things, orientation)[0]["bitmap"]["mask"], 0, 0)
    assert (stored != np.rot90(upright, turns)).sum() <= 4 and upright.sum() > 3000


def description(pixels, box, field, orientation=0):
    return records(pixels, [(0.9, box, field)], {}, orientation=orientation)[0][0]["description"]


@pytest.mark.parametrize(
    ("box", "field", "size", "shape"),
    [
        ((0, 0, 0.05, 0.1), SHAPES["disc"], "small", "round"),
        ((0, 0, 0.35, 0.5), SHAPES["disc"], "medium", "oval"),
        ((0, 0, 0.5, 1), SHAPES["full"], "large", "square"),
        ((0, 0, 1, 1), SHAPES["full"], "large", "rectangular"),
        ((0, 0, 0.2, 1), Y - 2 * abs(X) + 1, "medium", "tall"),
        ((0, 0, 1, 0.7), SHAPES["disc"], "large", "wide"),
        ((0, 0, 0.5, 1), 0.2 - abs(X - Y), "medium", "elongated"),
        ((0, 0, 0.5, 1), 0.1 - np.minimum(abs(X), abs(Y)), "medium", "irregular"),
    ],
)
@pytest.mark.parametrize("orientation", [0, 1])
def test_size_and_shape(box, field, size, shape, orientation):
    found = description(np.zeros((100, 200, 3), np.uint8), box, field, orientation)
    assert (found["size"], found["shape"]) == (size, shape)


def scene(colour):
    """A patch of `colour` in the upper left, on coloured noise."""
    pixels = np.random.default_rng(0).integers(0, 256, (100, 200, 3), np.uint8)
    pixels[:50, :100] = colour
    return pixels


@pytest.mark.parametrize(
    "name",
    [
        "black",
        "gray",
        "white",
        "brown",
        "red",
        "orange",
        "yellow",
        "green",
        "blue",
        "purple",
        "pink",
    ],
)
def test_colour_words(name):
    css = {"brown": "saddlebrown", "orange": "darkorange"}.get(name, name)
    found = description(scene(ImageColor.getrgb(css)), (0, 0, 0.55, 0.55), SHAPES["disc"], 1)
    assert found["color"] == name


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.82, 1), (0.85, 1, 0.85)])
def test_no_colour_in_grey_or_infrared_pictures(tint):
    pixels = scene(128)[..., :1] * np.array(tint) + np.random.default_rng(1).normal(
        0, 1, (100, 200, 3)
    )
    assert "color" not in description(
        pixels.clip(0, 255).astype(np.uint8), (0, 0, 0.5, 0.5), SHAPES["disc"]
    )


@pytest.mark.parametrize("skin", [(246, 208, 184), (198, 134, 96), (141, 85, 36), (84, 56, 40)])
def test_a_persons_colour_is_not_their_skins(skin):
    def colour(pixels):
        things = [(0.9, (0, 0, 0.5, 0.5), SHAPES["full"])]
        return records(pixels, things, {}, name="person")[0][0]["description"].get("color")

    pixels = scene(skin)
    pixels[:12, :100] = 10  # hair
    assert colour(pixels) is None
    pixels[38:50, :100] = (30, 60, 200)
    assert colour(pixels) == "blue"

"""Every way of handing over the same picture gives the engine the same pixels, or nearly."""

import cv2
import numpy as np
import pytest

from tests.library import picture
from weights.training.detector.coco import iou

OPTIONS = {"size": 416, "conf": 0.6, "masks": False}


@pytest.fixture(scope="module")
def expected(context, person):
    found = context.objects(person, **OPTIONS)
    assert {one["name"] for one in found} == {"person", "cat"}
    return found


def assert_alike(found, expected):
    boxes = {one["name"]: one["bbox"] for one in found}
    assert len(found) == len(expected)
    assert all(iou(boxes[one["name"]], one["bbox"]) > 0.9 for one in expected)


@pytest.mark.parametrize("layout", ["BGR", "RGBX", "BGRX", "XRGB", "XBGR"])
def test_rgb_orders(context, person, expected, layout):
    planes = dict(zip("RGB", np.moveaxis(person, 2, 0), strict=True), X=~person[..., 0])
    pixels = np.dstack([planes[letter] for letter in layout])
    assert context.objects(picture(pixels, layout=layout), **OPTIONS) == expected


def test_rows_that_run_upwards(context, person, expected):
    assert context.objects(person[::-1].copy()[::-1], **OPTIONS) == expected


def test_crop(context, person, expected):
    framed = np.pad(person, ((3, 8), (5, 2), (0, 0)), constant_values=255)
    assert context.objects(picture(framed, crop=(5, 3, 640, 480)), **OPTIONS) == expected


def test_interlaced_reads_the_top_field(context, person, expected):
    woven = np.stack([person, ~person], 1).reshape(960, 640, 3)
    assert context.objects(picture(woven, interlaced=True, pixel_aspect=2), **OPTIONS) == expected


def test_yuv_layouts(context, person, expected):
    packed = cv2.cvtColor(person, cv2.COLOR_RGB2YUV_I420)
    y, (u, v) = packed[:480], packed[480:].reshape(2, 240, 320)

    def found(layout, *planes):
        return context.objects(picture(*planes, layout=layout), **OPTIONS)

    planar = found("I420", y, u, v)
    assert_alike(planar, expected)
    assert found("NV12", y, np.dstack([u, v])) == found("NV21", y, np.dstack([v, u])) == planar

    u, v = u.repeat(2, 0), v.repeat(2, 0)
    planar, chroma = found("Y42B", y, u, v), np.dstack([u, v]).reshape(y.shape)
    assert_alike(planar, expected)
    assert found("YUY2", np.dstack([y, chroma])) == found("UYVY", np.dstack([chroma, y])) == planar


@pytest.mark.parametrize(
    ("orientation", "store"),
    [
        (1, lambda upright: np.rot90(upright, 1)),
        (2, lambda upright: np.rot90(upright, 2)),
        (3, lambda upright: np.rot90(upright, 3)),
        (4, np.fliplr),
        (5, np.flipud),
        (6, lambda upright: upright.swapaxes(0, 1)),
        (7, lambda upright: np.rot90(upright, 2).swapaxes(0, 1)),
    ],
)
def test_orientations(context, person, orientation, store):
    """At the working size nothing is blended, so the model sees the very same pixels."""
    upright = context.objects(person, conf=0.6)
    found = context.objects(picture(store(person).copy(), orientation=orientation), conf=0.6)
    assert len(found) == len(upright) == 2
    for actual, wanted in zip(found, upright, strict=True):
        left, top, right, bottom = wanted["bbox"]
        filled = np.zeros((1000, 1000), np.uint8)
        filled[top:bottom, left:right] = 1
        x, y, width, height = cv2.boundingRect(store(filled).copy())
        assert np.abs(np.subtract(actual["bbox"], (x, y, x + width, y + height))).max() <= 1
        assert (actual["score"], actual["position"]) == (wanted["score"], wanted["position"])

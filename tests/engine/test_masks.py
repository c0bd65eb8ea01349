"""The mask head in the engine, on a real picture."""

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from tests.bench.mask_formats import filled
from tests.library import picture
from weights.training.detector import network, reference
from weights.training.masks import export, features

LABELS = {"person": 1, "cat": 17}
SURE = {"conf": 0.6, "mask_format": "bitmap"}


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def masks(found):
    return {one["name"]: filled(one["mask"], 0, 0) for one in found}


@torch.no_grad()
def test_same_masks_as_pytorch(context, person):
    model, pixels = export.load(), reference.prepare(Image.fromarray(person))
    inputs = features.picture(pixels), features.maps(network.Detr(network.published())(pixels))
    found = context.objects(person, **SURE)
    assert {one["name"] for one in found} == set(LABELS)

    y, x = torch.meshgrid(
        (torch.arange(480) + 0.5) / 480, (torch.arange(640) + 0.5) / 640, indexing="ij"
    )
    for one in found:
        box = np.divide(one["bbox"], 1000)
        region = features.with_margin(torch.tensor(box).float())
        logits = model(*inputs, region[None, None], torch.tensor([LABELS[one["name"]]]))
        grid = (torch.dstack([x, y]) - region[:2]) / (region[2:] - region[:2]) * 2 - 1
        field = functional.grid_sample(logits[None], grid[None], align_corners=False)
        expected = (field[0, 0] > 0) & (x > box[0]) & (y > box[1]) & (x < box[2]) & (y < box[3])
        assert overlap(filled(one["mask"], 0, 0), expected.numpy()) > 0.96


def test_masks_fit_what_is_there(context, person):
    found = masks(context.objects(person, **SURE))
    assert found["person"][215, 150] and found["person"][330, 130]  # her face and her suit
    assert not found["person"][265, 25] and not found["person"][250, 225]  # the flag and the wall
    assert found["cat"][110, 480]


def test_turned_and_cut_pictures(context, person):
    upright = masks(context.objects(person, **SURE))
    turned = masks(context.objects(picture(np.rot90(person).copy(), orientation=1), **SURE))
    assert all(overlap(turned[name], np.rot90(upright[name])) > 0.99 for name in LABELS)

    inside = masks(context.objects(person, roi=[0, 250, 750, 1000], classes=["person"], **SURE))
    cut = masks(context.objects(person[120:, :480], classes=["person"], **SURE))
    assert overlap(inside["person"], np.pad(cut["person"], ((120, 0), (0, 160)))) > 0.98


def test_colour(context, person):
    assert context.objects(person, classes=["person"])[0]["description"]["color"] == "orange"
    grey = context.objects(picture(person[..., 1].copy(), layout="GRAY8"), classes=["person"])
    assert set(grey[0]["description"]) == {"size", "shape"}


def test_infrared_with_noise_and_a_coloured_clock_has_no_colour(context, person):
    pixels = person[..., 1:2] + np.random.default_rng(0).normal(0, 8, person.shape)
    pixels[10:40, 20:300] = (255, 255, 0)
    found = context.objects(pixels.clip(0, 255).astype(np.uint8), classes=["person"])
    assert set(found[0]["description"]) == {"size", "shape"}


def test_a_repeat_is_described_as_the_whole_object(context, person):
    best, *others = context.objects(person, conf=0, max_objects=100)
    boxes = np.array([one["bbox"] for one in others]) / 1000
    large = (boxes[:, 2:] - boxes[:, :2]).prod(1) > 0.15
    repeats = [one for one, is_large in zip(others, large, strict=True) if is_large]
    assert repeats
    assert "small" not in {one["description"].get("size", "small") for one in [best, *repeats]}


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        ({}, {"bbox", "score", "mask", "position", "description"}),
        ({"masks": False}, {"bbox", "score", "position"}),
        ({"masks": False, "fields": ["mask", "point", "description"]}, {"point", "description"}),
    ],
)
def test_which_fields_come(context, person, options, fields):
    assert set(context.objects(person, size=320, **options)[0]) == {"id", "name", *fields}

"""The engine's detector beside the published one in PyTorch, stage by stage."""

from functools import partial

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from weights.training.detector import coco, ranges, reference, scores
from weights.training.detector.stages import engine_stages

# The engine's stage: PyTorch's module, the range of its bytes, and the relative error allowed.
# Those are about 1.5 times what int8 costs; a wrong weight, border or stride costs far more.
BACKBONE = "model.backbone.model"
STAGES = {
    "stem.0": (f"{BACKBONE}.maxpool", "stem", 0.05),
    "stage.0": (f"{BACKBONE}.layer1", "stage.0.0.expand", 0.08),
    "stage.1": (f"{BACKBONE}.layer2", "stage.1.0.expand", 0.1),
    "stage.2": (f"{BACKBONE}.layer3", "stage.2.0.expand", 0.15),
    "stage.3": (f"{BACKBONE}.layer4", "stage.3.0.expand", 0.15),
    **{f"encoder.{i}": (f"model.encoder.layers.{i}", None, 0.12) for i in range(6)},
    **{f"decoder.{i}": (f"model.decoder.layers.{i}", None, 0.15) for i in range(6)},
    "logits.0": ("class_labels_classifier", None, 0.09),
    "boxes.0": ("bbox_predictor", None, 0.1),
}


@pytest.fixture(scope="module")
def stages():
    with engine_stages(OASIS_CPU="") as run:
        yield run


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.fixture(scope="module")
def published():
    model, seen = reference.load(), {}
    for stage, (module, _, _) in STAGES.items():
        reference.watch(model, module, partial(seen.__setitem__, stage))
    return model, seen


@pytest.mark.parametrize("shape", [(640, 480), (333, 500)])
def test_each_stage(published, stages, person, shape):
    model, seen = published
    ours = stages(np.array(Image.fromarray(person).resize(shape)), 640)
    model(pixel_values=reference.normalize(ours["input.0"][..., :3]))
    steps = {name: rows[1] / 255 for name, rows in load_file(ranges.RANGES).items()}
    errors = {}
    for stage, (_, bytes_range, _) in STAGES.items():
        expected = seen[stage].numpy()
        actual = ours[stage] * steps[bytes_range] if bytes_range else ours[stage][0]
        if stage == "boxes.0":  # the box of a query that found nothing is arbitrary
            sure = seen["logits.0"].softmax(1)[:, -1].numpy() < 0.1
            actual, expected = actual[sure], expected[sure]
        errors[stage] = relative_error(actual[..., : expected.shape[-1]], expected)
    assert {stage: error for stage, error in errors.items() if not error < STAGES[stage][2]} == {}


@pytest.mark.parametrize(
    "shape", [(640, 480), (1, 1), (101, 37), (641, 479), (3000, 2100), (9, 900)]
)
def test_resize_is_pillows(stages, shape):
    pixels = np.random.default_rng(0).integers(0, 256, (shape[1], shape[0], 3), np.uint8)
    ours = stages(pixels, 320)["input.0"][..., :3]
    size = reference.working_size(*shape, 320)
    expected = np.array(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))
    assert np.abs(ours.astype(int) - expected).max() <= 1  # Pillow rounds between its two passes


@pytest.mark.parametrize("path", ["c", "avx2"])
def test_paths_agree(stages, person, path):
    best = stages(person, 256)
    with engine_stages(OASIS_CPU=path, OMP_NUM_THREADS="3") as run:
        capped = run(person, 256)
    assert best.keys() == capped.keys() == {"input.0", *STAGES}
    for stage, expected in best.items():
        if expected.dtype == np.uint8:
            assert np.array_equal(capped[stage], expected), stage
        else:
            assert relative_error(capped[stage], expected) < STAGES[stage][2], stage


def test_same_objects_and_scores(published, context, person):
    expected = scores.calibrated(reference.detect(published[0], Image.fromarray(person)))
    expected = {one.name: one for one in expected if one.score > 0.6}
    actual = {one["name"]: one for one in context.objects(person, conf=0.6)}
    assert actual.keys() == expected.keys() == {"person", "cat"}
    for name, one in actual.items():
        assert coco.iou(np.divide(one["bbox"], 1000), expected[name].box) > 0.95
        assert one["score"] == pytest.approx(expected[name].score, abs=0.04)

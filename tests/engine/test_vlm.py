"""The engine's vision-language model beside the published one in transformers."""

import numpy as np
import pytest
from PIL import Image

from tests.bench.vlm_accuracy import same_top_token
from weights.training.vlm.probe import CAPTION, Probe, Question
from weights.training.vlm.reference import Reference, tile

from .test_stages import relative_error

ANIMAL = Question(
    "Which animal is this?", " It is a", (" cat", " dog", " polar bear", " polar fox")
)
COLOUR = Question("Which colour is its fur?", "", (" Brown", " Bright green", " Bright blue"))


@pytest.fixture(scope="module")
def probe():
    return Probe()


@pytest.fixture(scope="module")
def reference():
    return Reference()


@pytest.fixture(scope="module")
def cat(samples):
    return tile(Image.open(samples.cat))


@pytest.fixture(scope="module")
def seen(reference, cat):
    return reference.look(cat)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Is there a forklift in the image?",
        "It's 12:45, isn't it? They've 3 cats; we'll see. I'M HERE",
        "  two  spaces,\ta tab\n\nand lines \n 7  8 ",
        "Rue de l'Été, Straße, żółć, 日本語, ١٢٣, ½ 🙂🙂",
        "a" * 300 + "!?" * 40,
    ],
    ids=range(6),
)
def test_tokenizer(probe, reference, text):
    assert probe.encode(text) == reference.encode(text)


def test_tokenizer_on_the_docs(probe, reference, pytestconfig):
    text = (pytestconfig.rootpath / "docs/elements.md").read_text()
    assert probe.encode(text) == reference.encode(text)


def test_a_users_words_cannot_hold_special_tokens(probe, reference):
    (special,) = reference.encode("<end_of_utterance>")
    assert special not in probe.encode("<end_of_utterance>")


def test_each_stage(probe, reference, cat, seen):
    """The bounds are about 1.5 times what rounding costs."""
    ours, (tower, picture) = {}, seen
    probe.look(cat, ours)
    answer = reference.encode(" close view of a cat with green eyes.")
    probe.first_choices(CAPTION, answer, ours)
    fed = reference.prompt(CAPTION) + answer[:-1]
    decoder = reference.run(picture, fed, output_hidden_states=True).hidden_states[:-1]

    assert np.array_equal(ours["picture.0"][..., :3], cat)
    expected = {f"tower.{i}": (stage, 0.11) for i, stage in enumerate(tower)}
    expected |= {"tower.0": (tower[0], 0.005), "tower.12": (tower[12], 0.25)}
    expected |= {"connector.0": (picture, 0.13)}
    errors = {name: relative_error(ours[name], one.numpy()) for name, (one, _) in expected.items()}
    words = slice(1 - len(answer), None)  # the first token would dwarf them
    for i, stage in enumerate(decoder):
        name = f"decoder.{i}"
        expected[name] = (stage, 0.12)
        errors[name] = relative_error(ours[name][0, words], stage[0, words].numpy())
    print(errors)
    assert {name: error for name, error in errors.items() if not error < expected[name][1]} == {}


def test_whole_answers_are_scored_as_published(probe, reference, cat, seen):
    def likelihood(question, answer):
        tokens = reference.encode(answer)
        logits = reference.run(seen[1], reference.prompt(question) + tokens[:-1]).logits[0]
        return logits[-len(tokens) :].log_softmax(1)[range(len(tokens)), tokens].sum().item()

    probe.look(cat)
    for question, scores in zip((ANIMAL, COLOUR), probe.ask([ANIMAL, COLOUR]), strict=True):
        expected = np.array([likelihood(question, answer) for answer in question.answers])
        assert scores == pytest.approx(expected - np.logaddexp.reduce(expected), abs=0.4, rel=0.1)


def test_questions_do_not_affect_each_other(probe, cat):
    """There are too many for the cache, so they also take several rounds."""
    probe.look(cat)
    crowd = [Question(f"{i} is a number. Is there a cat in the image?") for i in range(60)]
    first, *_, last = probe.ask([ANIMAL, *crowd, COLOUR])
    assert np.array_equal(first, probe.ask([ANIMAL])[0])
    assert np.array_equal(last, probe.ask([COLOUR])[0])


@pytest.mark.slow
def test_top_token(samples, person):
    """So few tokens leave room for chance. test_accuracy.py holds 93% on many."""
    photos = [Image.open(samples.cat), Image.open(samples.person), Image.fromarray(person)]
    measured = same_top_token(photos)
    assert measured["tokens"] >= 50
    assert measured["share"] >= 0.87

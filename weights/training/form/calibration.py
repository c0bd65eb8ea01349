"""Fits the weights of engine/form/calibration.h on the dev split. Build before and after.

python -m weights.training.form.calibration DATA [--only detector|language|reader|plates]
"""

import argparse
import functools
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image, ImageOps
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import logsigmoid, pad
from torch.nn.utils.rnn import pad_sequence

from ..detector.stages import BUILD
from ..text import corpus
from ..text.alphabet import folded
from . import plates
from .questions import MOST_COUNTED, NONE, Asked, as_form, from_annotations, from_list

FOLDER = Path(__file__).parents[2] / "forms"
WEIGHTS = FOLDER / "calibration.safetensors"

# In the order of engine/form/calibration.h.
PRESENCE, FURTHER, MISSED, WHICH, YES, SEEN, CHOICE, SOME, READ, PLATE = range(10)
FITS, FEATURES = 10, 6
PLATES = 300
DECAY = 0.3

# The rows of features that each fit was given, for one field.
Features = dict[int, Tensor]
Sample = tuple[Asked, Features]

# From the weights to the log probability of the true answers.
Likelihood = Callable[[Tensor], Tensor]


def _fill(questions: list[Asked], *photos: Path) -> str:
    """Each photo's features, and then its result."""
    return subprocess.run(
        [BUILD / "gst-oasis/cli/oasis", "form", "--schema=/dev/stdin", *photos],
        input=json.dumps(as_form(questions)),
        env=os.environ | {"G_MESSAGES_DEBUG": "oasis-features"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    ).stdout


def _samples(log: str, questions: list[Asked]) -> Iterator[Sample]:
    rows: dict[int, dict[int, list]] = defaultdict(lambda: defaultdict(list))
    for field, fit, values in re.findall(r"oasis-features-DEBUG: \S+ (\d+) (\d+) (.*)", log):
        rows[int(field)][int(fit)].append([float(value) for value in values.split()])
    for index, fits in rows.items():
        yield questions[index], {fit: torch.tensor(some) for fit, some in fits.items()}


def observe(photo: Path, questions: list[Asked]) -> Iterator[Sample]:
    return _samples(_fill(questions, photo), questions)


def detector_samples(data: Path) -> Iterator[Sample]:
    """People mostly ask for things that might well be there, so half of the absent ones are so."""
    for photo, questions in from_annotations(data / "coco/dev", likely_share=0.5):
        yield from observe(photo.path, questions)


def without_its_answer(asked: Asked) -> Asked:
    others = [choice for choice in asked.kind["enum"] if choice != asked.truth]
    return replace(asked, kind={"enum": others}, truth=NONE, topic="unfit")


def language_samples(data: Path) -> Iterator[Sample]:
    for photo, questions in from_list(FOLDER / "dev-questions.tsv").items():
        choices = [q for q in questions if len(q.kind.get("enum", ())) > 2 and q.truth != NONE]
        for asked, features in observe(
            data / "coco/dev" / photo, questions + list(map(without_its_answer, choices))
        ):
            # The scenery head rules these out, and is not fitted here.
            by_scenery = asked.topic == "open" and re.search("weather|room", asked.wording)
            if PRESENCE not in features and not (by_scenery and asked.truth == NONE):
                yield asked, features


def _spelt(name: str, photos: Sequence[Path], labels: Sequence[str]) -> Iterator[Sample]:
    """The truth is whether the text field `name` has every letter right."""
    asked = Asked("text", name, {"type": "string"}, "")
    results = re.findall(r'(.*?)(\{"form":[^\n]*)', _fill([asked], *photos), re.DOTALL)
    for label, (log, result) in zip(labels, results, strict=True):
        right = folded(json.loads(result)["form"][name]["value"]) == folded(label)
        yield from _samples(log, [replace(asked, truth=str(right).lower())])


def plate_samples(data: Path) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _spelt("plate", *zip(*plates.generate(data, Path(folder), PLATES), strict=True))


def reader_samples(data: Path) -> Iterator[Sample]:
    crops = [crop for name in corpus.CROP_SETS for crop in corpus.crops(data, name, dev=True)]
    with tempfile.TemporaryDirectory() as folder:
        photos = [Path(folder, f"{index}.png") for index in range(len(crops))]
        for (crop, _), photo in zip(crops, photos, strict=True):
            ImageOps.expand(Image.open(crop).convert("RGB"), 24, "gray").save(photo)
        yield from _spelt("text", photos, [label for _, label in crops])


def _stacked(samples: list[Sample], topic: str, fit: int) -> Tensor:
    """As [question][row][feature]. Rows that only pad are zero."""
    return pad_sequence(
        [rows.get(fit, torch.zeros(0, FEATURES)) for one, rows in samples if one.topic == topic],
        batch_first=True,
    )


def _further(rates: Tensor, chances: Tensor) -> Tensor:
    """The chance of each number of things after the first, as by-detector.c tallies them."""
    steps = torch.arange(MOST_COUNTED)
    counts = (steps * rates - rates.exp() - torch.lgamma(steps + 1.0)).exp()
    for chance in chances.split(1, dim=1):
        counts = counts * (1 - chance) + pad(counts[:, :-1], (1, 0)) * chance
    return counts


def detector_likelihood(samples: list[Sample]) -> Likelihood:
    presence, which = _stacked(samples, "presence", PRESENCE), _stacked(samples, "which", WHICH)
    missed, further = _stacked(samples, "count", MISSED), _stacked(samples, "count", FURTHER)
    asked = [one for one, _ in samples]
    signs = torch.tensor([1 if q.truth == "true" else -1 for q in asked if q.topic == "presence"])
    numbers = torch.tensor([[int(q.truth) - 1] for q in asked if q.topic == "count"])
    chosen = torch.tensor(
        [[[*q.kind["enum"], NONE].index(q.truth)] for q in asked if q.topic == "which"]
    )

    def likelihood(weights: Tensor) -> Tensor:
        chances = (further @ weights[FURTHER]).sigmoid() * further.any(dim=2)
        counts = _further(missed @ weights[MISSED], chances)
        return (
            logsigmoid(presence[:, 0] @ weights[PRESENCE] * signs).sum()
            + (counts.gather(1, numbers) + 1e-9).log().sum()
            + pad(which @ weights[WHICH], (0, 1)).log_softmax(1).gather(1, chosen).sum()
        )

    return likelihood


def _language(asked: Asked, logits: Features) -> Tensor:
    answerable = sum(
        (logsigmoid(logits[fit][0]) for fit in (SEEN, SOME) if fit in logits), torch.zeros(())
    )
    if asked.truth == NONE:
        # Forms offer the right answer far more often than these made-up questions do.
        return (1.001 - answerable.exp()).log() * (0.3 if asked.topic == "unfit" else 1)
    if YES in logits:
        return answerable + logsigmoid(
            logits[YES][0] * (1 if asked.truth in ("true", "yes") else -1)
        )
    return answerable + logits[CHOICE].log_softmax(0)[asked.kind["enum"].index(asked.truth)]


def language_likelihood(samples: list[Sample]) -> Likelihood:
    def likelihood(weights: Tensor) -> Tensor:
        return torch.stack(
            [
                _language(asked, {fit: rows @ weights[fit] for fit, rows in features.items()})
                for asked, features in samples
            ]
        ).sum()

    return likelihood


def text_likelihood(row: int, samples: list[Sample]) -> Likelihood:
    rows = _stacked(samples, "text", row)[:, 0]
    signs = torch.tensor([1 if asked.truth == "true" else -1 for asked, _ in samples])
    return lambda weights: logsigmoid(rows @ weights[row] * signs).sum()


def fit(likelihood: Likelihood) -> Tensor:
    weights = torch.zeros(FITS, FEATURES, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        loss = DECAY * weights[:, 1:].square().sum() - likelihood(weights)
        loss.backward()
        return loss

    optimiser.step(step)
    return weights.detach()


PARTS: dict[str, tuple[Callable, Callable, slice]] = {
    "detector": (detector_samples, detector_likelihood, slice(PRESENCE, YES)),
    "language": (language_samples, language_likelihood, slice(YES, READ)),
    "reader": (reader_samples, functools.partial(text_likelihood, READ), slice(READ, PLATE)),
    "plates": (plate_samples, functools.partial(text_likelihood, PLATE), slice(PLATE, None)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    weights = load_file(WEIGHTS)["weights"].clone()
    for part in [arguments.only] if arguments.only else PARTS:
        gather, likelihood_of, rows = PARTS[part]
        samples = list(gather(arguments.data))
        likelihood = likelihood_of(samples)
        weights[rows] = fit(likelihood)[rows]
        print(f"{part}: {len(samples)} questions, loss {-likelihood(weights) / len(samples):.3f}")
    save_file({"weights": weights}, WEIGHTS)
    print(weights)


if __name__ == "__main__":
    main()

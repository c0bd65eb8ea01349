"""Fits the weights of engine/form/calibration.h on the dev split. Build before and after.

python -m weights.training.form.calibration DATA/coco/dev [--only detector|language]
"""

import argparse
import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import logsigmoid

from ..detector.stages import BUILD
from .questions import NONE, Asked, as_form, from_annotations, from_list

FOLDER = Path(__file__).parents[2] / "forms"
WEIGHTS = FOLDER / "calibration.safetensors"

# In the order of engine/form/calibration.h.
PRESENCE, FURTHER, MISSED, WHICH, YES, SEEN, CHOICE, SOME = range(8)
DECAY = 0.3

# The rows of features that each fit was given, for one field.
Features = dict[int, Tensor]
Sample = tuple[Asked, Features]


def observe(photo: Path, questions: list[Asked]) -> Iterator[Sample]:
    log = subprocess.run(
        [BUILD / "gst-oasis/cli/oasis", "form", "--schema=/dev/stdin", photo],
        input=json.dumps(as_form(questions)),
        env=os.environ | {"G_MESSAGES_DEBUG": "oasis-features"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    ).stdout
    rows: dict[int, dict[int, list]] = defaultdict(lambda: defaultdict(list))
    for field, fit, values in re.findall(r"oasis-features-DEBUG: \S+ (\d+) (\d+) (.*)", log):
        rows[int(field)][int(fit)].append([float(value) for value in values.split()])
    for index, fits in rows.items():
        yield questions[index], {fit: torch.tensor(some) for fit, some in fits.items()}


def detector_samples(folder: Path) -> Iterator[Sample]:
    """People mostly ask for things that might well be there, so half of the absent ones are so."""
    for photo, questions in from_annotations(folder, likely_share=0.5):
        yield from observe(photo.path, questions)


def without_its_answer(asked: Asked) -> Asked:
    others = [choice for choice in asked.kind["enum"] if choice != asked.truth]
    return replace(asked, kind={"enum": others}, truth=NONE, topic="unfit")


def language_samples(folder: Path) -> Iterator[Sample]:
    for photo, questions in from_list(FOLDER / "dev-questions.tsv").items():
        choices = [q for q in questions if len(q.kind.get("enum", ())) > 2 and q.truth != NONE]
        for asked, features in observe(
            folder / photo, questions + list(map(without_its_answer, choices))
        ):
            # The scenery head rules these out, and is not fitted here.
            by_scenery = asked.topic == "open" and re.search("weather|room", asked.wording)
            if PRESENCE not in features and not (by_scenery and asked.truth == NONE):
                yield asked, features


def _further(count: int, logits: Features) -> Tensor:
    """The log probability of `count` things after the first, as by-detector.c tallies them."""
    rate, steps = logits[MISSED][0], torch.arange(count + 1)
    chances = (steps * rate - rate.exp() - torch.lgamma(steps + 1.0)).exp()
    for chance in logits.get(FURTHER, torch.zeros(0)).sigmoid():
        chances = chances * (1 - chance) + torch.nn.functional.pad(chances[:-1], (1, 0)) * chance
    return (chances[count] + 1e-9).log()


def _detector(asked: Asked, logits: Features) -> Tensor:
    if asked.topic == "count":
        return _further(int(asked.truth) - 1, logits)
    if asked.topic == "presence":
        return logsigmoid(logits[PRESENCE][0] * (1 if asked.truth == "true" else -1))
    index = [*asked.kind["enum"], NONE].index(asked.truth)
    return torch.cat([logits[WHICH], torch.zeros(1)]).log_softmax(0)[index]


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


def fit(
    samples: list[Sample], likelihood: Callable[[Asked, Features], Tensor], shape: torch.Size
) -> Tensor:
    weights = torch.zeros(shape, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        loss = DECAY * weights[:, 1:].square().sum()
        for asked, features in samples:
            loss = loss - likelihood(asked, {k: rows @ weights[k] for k, rows in features.items()})
        loss.backward()
        return loss

    optimiser.step(step)
    print(f"{len(samples)} questions, mean loss {step().item() / len(samples):.3f}")
    return weights.detach()


PARTS = {
    "detector": (detector_samples, _detector, slice(PRESENCE, YES)),
    "language": (language_samples, _language, slice(YES, None)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the dev split")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    weights = load_file(WEIGHTS)["weights"].clone()
    for part in [arguments.only] if arguments.only else PARTS:
        gather, likelihood, rows = PARTS[part]
        weights[rows] = fit(list(gather(arguments.photos)), likelihood, weights.shape)[rows]
    save_file({"weights": weights}, WEIGHTS)
    print(weights)


if __name__ == "__main__":
    main()

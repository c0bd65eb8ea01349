"""How often forms are right on the test split. forms-test.tsv is model-labelled."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from tests.library import Context, Form
from weights.training.detector import coco
from weights.training.form.questions import NONE, Asked, as_form, from_annotations, from_list
from weights.training.text import corpus
from weights.training.vlm.probe import Probe, Question

OPEN_QUESTIONS = Path(__file__).with_name("forms-test.tsv")

# Those photos of forms-test.tsv in which nothing is written; model-labelled.
WITHOUT_TEXT = (
    *(776, 15751, 73118, 149622, 221708, 253433, 262440),
    *(293300, 313034, 322844, 353970, 462728, 522713, 530854),
)

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@dataclass(frozen=True)
class Mark:
    right: bool
    confidence: float


def _pixels(path: Path) -> np.ndarray:
    return np.array(Image.open(path).convert("RGB"))


def _said(answer: dict) -> str:
    value = answer["value"]
    return NONE if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _mark(asked: Asked, answer: dict) -> Mark:
    return Mark(_said(answer) == asked.truth, max(answer["probabilities"].values()))


def _share(flags: Iterable[bool]) -> float:
    return round(float(np.mean(list(flags))), 3)


def _summary(marks: list[Mark]) -> dict:
    """The calibration error is over ten bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    for mark in marks:
        gaps[min(int(mark.confidence * 10), 9)] += mark.confidence - mark.right
    return {
        "questions": len(marks),
        "right": _share(mark.right for mark in marks),
        "calibration_error": round(sum(map(abs, gaps.values())) / len(marks), 3),
    }


def _is_scored(asked: Asked) -> bool:
    return asked.topic != "count" or int(asked.truth) <= 5


def _box_mark(photo: coco.Photo, asked: Asked, answer: dict) -> Mark:
    box = [side / 1000 for side in answer["value"] or (0, 0, 0, 0)]
    overlaps = (coco.iou(box, true.box) for true in photo.truths if true.name == asked.thing)
    return Mark(max(overlaps) >= coco.MATCH_IOU, answer["probability"] or 0)


def _on_plain_photos(data: Path) -> set[Path]:
    return {data / "coco/test" / name for name in from_list(OPEN_QUESTIONS)}


def annotated(context: Context, data: Path) -> dict:
    marks: dict[str, list[Mark]] = defaultdict(list)
    few: dict[str, list[bool]] = defaultdict(list)
    folder, plain = data / "coco/test", _on_plain_photos(data)
    for (photo, usual), (_, hard) in zip(
        from_annotations(folder), from_annotations(folder, 1), strict=True
    ):
        questions = list(filter(_is_scored, usual))
        questions += [
            replace(q, topic="presence_of_likely_things") for q in hard if q.topic == "presence"
        ]
        form = as_form(questions)
        named = list(zip(form, questions, strict=True))
        boxed = [(name, q) for name, q in named if q.topic == "which" and q.thing]
        form |= {f"box of {name}": {"x-source": "bbox", "x-of": name} for name, _ in boxed}
        answers = context.fill(_pixels(photo.path), form)

        for name, asked in named:
            marks[asked.topic].append(_mark(asked, answers[name]))
            if photo.path in plain:
                few[asked.topic].append(marks[asked.topic][-1].right)
        for name, asked in boxed:
            marks["box_with_missed_choices"].append(
                _box_mark(photo, asked, answers[f"box of {name}"])
            )
            if answers[name]["value"] == asked.truth:
                marks["box"].append(marks["box_with_missed_choices"][-1])
    marks["all"] = [
        mark for topic in ("presence", "which", "count", "box") for mark in marks[topic]
    ]
    results = {topic: _summary(some) for topic, some in marks.items()}
    return results | {
        "right_on_the_photos_prompted_plainly": {
            t: _share(few[t]) for t in ("presence", "which", "count")
        }
    }


def open_questions(context: Context, data: Path) -> dict:
    marks, unanswerable, changed = [], [], 0
    for name, questions in from_list(OPEN_QUESTIONS).items():
        choices = [i for i, asked in enumerate(questions) if "enum" in asked.kind]
        turned = [
            replace(questions[i], kind={"enum": questions[i].kind["enum"][::-1]}) for i in choices
        ]
        answers = list(
            context.fill(_pixels(data / "coco/test" / name), as_form(questions + turned)).values()
        )
        marks += [_mark(*pair) for pair in zip(questions, answers, strict=False)]
        unanswerable += [
            _said(a) == NONE for q, a in zip(questions, answers, strict=False) if q.truth == NONE
        ]
        changed += sum(
            answers[i] != again for i, again in zip(choices, answers[len(questions) :], strict=True)
        )
    return _summary(marks) | {
        "none_when_none_is_right": f"{sum(unanswerable)} of {len(unanswerable)}",
        "changed_by_reordering": changed,
    }


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).upper()


def plates(context: Context, data: Path) -> dict:
    form = Form({"plate": {"type": "string", "maxLength": 16}})
    marks, loosely = [], []
    for path, words in corpus.labelled_photos(data / "text/test/plates"):
        answer = context.fill(_pixels(path), form)["plate"]
        said, truths = _letters(answer["value"]), [_letters(word.text) for word in words]
        marks.append(Mark(said in truths, answer["probability"]))
        loosely.append(said.replace("O", "0") in (truth.replace("O", "0") for truth in truths))
    bare = [data / f"coco/test/{number:012}.jpg" for number in WITHOUT_TEXT]
    silent = sum(context.fill(_pixels(path), form)["plate"]["value"] == NONE for path in bare)
    return _summary(marks) | {
        "right_if_O_is_0": _share(loosely),
        "none_without_text": f"{silent} of {len(bare)}",
    }


def _plain_question(asked: Asked) -> str:
    wording = asked.wording.replace("_", " ").rstrip("?")
    if "enum" in asked.kind:
        return f"{wording}? Answer with one of: {', '.join(asked.kind['enum'])}, none."
    return f"{wording}? Answer {'with a number' if asked.topic == 'count' else 'yes or no'}."


def _understood(asked: Asked, text: str) -> str:
    """The first possible answer that the text holds."""
    if asked.topic == "count":
        meanings = {word: str(n) for n, name in enumerate(NUMBERS) for word in (name, str(n))}
    else:
        meanings = {c.lower(): c for c in asked.kind.get("enum", ())} or {
            "yes": "true",
            "no": "false",
        }
    found = re.search(rf"\b({'|'.join(meanings)})\b", text.lower())
    return meanings[found[1]] if found else NONE


def prompted_plainly(data: Path) -> dict:
    """The same model writes its answers freely. It is slow, so only forms-test.tsv's photos."""
    probe, listed, plain = Probe(), from_list(OPEN_QUESTIONS), _on_plain_photos(data)
    right: dict[str, list[bool]] = defaultdict(list)
    for photo, questions in from_annotations(data / "coco/test"):
        if photo.path in plain:
            probe.look(_pixels(photo.path))
            for asked in [*filter(_is_scored, questions), *listed[photo.path.name]]:
                text = probe.write(Question(_plain_question(asked)), 8)
                right[asked.topic].append(_understood(asked, text) == asked.truth)
    return {topic: {"questions": len(some), "right": _share(some)} for topic, some in right.items()}

"""Forms: their time beside llama.cpp's, and their answers beside the model prompted plainly."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests import library

from . import llama_peer
from .timing import Contender, milliseconds, seconds_for, timed, working_pixels

ROUNDS = 11
BOOLEAN, COUNT = {"type": "boolean"}, {"type": "integer", "maximum": 10}

# Each field, and the same question for llama.cpp.
FOUR_FIELDS = {
    "person": (BOOLEAN, "Is there a person?"),
    "cars": (COUNT, "How many cars are there?"),
    "animal": ({"enum": ["cat", "dog", "bird"]}, "Which animal is there: cat, dog or bird?"),
    "gate": ({"enum": ["open", "closed"]}, "Is the gate open or closed?"),
}
THINGS = (
    *("person", "bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck"),
    *("boat", "bench", "bird", "cat", "dog", "horse", "sheep", "cow"),
    *("elephant", "bear", "zebra", "giraffe", "backpack", "umbrella", "handbag", "tie"),
    *("suitcase", "kite", "skateboard", "bottle", "cup", "fork", "knife", "spoon"),
    *("bowl", "banana", "apple", "sandwich", "pizza", "chair", "couch", "bed"),
)
OPENINGS = ("gate", "door", "window", "shutter", "barrier", "drawer", "lid", "hatch", "box", "tent")
OPEN_QUESTIONS = [
    f"Is the {noun} {state}?" for noun in OPENINGS for state in ("open", "dirty", "broken", "wet")
]


def _by_detector(count: int) -> dict:
    return {name: (BOOLEAN, COUNT)[i % 2] for i, name in enumerate(THINGS[:count])}


def _mixed(count: int) -> dict:
    """One field in four is open, and no two of those have the same subject."""
    return _by_detector(count - count // 4) | dict.fromkeys(OPEN_QUESTIONS[:count:4], BOOLEAN)


FORMS = {
    "four fields": {name: kind for name, (kind, _) in FOUR_FIELDS.items()},
    "40 fields, 10 open": _mixed(40),
    "40 fields, all open": dict.fromkeys(OPEN_QUESTIONS, BOOLEAN),
}


def _fill(schema: dict) -> Callable:
    return partial(library.Context().fill, form=library.Form(schema))


def _objects() -> Callable:
    options = '{"sections":["objects"],"fields":["bbox","score"]}'
    return partial(library.Context().describe_as_text, options=options)


def in_llama(tower: str) -> Callable:
    llama = llama_peer.Llama(tower, "q4_0")
    return partial(llama.interview, questions=[asked for _, asked in FOUR_FIELDS.values()])


def _once(make: Callable[[], Callable], photo: Path) -> Callable[[], list[float]]:
    run, pixels = make(), working_pixels(photo)
    return lambda: [seconds_for(run, pixels)]


def speed(data: Path) -> dict:
    llama_peer.prepare()
    photo = min((data / "coco/test").glob("*.jpg"))
    slow = {name: partial(_fill, schema) for name, schema in FORMS.items()}
    slow |= {f"llama_{tower}_q4_0": partial(in_llama, tower) for tower in ("f16", "q8_0")}
    quick = {f"{n} fields by the detector": partial(_fill, _by_detector(n)) for n in (4, 40)}
    quick["objects alone"] = partial(_objects)
    contenders = {name: Contender(partial(_once, make), warm_up=0) for name, make in slow.items()}
    contenders |= {name: Contender(partial(timed, make)) for name, make in quick.items()}
    times = milliseconds(photo, contenders, ROUNDS)

    llama = min(time for name, time in times.items() if name.startswith("llama"))
    ratios = {
        "llama.cpp / ours, four fields": llama / times["four fields"],
        "4 fields by the detector / objects": times["4 fields by the detector"]
        / times["objects alone"],
        "40 fields by the detector / objects": times["40 fields by the detector"]
        / times["objects alone"],
        "40 fields / 4, a quarter open": times["40 fields, 10 open"] / times["four fields"],
    }
    return {"milliseconds": times, "ratios": {name: round(x, 2) for name, x in ratios.items()}}


def accuracy(data: Path) -> dict:
    # Imported late: the timed processes import this module too, and must not load PyTorch.
    from . import form_accuracy

    context = library.Context()
    return {
        "annotated": form_accuracy.annotated(context, data),
        "open": form_accuracy.open_questions(context, data),
        "plates": form_accuracy.plates(context, data),
        "prompted_plainly": form_accuracy.prompted_plainly(data),
    }

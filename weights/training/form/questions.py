"""Fields whose answers are known: made from COCO's annotations, or read from a labelled list."""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..detector import coco

NONE = "-"
MOST_COUNTED = 20

PRESENCE = (
    *("{one}", "{one}_present", "has_{one}", "{one} visible", "any {many}", "{a} in the picture"),
    *("Is there {a}?", "Is there {a} in the image?", "Are there any {many}?", "contains_{one}"),
    *("Can you see {a}?", "Does this photo show {a}?", "Is {a} visible in this frame?"),
    *("True if there is {a}", "Whether {a} is present", "{one}Detected"),
)
COUNTS = (
    *("{many}", "{one}_count", "number of {many}", "num_{many}", "total {many}", "n_{many}"),
    *("How many {many}?", "How many {many} are there?", "How many {many} can you see?"),
    *("Count the {many}", "The number of {many} in the photo", "How many {many} are visible?"),
)
WHICH = (
    *("object", "thing", "Which of these is in the picture?", "What is in the photo?", "item"),
    *("Which one can you see?", "detected_object", "What does the image show?", "category"),
)
SYNONYMS = {
    "airplane": "plane",
    "bicycle": "bike",
    "cell phone": "phone",
    "couch": "sofa",
    "dining table": "table",
    "donut": "doughnut",
    "motorcycle": "motorbike",
    "refrigerator": "fridge",
    "sports ball": "ball",
    "tv": "television",
    "truck": "lorry",
}
PLURALS = {"person": "people", "knife": "knives", "mouse": "mice", "lorry": "lorries"}
PLURALS |= {same: same for same in ("sheep", "skis", "scissors", "broccoli")}


@dataclass(frozen=True)
class Asked:
    topic: str  # presence, which, count or open
    wording: str
    kind: dict
    truth: str  # a key of the answer's probabilities
    thing: str = ""  # by COCO's name


def as_form(questions: Sequence[Asked]) -> dict:
    """The wording is the name, unless that is taken."""
    form: dict[str, dict] = {}
    for one in questions:
        if one.wording in form:
            form[f"field {len(form)}"] = one.kind | {"description": one.wording}
        else:
            form[one.wording] = one.kind
    return form


def spoken(name: str, rng: random.Random) -> str:
    return rng.choice((name, SYNONYMS.get(name, name)))


def plural(noun: str) -> str:
    return PLURALS.get(noun, noun + ("es" if noun.endswith(("s", "ch", "sh")) else "s"))


def _worded(patterns: Sequence[str], name: str, rng: random.Random) -> str:
    noun = spoken(name, rng)
    article = "an" if noun[0] in "aeiou" else "a"
    return rng.choice(patterns).format(one=noun, many=plural(noun), a=f"{article} {noun}")


def _which(present: list[str], absent: list[str], rng: random.Random) -> Asked:
    right = rng.choice(present) if present and rng.random() >= 0.2 else ""
    labels = {name: spoken(name, rng) for name in [right] * bool(right) + absent}
    choices = rng.sample(list(labels.values())[:4], 4)
    return Asked("which", rng.choice(WHICH), {"enum": choices}, labels.get(right, NONE), right)


def from_annotations(folder: Path, likely_share: float = 0) -> list[tuple[coco.Photo, list[Asked]]]:
    """As many absent things are asked for as present ones.

    `likely_share` of them are drawn by how often they appear with what is there, which is harder.
    """
    instances, photos = coco.read_instances(folder), coco.read_photos(folder)
    names = {category["id"]: category["name"] for category in instances["categories"]}
    crowds = {
        (a["image_id"], names[a["category_id"]]) for a in instances["annotations"] if a["iscrowd"]
    }
    counts = {photo.id: Counter(truth.name for truth in photo.truths) for photo in photos}
    together = Counter((a, b) for some in counts.values() for a in some for b in some)
    rng = random.Random(0)

    def draw_absent(photo: coco.Photo, count: int) -> list[str]:
        left = [
            n for n in names.values() if n not in counts[photo.id] and (photo.id, n) not in crowds
        ]
        drawn = []
        for _ in range(count):
            weights = [0.01 + sum(together[a, b] for a in counts[photo.id]) for b in left]
            drawn += rng.choices(left, weights if rng.random() < likely_share else None)
            left.remove(drawn[-1])
        return drawn

    def ask(photo: coco.Photo) -> list[Asked]:
        present = sorted(counts[photo.id])
        boolean, integer = {"type": "boolean"}, {"type": "integer", "maximum": MOST_COUNTED}
        asked = [
            Asked(
                "presence",
                _worded(PRESENCE, name, rng),
                boolean,
                str(name in present).lower(),
                name,
            )
            for name in present + draw_absent(photo, len(present))
        ]
        asked += [
            Asked("count", _worded(COUNTS, name, rng), integer, str(count), name)
            for name, count in counts[photo.id].items()
            if (photo.id, name) not in crowds and count <= MOST_COUNTED
        ]
        return asked + [_which(present, draw_absent(photo, 4), rng) for _ in range(3)]

    return [(photo, ask(photo)) for photo in photos]


def from_list(path: Path) -> dict[str, list[Asked]]:
    """By the photo's file name. A row without choices is a boolean."""
    questions = defaultdict(list)
    for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
        kind = {"enum": row["choices"].split(",")} if row["choices"] else {"type": "boolean"}
        questions[row["photo"]].append(Asked("open", row["field"], kind, row["answer"]))
    return questions

"""How true and how valid whole records are.

record-marks.jsonl is model-labelled, from the sheets of record_sheets.py for the first 100 test
photos. For each kind of statement it has those that were true, those that were false, and whether
the photo plainly calls for one. A statement about a misnamed object is false.
"""

import hashlib
import json
import os
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from tests import records
from tests.library import BUILD, Context

MARKS = Path(__file__).with_name("record-marks.jsonl")
MARKED = 100

OTHER_WORDS = {
    "person": "people|m[ae]n|wom[ae]n|child|children|boy|girl|kid|lady|baby|player|skier|surfer|"
    "skateboarder|snowboarder|rider",
    "bicycle": "(?<!dirt )bike",
    "motorcycle": "motorbike|dirt bike",
    "airplane": "plane|jet|aircraft",
    "boat": "ship|sailboat",
    "cat": "kitten",
    "dog": "puppy",
    "cow": "cattle|bull|calf",
    "sports ball": "ball",
    "baseball bat": "bat",
    "tennis racket": "racket|racquet",
    "cup": "mug",
    "donut": "doughnut",
    "couch": "sofa",
    "tv": "television|monitor",
    "cell phone": "phone|cellphone|smartphone",
    "oven": "stove",
    "refrigerator": "fridge",
}


def classes_named(caption: str, classes: list[str]) -> set[str]:
    """Names of two words go first, so that a hot dog is no dog. Orange is mostly a colour."""
    named, text = set(), re.sub(r"orange(?= (?!and |on |in |is )\w)", "", caption.lower())
    for name in sorted(classes, key=lambda name: " " not in name):
        text, count = re.subn(rf"\b({name}|{OTHER_WORDS.get(name, name)})(e?s)?\b", "", text)
        if count:
            named.add(name)
    return named


def _captions(english: dict[str, dict], instances: dict) -> dict:
    classes = {category["id"]: category["name"] for category in instances["categories"]}
    photos = {image["id"]: image["file_name"] for image in instances["images"]}
    present = defaultdict(set)
    for annotation in instances["annotations"]:
        present[photos[annotation["image_id"]]].add(classes[annotation["category_id"]])
    wrong = sum(
        not classes_named(records.caption(record), [*classes.values()]) <= present[photo]
        for photo, record in english.items()
    )
    return {"captions": len(english), "name_an_absent_class": round(wrong / len(english), 3)}


def statements(record: dict) -> dict[str, list[str]]:
    """By name, since ids change with the detector."""
    name = records.names_by_id(record)
    return {
        "setting": [record["scene"]["setting"]] if "setting" in record["scene"] else [],
        "regions": [region["name"] for region in record["regions"]],
        "relations": [
            f"{name[one['subject']]} {one['predicate']} {name[one['object']]}"
            for one in record["relations"]
        ],
        "events": [
            f"{name[one['actor']]} {one['action']} {name.get(one.get('target'), '')}".strip()
            for one in record["events"]
        ],
    }


def _marks(english: dict[str, dict]) -> dict:
    """`still_said` falls below 1 as the records drift from those that were marked."""
    totals: dict[str, Counter] = defaultdict(Counter)
    for marks in map(json.loads, MARKS.read_text().splitlines()):
        for kind, said in statements(english[marks["photo"]]).items():
            true, plain = marks[kind]["true"], marks[kind]["plain"]
            marked = Counter(true + marks[kind]["false"])
            totals[kind].update(
                marked=marked.total(),
                true=len(true),
                plain=plain,
                covered=plain and bool(true),
                kept=(marked & Counter(said)).total(),
                either=sum((marked | Counter(said)).values()),
            )
    return {
        kind: {
            "marked": total["marked"],
            "true": round(total["true"] / total["marked"], 3),
            "photos_that_plainly_have_one": total["plain"],
            "of_those_given_a_true_one": round(total["covered"] / total["plain"], 3),
            "still_said": round(total["kept"] / total["either"], 3),
        }
        for kind, total in totals.items()
    }


def _engine_digest() -> str:
    digest = hashlib.sha256(os.environ.get("OASIS_CPU", "").encode())
    models = sorted(Path(os.environ["OASIS_MODEL_DIR"]).glob("*.oasis"))
    for file in (BUILD / "engine/liboasis.so", *models):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def described(folder: Path, count: int | None = None) -> dict[str, dict[str, dict]]:
    """The first photos' records, by file name and language.

    They are saved under build/records, and made again only for another library or other models.
    """
    saved = BUILD / "records" / _engine_digest() / folder.name
    saved.mkdir(parents=True, exist_ok=True)
    context, found = Context(), {}
    for path in sorted(folder.glob("*.jpg"))[:count]:
        file = saved / f"{path.stem}.json"
        if not file.exists():
            pixels = np.array(Image.open(path).convert("RGB"))
            file.write_text(json.dumps(context.describe_in(pixels, records.LANGUAGES[1:])))
        found[path.name] = json.loads(file.read_text())
    return found


def in_english(told: dict[str, dict[str, dict]]) -> dict[str, dict]:
    return {photo: languages["en"] for photo, languages in told.items()}


def checks(folder: Path, count: int | None = None) -> dict:
    """What needs no marks."""
    told = described(folder, count)
    every = [record for languages in told.values() for record in languages.values()]
    return {
        "records": len(every),
        "invalid_records": sum(bool(records.faults(record)) for record in every),
        **_captions(in_english(told), json.loads((folder / "instances.json").read_text())),
    }


def measure(folder: Path) -> dict:
    marked = in_english(described(folder, MARKED))
    scenes = [record["scene"] for record in marked.values()]
    vague = sum(scene.get("setting") in ("indoors", "outdoors") for scene in scenes)
    return checks(folder) | {
        "model_labelled": _marks(marked),
        "marked_settings_that_are_only_indoors_or_outdoors": vague,
    }

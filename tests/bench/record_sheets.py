"""Draws records on their photos, six to a sheet, for marking.

python -m tests.bench.record_sheets COCO_FOLDER OUT_FOLDER [--photos N]

Only the objects that a relation or an event refers to are boxed.
"""

import argparse
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from tests import records

from .record_accuracy import MARKED, described, in_english

COLUMNS, ROWS = 3, 2
WIDTH, PHOTO_HEIGHT, HEIGHT = 484, 440, 600
FONT = ImageFont.load_default(15)
COLOURS = ("red", "lime", "cyan", "yellow", "magenta", "orange")


def _lines(record: dict) -> list[str]:
    name = {id: f"{word}#{id}" for id, word in records.names_by_id(record).items()}
    relations = (
        f"{name[one['subject']]} {one['predicate']} {name[one['object']]}"
        for one in record["relations"]
    )
    events = (
        f"{name[one['actor']]} {one['action']} {name.get(one.get('target'), '')}".strip()
        for one in record["events"]
    )
    return [
        f"setting: {record['scene'].get('setting', '')}",
        f"regions: {', '.join(region['name'] for region in record['regions'])}",
        f"relations: {', '.join(relations)}",
        f"events: {', '.join(events)}",
    ]


def _panel(number: int, path: Path, record: dict) -> Image.Image:
    photo = ImageOps.contain(Image.open(path).convert("RGB"), (WIDTH - 4, PHOTO_HEIGHT))
    panel = Image.new("RGB", (WIDTH, HEIGHT), "white")
    panel.paste(photo)
    draw = ImageDraw.Draw(panel)
    ends = {end for entry in record["relations"] + record["events"] for end in entry.values()}
    for one in record["objects"]:
        if one["id"] in ends:
            box = [at * side / 1000 for at, side in zip(one["bbox"], photo.size * 2, strict=True)]
            colour = COLOURS[one["id"] % len(COLOURS)]
            draw.rectangle(box, outline=colour)
            corner = (box[0], box[1])
            draw.text(corner, str(one["id"]), colour, FONT, stroke_width=2, stroke_fill="black")
    lines = (part for line in _lines(record) for part in textwrap.wrap(line, 64))
    draw.multiline_text((2, photo.height), f"[{number}] " + "\n".join(lines), "black", FONT)
    return panel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--photos", type=int, default=MARKED)
    arguments = parser.parse_args()
    english = in_english(described(arguments.folder, arguments.photos))
    panels = [
        _panel(number, arguments.folder / photo, record)
        for number, (photo, record) in enumerate(english.items())
    ]
    arguments.out.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(panels), COLUMNS * ROWS):
        sheet = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT), "white")
        for place, panel in enumerate(panels[first : first + COLUMNS * ROWS]):
            sheet.paste(panel, (place % COLUMNS * WIDTH, place // COLUMNS * HEIGHT))
        sheet.save(arguments.out / f"{first:03}.png")


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Logs each vehicle's number plate once: when it has been read often, or the vehicle has gone.

    oasis watch URI --sections objects,text,events | plates.py

Names are taken to be in English.
"""

import json
import re
import signal
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

VEHICLES = {"car", "truck", "bus", "motorcycle"}
ENOUGH = 15  # frames, each counted by its score
PLATE = re.compile(r"(?=.*\d)[A-Z0-9][A-Z0-9 .·-]{2,10}[A-Z0-9]")


def plates(lines: Iterable[dict]) -> Iterator[dict]:
    # Track numbers begin again with each run of each source.
    votes: dict[tuple, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    logged: set[tuple] = set()

    def entry(key: tuple, line: dict) -> dict:
        readings = votes.pop(key)
        when = {name: line[name] for name in ("pts", "time") if name in line}
        best = max(readings, key=lambda plate: readings[plate])
        return {"source": key[0], **when, "track": key[2], "plate": best}

    line: dict = {}
    for line in lines:
        record, run = line.get("record", {}), (line["source"], line["run"])
        vehicles = {
            one["id"]: (*run, one["track"])
            for one in record.get("objects", [])
            if one["name"] in VEHICLES and "track" in one
        }
        for text in record.get("text", []):
            key = vehicles.get(text.get("object"))
            if key and key not in logged and PLATE.fullmatch(text["string"]):
                votes[key][text["string"]] += text["score"]
                if votes[key][text["string"]] >= ENOUGH:
                    yield entry(key, line)
                    logged.add(key)
        for event in record.get("events", []):
            key = (*run, event.get("track"))
            if event["action"] == "leaves":
                logged.discard(key)
                if key in votes:
                    yield entry(key, line)
    yield from (entry(key, line) for key in list(votes))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the input, and the rest is logged
    for found in plates(map(json.loads, sys.stdin)):
        print(json.dumps(found), flush=True)

"""What must hold of every record, for tests and benchmarks."""

import json

import jsonschema

from tests.library import ROOT

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pl")
SECTIONS = ("scene", "objects", "regions", "text", "relations", "events", "reasoning")

_schema = json.loads((ROOT / "docs/record.schema.json").read_text())
_validator = jsonschema.Draft202012Validator(_schema)


def names_by_id(record: dict) -> dict[int, str]:
    return {entry["id"]: entry["name"] for entry in record["objects"] + record["regions"]}


def caption(record: dict) -> str:
    return record["reasoning"].split(" | ")[1]


def faults(record: dict) -> list[str]:
    """Of a record with every section."""
    found = [error.message for error in _validator.iter_errors(record)]
    if tuple(record) != SECTIONS:
        return [*found, f"the sections are {list(record)}"]
    ids = [entry["id"] for entry in record["objects"] + record["regions"]]
    if ids != list(range(1, len(ids) + 1)):
        found.append(f"the ids are {ids}")
    for entry in record["text"] + record["relations"] + record["events"]:
        ends = [entry[key] for key in ("subject", "object", "actor", "target") if key in entry]
        if not set(ends) <= set(ids) or len(set(ends)) < len(ends):
            found.append(f"{entry} has a bad id")
    return found

"""The shapes of the dicts that Oasis returns, for type checkers and editors."""

from typing import Any, NotRequired, Required, TypedDict


class Bitmap(TypedDict):
    size: list[int]
    counts: list[int]


class Object(TypedDict, total=False):
    id: Required[int]
    name: Required[str]
    bbox: list[int]
    score: float
    point: list[int]
    mask: list[int] | list[list[int]] | Bitmap
    position: str
    description: dict[str, str]


class Region(TypedDict):
    id: int
    name: str
    position: NotRequired[str]


class Line(TypedDict, total=False):
    string: Required[str]
    bbox: list[int]
    score: float
    object: int


class Relation(TypedDict):
    subject: int
    predicate: str
    object: int


class Event(TypedDict):
    actor: int
    action: str
    target: NotRequired[int]


class Record(TypedDict, total=False):
    """A section that was not asked for is absent."""

    scene: dict[str, str]
    objects: list[Object]
    regions: list[Region]
    text: list[Line]
    relations: list[Relation]
    events: list[Event]
    reasoning: str


class Answer(TypedDict, total=False):
    value: Required[Any]  # of the type that the form asked for, or None
    probabilities: dict[str, float]
    probability: float | None
    at_least: bool


class FormResult(TypedDict):
    form: dict[str, Answer]

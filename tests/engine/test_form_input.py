"""Reading a form and planning it, which needs no model."""

import json

import pytest

from tests.library import Form, OasisError

BOOLEAN, COUNT, TEXT = {"type": "boolean"}, {"type": "integer"}, {"type": "string"}
GATE = {"gate": {"enum": ["open", "closed"]}, "cars": COUNT | {"maximum": 10}}


def plan(name, kind, **options):
    return Form({name: kind}, **options).explain()[0].removeprefix(f"{name}: ")


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ({"enum": ["a", "b", "a"]}, 'the choice "a" is repeated'),
        ({"enum": []}, "enum must be a list"),
        ({"enum": "a"}, "enum must be a list"),
        ({"enum": [["a"]]}, "a choice is a string"),
        ({"enum": ["a", "-"]}, "always among the choices"),
        ({"enum": [""]}, "1 to 100 bytes"),
        ({"enum": ["none", "other"]}, "every choice means"),
        ({"enum": list(range(257))}, "more than 256 choices"),
        (COUNT | {"minimum": 5, "maximum": 2}, "minimum, 5, is above its maximum, 2"),
        (COUNT | {"minimum": -1}, "minimum must be a whole number"),
        (COUNT | {"maximum": "9"}, "maximum must be a whole number"),
        (COUNT | {"maximum": 2.5}, "maximum must be a whole number"),
        (COUNT | {"maximum": 5000}, "wider than 1000"),
        (COUNT | {"maximun": 5}, 'the nearest is "maximum"'),
        (TEXT | {"minLength": 5, "maxLength": 2}, "below its minLength"),
        (TEXT | {"pattern": "[a"}, "bad pattern"),
        (TEXT | {"pattern": "(*LIMIT_MATCH=999999999)a"}, "bad pattern"),
        ({"x-source": "bbox", "x-of": "later"}, "earlier choice"),
        ({"x-source": "bbox", "x-of": "cars"}, "earlier choice"),
        ({"x-source": "bbox"}, "earlier choice"),
        ({"x-source": "mask", "x-of": "gate"}, "unknown kind"),
        ({"type": "number"}, "unknown kind"),
        ({}, "unknown kind"),
        ("boolean", "must be an object"),
        ({"type": "object", "properties": {}}, "cannot hold another"),
        ({"anyOf": [BOOLEAN, COUNT]}, "must hold one kind"),
        ({"$ref": "other.json#/a"}, "leads to nothing"),
        ({"$ref": "#/bad"}, "circle"),
        (BOOLEAN | {"x-zone": [0, 0, 0, 10]}, "x-zone"),
        (BOOLEAN | {"x-zone": [0.1, 0.1, 0.9, 0.9]}, "x-zone"),
        (BOOLEAN | {"x-zone": [0, 0, 1920, 1080]}, "x-zone"),
        (BOOLEAN | {"description": "long " * 61}, "at most 300 bytes"),
        (BOOLEAN | {"description": "???"}, "no words"),
    ],
)
def test_a_bad_field_is_named(kind, cause):
    with pytest.raises(OasisError, match=f'^invalid form: field "bad": .*{cause}'):
        Form(GATE | {"bad": kind, "later": {"enum": ["a"]}})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"{}", "no fields"),
        (b'{"type":"object","properties":{}}', "no fields"),
        (b"", "expected a JSON object"),
        (b"[1]", "expected a JSON object"),
        (b'""{"a":{"type":"boolean"}}', "nothing round it"),
        (b"var a=" * 170_000, "expected a JSON object"),
        (rb'{"a":{"type":"string","pattern":"^\d{3}$"}}', "backslash in a string must be doubled"),
        (b'{"a":{"type":"boolean","x-zone":[050,0,900,900]}}', "no leading zeros"),
        (b'{"a":{"type":"integer","maximum":0x10}}', "numbers are decimal"),
        (b'{"a":{"type":"boolean"},"a":{"type":"string"}}', 'the name "a" is repeated'),
        (b'{"a":{"type":"boolean"}}\n{"b":{"type":"boolean"}}', "one JSON object"),
        (b'{"a":{"type":"boolean"},\n}', "line 1:24"),
        (b"{'a':1}", "double quotes"),
        (b'{"a\\ud800\\ud800":{"type":"boolean"}}', "surrogate pair"),
        (b'{"a\\u12":{"type":"boolean"}}', "lacks digits"),
        (b'{"a\\u0000b":{"type":"boolean"}}', "NUL"),
        (json.dumps(GATE).encode("utf-16"), "save it as UTF-8"),
        (b'{"a":' * 10000, "nested"),
        (b" " * 2**20 + b"{}", "longer than"),
        (json.dumps({f"f{n}": BOOLEAN for n in range(257)}).encode(), "more than 256 fields"),
        (json.dumps({f"f{n}": {"enum": list(range(200))} for n in range(256)}).encode(), "2048"),
        (
            json.dumps(
                {f"age {n}": {"type": "integer", "maximum": 999} for n in range(9)}
            ).encode(),
            "8192",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_form_is_refused(text, cause):
    with pytest.raises(OasisError, match=f"^invalid form: .*{cause}"):
        Form(text)


def test_as_editors_save_it():
    pretty = json.dumps(GATE, indent="\t").replace("\n", "\r\n") + "\r\n"
    assert Form(pretty.encode("utf-8-sig")).explain() == Form(GATE).explain()


def test_an_escaped_emoji_is_read():
    assert plan("cars \N{AUTOMOBILE}", COUNT) == "detector counts car"


def test_as_pydantic_writes_it():
    state = {"description": "An enumeration.", "enum": ["open", "closed"], "type": "string"}
    schema = {
        "$defs": {"State": state | {"title": "State"}},
        "description": "The model's docstring.",
        "properties": {
            "gate": {"anyOf": [{"$ref": "#/$defs/State"}, {"type": "null"}], "default": None},
            "cars": {"exclusiveMaximum": 11, "minimum": 0, "title": "Cars", "type": "integer"},
        },
        "required": ["cars"],
        "title": "Gate",
        "type": "object",
    }
    assert Form(schema).explain() == Form(GATE).explain()


def test_fields_may_have_the_names_of_keywords():
    form = Form({"type": {"enum": ["car", "bus"]}, "title": TEXT, "properties": COUNT})
    assert [line.split(":")[0] for line in form.explain()] == [
        "type",
        "title",
        "properties",
        "Models",
    ]


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("isPersonPresent", BOOLEAN, "detector looks for at least 1 person"),
        ("Is anyone in the picture?", BOOLEAN, "detector looks for at least 1 person"),
        ("no_people", BOOLEAN, "detector looks for fewer than 1 person"),
        ("More than two sofas?", BOOLEAN, "detector looks for at least 3 couch"),
        ("cat or dog", {"enum": ["no", "yes"]}, "detector looks for at least 1 cat or dog"),
        ("Is nobody there?", BOOLEAN, "detector looks for fewer than 1 person"),
        ("no one in sight", BOOLEAN, "detector looks for fewer than 1 person"),
        ("exactly two cars", BOOLEAN, "detector looks for exactly 2 car"),
        ("multiple_people", BOOLEAN, "detector looks for at least 2 person"),
        ("Set to true when a car is visible", BOOLEAN, "detector looks for at least 1 car"),
        ("Is there a cat or not?", BOOLEAN, "detector looks for at least 1 cat"),
        ("car", {"enum": ["unknown", "absent", "present"]}, "detector looks for at least 1 car"),
        ("How many people are there in total?", COUNT, "detector counts person"),
        ("number of buses", COUNT, "detector counts bus"),
        ("hot dogs", COUNT, "detector counts hot dog"),
        ("red cars", COUNT, "detector counts red car"),
        ("orange cars", COUNT, "detector counts orange car"),
        ("How many cars are grey?", COUNT, "detector counts gray car"),
        ("people on the left", COUNT, "detector counts person on the left"),
        ("pet", {"enum": ["cat", "dog", "other"]}, "detector chooses among cat, dog"),
        ("where", {"enum": ["indoors", "outdoors"]}, "scenery head judges it"),
        ("licence_plate", TEXT, "reader takes the line most like a number plate"),
    ],
)
def test_what_needs_no_language_model(name, kind, expected):
    assert plan(name, kind) == expected


@pytest.mark.parametrize(
    ("name", "kind", "question"),
    [
        ("people wearing helmets", COUNT, "Is the person wearing helmets?"),
        ("red traffic lights", COUNT, "Is this a red traffic light?"),
        ("Are there many people?", BOOLEAN, "Are there many people?"),
        ("loading_bay_taken", BOOLEAN, "Is the loading bay taken?"),
        ("women", COUNT, "Is this a woman?"),
        ("police cars", COUNT, "Is this a police car?"),
        ("car doors", COUNT, "How many car doors are there?"),
        ("bus number", COUNT, "What is the bus number?"),
        ("Is the tv on?", BOOLEAN, "Is the tv on?"),
        ("tv_on", BOOLEAN, "Is the tv on?"),
        ("Is there a cat and a dog?", BOOLEAN, "Is there a cat and a dog?"),
        ("True if the gate is open", BOOLEAN, "Is the gate open?"),
        ("smoke", BOOLEAN, "Is there smoke in the image?"),
        ("visitor", {"enum": ["man", "woman"]}, "What is the visitor?"),
        ("What is the man holding?", {"enum": ["cup", "phone"]}, "What is the man holding?"),
        ("x", BOOLEAN | {"description": "Is it foggy?"}, "Is it foggy?"),
    ],
)
def test_a_qualified_question_is_not_the_plain_one(name, kind, question):
    assert f'"{question}"' in plan(name, kind)


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("people without a hat", COUNT, '"Does the person have a hat?", and must say no'),
        ("Is anyone not seated?", BOOLEAN, '"Is the person seated?", and must say no'),
        ("no_smoke", BOOLEAN, '"Is there smoke in the image?"; the answer is the opposite'),
        ("Is the gate not shut?", BOOLEAN, '"Is the gate shut?"; the answer is the opposite'),
    ],
)
def test_a_denial_is_asked_as_its_opposite(name, kind, expected):
    assert expected in plan(name, kind)


def test_a_sign_is_no_denial():
    assert "opposite" not in plan("no entry sign", BOOLEAN)


@pytest.mark.parametrize(
    ("language", "cars", "person"),
    [
        ("de", "Wie viele Autos sind im Bild?", "Ist jemand da?"),
        ("fr", "nombre_de_voitures", "Y a-t-il une personne sur l'image ?"),
        ("es", "¿Cuántos coches hay?", "hay_alguien"),
        ("it", "Quante macchine ci sono?", "C'è una persona?"),
        ("nl", "aantal auto's", "Is er een persoon in beeld?"),
        ("pl", "Ile samochodów jest na zdjęciu?", "czy jest czlowiek"),
    ],
)
def test_things_in_each_language(language, cars, person):
    for name in (cars, "cars"):
        assert plan(name, COUNT, language=language) == "detector counts car"
    assert plan(person, BOOLEAN, language=language) == "detector looks for at least 1 person"


def test_an_open_question_needs_english():
    for name, kind in [
        ("Tor offen", BOOLEAN),
        ("rote Autos", COUNT),
        ("Tor", BOOLEAN | {"description": "Ist das Tor offen?"}),
    ]:
        with pytest.raises(OasisError, match=f'field "{name}": .*description in English'):
            Form({name: kind}, language="de")
    described = BOOLEAN | {"description": "Is the gate open?"}
    assert '"Is the gate open?"' in plan("Tor offen", described, language="de")

"""Whole records: every section, in every language."""

import gettext
import re

import cv2
import numpy as np
import pytest
from PIL import Image

from tests import records
from tests.library import BUILD, ROOT, Context

OTHER_LANGUAGES = records.LANGUAGES[1:]


@pytest.fixture(scope="module")
def cat(samples):
    return np.array(Image.open(samples.cat))


@pytest.fixture(scope="module")
def astronaut(samples):
    return np.array(Image.open(samples.person))


@pytest.fixture(scope="module")
def told(context, astronaut):
    return context.describe_in(astronaut, OTHER_LANGUAGES)


@pytest.fixture(scope="module")
def english(told):
    return told["en"]


def catalog(language):
    """Keys are "context\\x04id", or pairs of that and the number of a plural form."""
    with (BUILD / f"engine/record/languages/{language}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def words(text):
    return set(re.findall(r"[^\W\d]+", text.lower()))


def translated_words(record):
    values = [*record["scene"].values(), *records.names_by_id(record).values()]
    values += [value for one in record["objects"] for value in one["description"].values()]
    values += [event["action"] for event in record["events"]]
    return words(" ".join([*values, record["reasoning"].split(" | ", 1)[1]]))


def test_default_record(english):
    assert records.faults(english) == []
    assert english["objects"][0]["name"] == "person"
    assert words(records.caption(english)) & {"woman", "astronaut", "person"}
    assert re.match(r"lang: en \| A .*\. \| a person", english["reasoning"])


def test_scene_and_regions(context, samples):
    """A cockatoo in a room, before a white wall."""
    _, frame = cv2.VideoCapture(str(samples.bird_video)).read()
    record = context.describe(frame[..., ::-1].copy(), sections=["scene", "regions"])
    assert record["regions"] == [{"id": 1, "name": "wall", "position": "background"}]
    assert record["scene"] == {"setting": "indoors", "background": "wall", "location": "indoors"}


def test_an_animal_does_something(context, cat):
    record = context.describe(cat, sections=["objects", "events"])
    assert record["objects"][0]["name"] == "cat"
    assert record["events"] in ([{"actor": 1, "action": pose}] for pose in ("sitting", "lying"))


def test_threads_do_not_matter(english, astronaut):
    assert Context(threads=1).describe(astronaut) == english


@pytest.mark.parametrize("section", ["scene", "regions", "relations", "events", "reasoning"])
def test_a_section_alone(context, astronaut, english, section):
    alone = context.describe(astronaut, sections=[section])
    if section == "regions":  # their ids follow the objects'
        assert [one["name"] for one in alone[section]] == [one["name"] for one in english[section]]
    else:
        assert alone == {section: english[section]}


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_language(context, astronaut, english, told, language):
    record = context.describe(astronaut, language=language)
    assert record == told[language]  # the benchmarks' short cut
    assert records.faults(record) == []
    assert record["reasoning"].startswith(f"lang: {language} | ")
    assert record["scene"].keys() == english["scene"].keys()
    assert record["relations"] == english["relations"]
    assert record["text"] == english["text"]
    assert translated_words(record) <= words(" ".join(catalog(language).values()))


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_catalog_is_complete(language):
    def entries(table):
        keys = {key[0] if isinstance(key, tuple) else key for key in table}
        return {key for key in keys if not key.startswith("gender")}

    assert entries(catalog(language)) == entries(catalog("en"))


def test_every_word_that_the_sections_can_say_is_in_the_catalogs():
    """A word that is missing would appear in English."""
    patterns = {
        "things.c": r'^    \{"([^"]+)"',
        "sections/scene.c": r'\{"[^"]+", "([^"]+)"\}',
        "sections/regions.c": r'= \{"([^"]+)"',
        "sections/details.c": r'(?:SAME\(|\{"[a-z]+", )"([a-z]+)"',
        "sections/events.c": r'^    \{"\w+", [^,]+, "([^"]+)"',
    }
    known = {key.split("\x04")[-1] for key in catalog("en") if isinstance(key, str)}
    for file, pattern in patterns.items():
        said = set(re.findall(pattern, (ROOT / "engine/record" / file).read_text(), re.MULTILINE))
        assert len(said) > 5
        assert said <= known, file


@pytest.mark.parametrize("language", ["en", "pl"])
@pytest.mark.parametrize("kind", ["black", "white", "noise"])
def test_nothing_is_seen_in_an_empty_picture(context, kind, language):
    low, high = {"black": (0, 1), "white": (255, 256), "noise": (0, 256)}[kind]
    pixels = np.random.default_rng(7).integers(low, high, (480, 640, 3), np.uint8)
    record = context.describe(pixels, language=language, keywords=["smoke"])
    assert records.faults(record) == []
    assert [section for section in records.SECTIONS if record[section]] == ["reasoning"]
    assert records.caption(record).lower() == catalog(language)["nothing can be made out"] + "."


@pytest.mark.parametrize("budget", [0, 3])
def test_max_tokens_closes_the_phrase(context, astronaut, english, budget):
    record = context.describe(astronaut, max_tokens=budget)
    assert record | {"reasoning": ""} == english | {"reasoning": ""}
    caption = records.caption(record)
    assert caption != records.caption(english)
    assert re.fullmatch(r"[A-Z].* \w{3,}\.", caption)


def test_a_known_keyword_favours_its_name(context, cat):
    def score(**options):
        return context.objects(cat, masks=False, size=160, **options)[0]["score"]

    plain, favoured = score(), score(keywords=["Kitten"])
    assert score(keywords=["kitten"], keyword_bias=0) == plain < favoured
    assert score(keywords=["katze"], language="de") == favoured


def test_other_keywords_are_looked_for(context, astronaut):
    keywords = ["astronaut", "flag", "forklift", "smoke", "bus"]
    record = context.describe(astronaut, keywords=keywords)
    assert records.faults(record) == []
    assert record["objects"][0]["name"] == "astronaut"
    assert "flag" in [region["name"] for region in record["regions"]]
    assert not set(records.names_by_id(record).values()) & {"forklift", "smoke", "bus"}

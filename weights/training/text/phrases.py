"""What synthetic lines say: words of seven languages, numbers, addresses and plates."""

import json
import random
import string
from pathlib import Path

from .alphabet import ACCENTED, ALPHABET, known

DICTIONARIES = {
    "en": "american-english",
    "de": "ngerman",
    "fr": "french",
    "es": "spanish",
    "it": "italian",
    "nl": "dutch",
    "pl": "polish",
}
_LIST_LENGTH = 40_000

# In a pattern, 9 is any digit, 1 a digit other than 0, 5 one below 6, and A a capital.
_PATTERN_SETS = {"9": string.digits, "1": "123456789", "5": "012345", "A": string.ascii_uppercase}
_NUMBERS = (
    "1|19|19|199|1999|99999|2099|$1.99|$19|£19.99|19,99 €|€1,99|19%|-19%|1:59|19:59|1.59|19°C|"
    "59/59/2099|59.59.99|999-9999|(999) 999-9999|0999 999999|+19 99 999|#19|1/1|19-19|1,000|"
    "A1|A19|19A|1.9|19 km|19 kg|1 m|19th|1am|1pm|No. 19|100|10|1000|099999|0.99|$0.99|09"
)
_PLATES = (
    "AAA 999|AAA-9999|1AAA999|AA99 AAA|AA-999-AA|A AA 9999|AA 999AA|999 AAA|AA 99999|9999 AAA|"
    "99-AAA-9|AAA9999|1A9 9999|AA999AA|A99 AAA|A9A 9A9|AAA 99A|AA-999AA"
)
_WRAPS = ("()", '""', "''", "[]", "«»", "¿?", "¡!", "<>", "**")


def _word_lists() -> dict[str, list[list[str]]]:
    """For each language, its commonest words in order, and a sample of its dictionary."""
    import wordfreq  # slow to load, and needed only to fill the cache

    lists = {}
    for language, name in DICTIONARIES.items():
        common = wordfreq.top_n_list(language, _LIST_LENGTH)
        rare = (Path("/usr/share/dict") / name).read_text().split()
        rare = random.Random(0).sample(rare, _LIST_LENGTH)
        lists[language] = [
            [word for word in words if known(word) and word[0].isalpha() and len(word) < 15]
            for words in (common, rare)
        ]
    return lists


def _fill(rng: random.Random, patterns: str) -> str:
    pattern = rng.choice(patterns.split("|"))
    return "".join(rng.choice(_PATTERN_SETS.get(symbol, symbol)) for symbol in pattern)


def upper(text: str) -> str:
    return text.replace("ß", "ss").upper()


class Phrases:
    def __init__(self, lists: dict[str, list[list[str]]]) -> None:
        self.lists = lists
        words = [word for common, rare in lists.values() for word in common + rare]
        by_accent = ([word for word in words if letter in word] for letter in ACCENTED + "ß")
        self._by_accent = [words for words in by_accent if words]

    @classmethod
    def installed(cls, cache: Path) -> "Phrases":
        index = cache / "words.json"
        if not index.exists():
            cache.mkdir(parents=True, exist_ok=True)
            index.write_text(json.dumps(_word_lists()))
        return cls(json.loads(index.read_text()))

    def word(self, rng: random.Random, language: str) -> str:
        common, rare = self.lists[language]
        if rng.random() < 0.12:
            return rng.choice(rare)
        return common[int(len(common) * rng.random() ** 3.2)]

    def _words(self, rng: random.Random, count: int) -> str:
        language = "en" if rng.random() < 0.68 else rng.choice(list(self.lists))
        words = [self.word(rng, language) for _ in range(count)]
        if rng.random() < 0.22:
            # Each accent is as likely as any other, however rare it is in its language.
            words[rng.randrange(count)] = rng.choice(rng.choice(self._by_accent))
        case = rng.choices((upper, str.capitalize, str), (0.47, 0.28, 0.25))[0]
        words = [case(word) for word in words]
        if case is str and count > 1 and rng.random() < 0.5:
            words[0] = words[0].capitalize()
        at, chance = rng.randrange(count), rng.random()
        if chance < 0.1:
            words[at] += rng.choice((*"..,,,::;!!?-", "'s", "..."))
        elif chance < 0.12:
            words[at] = words[at].join(rng.choice(_WRAPS))
        elif chance < 0.22 and count > 1:
            words[at] = _fill(rng, _NUMBERS)
        elif chance < 0.28 and count > 1:
            return rng.choice(("-", "-", "/", " & ", " & ", " - ", "_", " + ", " = ")).join(words)
        return " ".join(words)

    def _address(self, rng: random.Random) -> str:
        start = rng.choice(("www.", "www.", "", "", "http://", self.word(rng, "en")[:5] + "@"))
        end = rng.choice((".com", ".com", ".com", ".org", ".net", ".co.uk", ".de", ".fr", ".pl"))
        address = start + self.word(rng, "en") + end
        return upper(address) if rng.random() < 0.2 else address

    def line(self, rng: random.Random, words: int = 0) -> str:
        """A line of any kind. One of running text has `words` words, or by default a few."""
        kind = rng.random()
        if kind < 0.08:
            return _fill(rng, _NUMBERS)
        if kind < 0.3:
            return _fill(rng, _PLATES)
        if kind < 0.315:
            return self._address(rng)
        if kind < 0.34:
            letters = rng.choice((string.ascii_uppercase, string.ascii_letters, ALPHABET[1:]))
            return rng.choice(string.ascii_letters) + "".join(
                rng.choices(letters, k=rng.randint(0, 5))
            )
        return self._words(rng, words or rng.choices((1, 2, 3, 4), (0.48, 0.28, 0.16, 0.08))[0])

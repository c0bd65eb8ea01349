"""Counts which letter follows which three, for engine/models/text/prior.c."""

import argparse
import string
import unicodedata
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from .alphabet import ALPHABET
from .phrases import Phrases

_ORDER = 4
_BREAK, _DIGIT = 0, 27  # the letters lie between
_COST_UNIT = 1 / 8  # in nats
_PLAIN = str.maketrans("łßæœ", "lsee")


def symbol(character: str) -> int:
    """Case and accents are left to the reader."""
    base = unicodedata.normalize("NFD", character.lower().translate(_PLAIN))[0]
    return _DIGIT if base.isdigit() else string.ascii_lowercase.find(base) + 1


def counts(phrases: Phrases) -> np.ndarray:
    """Common words count for more, though by less than their frequency, and so does English."""
    symbols = {character: symbol(character) for character in ALPHABET}
    table = np.zeros((_DIGIT,) * _ORDER)
    for language, (common, _) in phrases.lists.items():
        for rank, word in enumerate(common):
            if word.isalpha():
                weight = (5 if language == "en" else 1) * 60 / (rank + 50) ** 0.6
                spelled = [_BREAK] * (_ORDER - 1) + [symbols[c] for c in word] + [_BREAK]
                for start in range(len(word) + 1):
                    table[tuple(spelled[start : start + _ORDER])] += weight
    return table


def probabilities(table: np.ndarray) -> np.ndarray:
    """Each context is smoothed towards the one that is a letter shorter."""
    shorter = probabilities(table.sum(0)) if table.ndim > 1 else np.full(_DIGIT, 1 / _DIGIT)
    return (table + 8 * shorter) / (table.sum(-1, keepdims=True) + 8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="for caches")
    parser.add_argument("--into", type=Path, default=Path(__file__).parents[2] / "text")
    options = parser.parse_args()
    costs = -np.log(probabilities(counts(Phrases.installed(options.work)))) / _COST_UNIT
    arrays = {
        "costs": np.minimum(costs.round(), 10 / _COST_UNIT).astype(np.uint8),
        "symbols": np.array([_BREAK, *map(symbol, ALPHABET)], np.uint8),
        "capitals": np.array([False, *map(str.isupper, ALPHABET)], np.uint8),
    }
    save_file(arrays, options.into / "letters.safetensors")


if __name__ == "__main__":
    main()

"""The characters that the reader knows. Class 0 is the CTC blank."""

import string
import unicodedata

ACCENTED = "àáâäæçèéêëìíîïñòóôöœùúûüÿąćęłńśźż"
ALPHABET = (
    " "
    + string.digits
    + string.ascii_letters
    + ACCENTED
    + ACCENTED.upper()
    + "ß!\"#$%&'()*+,-./:;<=>?@[]_¡¿«»€£°"
)
CLASSES = len(ALPHABET) + 1
_CLASS_OF = {character: index + 1 for index, character in enumerate(ALPHABET)}


def known(text: str) -> bool:
    return all(character in _CLASS_OF for character in text)


def encode(text: str) -> list[int]:
    return [_CLASS_OF[character] for character in text]


def decode(path: list[int]) -> str:
    """The text of a CTC path: repeats merged, blanks dropped, spaces tidied."""
    kept = [now for before, now in zip([0, *path], path, strict=False) if now and now != before]
    return " ".join("".join(ALPHABET[index - 1] for index in kept).split())


def traits(character: str) -> list[str]:
    """What a character shares with others: its base letter, its case and its accent."""
    plain = character.replace("ł", "l").replace("Ł", "L")
    base, *marks = list(unicodedata.normalize("NFD", plain))
    if not base.isalpha():
        return []
    return [f"shape {base}", f"letter {base.lower()}", f"upper {base.isupper()}", *marks]


def folded(text: str) -> str:
    """Letters and digits in lower case, which is how readings are compared."""
    return "".join(character for character in text.lower() if character.isalnum())

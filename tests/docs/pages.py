"""The code blocks of README.md and docs/."""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[2]

# Sections whose commands build or install. test_routes.py runs them; test_examples.py the rest.
BUILD_NEEDS = ("docs/install.md", "What the build needs")
DEBIAN_PACKAGE = ("docs/install.md", "As a Debian package")
FOLDER = ("docs/install.md", "Into a folder")
GIT_URL = ("docs/python.md", "Installing")
WHEEL = ("docs/python.md", "From a wheel")
RAY = ("docs/clusters.md", "An archive, with Ray Data")
ROUTES = [BUILD_NEEDS, DEBIAN_PACKAGE, FOLDER, GIT_URL, WHEEL, RAY]

HEADING_OR_BLOCK = re.compile(
    r"^#+ (?P<heading>[^\n]*)|^ *```(?P<language>\w*)\n(?P<text>.*?)^ *```$", re.M | re.S
)


@dataclass(frozen=True)
class Block:
    page: str
    heading: str
    line: int
    language: str
    text: str


def blocks() -> list[Block]:
    found = []
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        page, text, heading = str(path.relative_to(ROOT)), path.read_text(), ""
        for match in HEADING_OR_BLOCK.finditer(text):
            if match["heading"]:
                heading = match["heading"]
            else:
                line = text.count("\n", 0, match.start()) + 1
                found.append(Block(page, heading, line, match["language"], dedent(match["text"])))
    return found


def code_of(section: tuple[str, str], language: str = "sh") -> list[str]:
    texts = [
        block.text
        for block in blocks()
        if (block.page, block.heading, block.language) == (*section, language)
    ]
    assert texts, f"no {language} block under {section}"
    return texts

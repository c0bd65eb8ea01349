"""Peers' accuracy takes long to measure and does not change with our code, so it is kept."""

import json
from collections.abc import Callable
from importlib.metadata import version

from tests.library import BUILD


def kept(name: str, package: str, measure: Callable[[], dict[str, float]]) -> dict[str, float]:
    """Measures again for a new version of `package`, or once build/peers is deleted."""
    path = BUILD / "peers" / f"{name}-{package}-{version(package)}.json"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(measure()))
    return json.loads(path.read_text())

"""Scene understanding on a CPU: `Oasis().describe("photo.jpg")`."""

from ._fetch import fetch
from ._model import Oasis
from .errors import FormError, ImageError, ModelError, OasisError, OptionsError
from .results import FormResult, Record

__all__ = [
    "FormError",
    "FormResult",
    "ImageError",
    "ModelError",
    "Oasis",
    "OasisError",
    "OptionsError",
    "Record",
    "fetch",
]

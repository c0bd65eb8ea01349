from typing import NewType

Context = NewType("Context", object)

def new_context(model_dir: bytes, threads: int, /) -> tuple[Context, bytes]:
    """Also gives the model folder in full. An empty one stands for the default."""

def analyse(
    context: Context,
    pixels: bytes | memoryview,
    width: int,
    height: int,
    options: str,
    form: str | None,
    /,
) -> str:
    """The form's answers, or else the record. The pixels are grey, RGB or RGBX, with no gaps."""

def model_sources() -> list[tuple[str, str, str, dict[str, str]]]:
    """Each model's name, repository and revision, and the SHA-256 of each of its files."""

def is_packed(context: Context, model: int, /) -> bool: ...
def pack(context: Context, model: int, folder: bytes, /) -> None: ...

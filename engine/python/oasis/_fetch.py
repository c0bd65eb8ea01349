import hashlib
import os
from pathlib import Path

from . import _engine
from .errors import ModelError


def fetch(*models: str, path: str | os.PathLike[str] | None = None) -> Path:
    """Downloads and packs the models, or those named, unless they are ready. Gives their folder."""
    sources = _engine.model_sources()
    names = [name for name, *_ in sources]
    if unknown := [name for name in models if name not in names]:
        raise ModelError(f"unknown model: {unknown[0]}; the models are {', '.join(names)}")

    context, folder = _engine.new_context(os.fsencode(path or ""), 0)
    for index, (name, repository, revision, hashes) in enumerate(sources):
        if name in (models or names) and not _engine.is_packed(context, index):
            _engine.pack(context, index, os.fsencode(_download(repository, revision, hashes)))
    return Path(os.fsdecode(folder))


def _download(repository: str, revision: str, hashes: dict[str, str]) -> Path:
    from huggingface_hub import hf_hub_download  # slow to import, and seldom needed

    for name, expected in hashes.items():
        try:
            path = Path(hf_hub_download(repository, name, revision=revision))
        except Exception as error:  # the client's own kinds, its HTTP library's, and OSError
            raise ModelError(f"cannot download {name} of {repository}: {error}") from error
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                raise ModelError(
                    f"invalid model: {path.resolve()} is not the published file; delete it"
                )
    return path.parent

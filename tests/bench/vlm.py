"""The vision-language model and the whole record, beside llama.cpp, OpenVINO and ONNX Runtime."""

import itertools
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from tests import library
from weights.training.vlm.probe import CAPTION, Probe

from . import llama_peer, runtimes, vlm_peers
from .timing import Contender, cold_start, milliseconds, seconds_for, working_pixels

ROUNDS, TOKENS, RECORDS_IN_ROUND = 7, 24, 4

Round = Callable[[], list[float]]
Model = tuple[Callable[[np.ndarray], object], Callable[[int], str]]  # looks, and writes tokens


def _oasis() -> Model:
    probe = Probe()
    return probe.look, partial(probe.write, CAPTION, exactly=True)


def _llama(tower: str, decoder: str) -> Model:
    llama = llama_peer.Llama(tower, decoder)
    return llama.look, partial(llama.write, CAPTION)


def _only_tower(make: Callable[[], runtimes.Runner]) -> Model:
    return make(), str


def _tower(make: Callable[[], Model], photo: Path) -> Round:
    (look, _), pixels = make(), working_pixels(photo, vlm_peers.TILE)
    return lambda: [seconds_for(look, pixels)]


def _caption(make: Callable[[], Model], photo: Path) -> Round:
    (look, write), pixels = make(), working_pixels(photo, vlm_peers.TILE)
    return lambda: [seconds_for(look, pixels) + seconds_for(write, TOKENS)]


def _token(make: Callable[[], Model], photo: Path) -> Round:
    """The prompt's time cancels out."""
    look, write = make()
    look(working_pixels(photo, vlm_peers.TILE))

    def once() -> float:
        return (seconds_for(write, 1 + TOKENS) - seconds_for(write, 1)) / TOKENS

    return lambda: [once() for _ in range(3)]


def _record(photo: Path) -> Round:
    """The time depends on what is in the photo, so each is a new one."""
    describe = partial(library.Context().describe_as_text, options="{}")
    paths = itertools.cycle(sorted(photo.parent.glob("*.jpg")))
    pictures = (np.array(Image.open(path).convert("RGB")) for path in paths)
    return lambda: [seconds_for(describe, next(pictures)) for _ in range(RECORDS_IN_ROUND)]


TOWER_PEERS: dict[str, Callable[[], runtimes.Runner]] = {
    "openvino_int8": partial(runtimes.in_openvino, vlm_peers.INT8),
    "openvino_float": partial(runtimes.in_openvino, vlm_peers.ONNX),
    "onnxruntime_f32": partial(runtimes.in_onnx_runtime, vlm_peers.ONNX),
}

SETUPS: dict[str, Callable[[Path], Round]] = {
    "record oasis": _record,
    "caption oasis": partial(_caption, _oasis),
    "caption llama_f16_q4_0": partial(_caption, partial(_llama, "f16", "q4_0")),
    "caption llama_q8_0_q4_0": partial(_caption, partial(_llama, "q8_0", "q4_0")),
    "tower oasis": partial(_tower, _oasis),
    "tower llama_f16": partial(_tower, partial(_llama, "f16", "q4_0")),
    "tower llama_q8_0": partial(_tower, partial(_llama, "q8_0", "q4_0")),
    **{
        f"tower {name}": partial(_tower, partial(_only_tower, make))
        for name, make in TOWER_PEERS.items()
    },
    "token oasis": partial(_token, _oasis),
    "token llama_q4_0": partial(_token, partial(_llama, "q8_0", "q4_0")),
    "token llama_q8_0": partial(_token, partial(_llama, "q8_0", "q8_0")),
}


def speed(data: Path) -> dict:
    llama_peer.prepare()
    vlm_peers.prepare(data / "coco/train")
    photo = min((data / "coco/test").glob("*.jpg"))
    contenders = {name: Contender(setup, warm_up=0) for name, setup in SETUPS.items()}
    times = milliseconds(photo, contenders, ROUNDS)

    def lead(peers: str, ours: str) -> float:
        theirs = (t for name, t in times.items() if name.startswith(peers) and "oasis" not in name)
        return round(min(theirs) / times[f"{ours} oasis"], 2)

    weights = [*Path(os.environ["OASIS_MODEL_DIR"]).glob("*.oasis")]
    weights += library.ROOT.glob("weights/*/*.safetensors")
    return {
        "llama_cpp_python": llama_peer.VERSION,
        "milliseconds": times,
        "ratios": {
            "fastest peer's caption / ours": lead("caption", "caption"),
            "fastest peer's tower / ours": lead("tower", "tower"),
            "llama.cpp Q4_0's token / ours": lead("token llama_q4_0", "token"),
            "fastest peer's caption / our record": lead("caption", "record"),
        },
        "cold_start": cold_start(photo),
        "all_weights_mb": round(sum(file.stat().st_size for file in weights) / 1e6, 1),
    }


def accuracy(data: Path) -> dict:
    # Imported late: the timed processes import this module too, and must not load PyTorch.
    from . import record_accuracy, vlm_accuracy

    return {
        "same_top_token": vlm_accuracy.on_photos(data / "coco/test"),
        **record_accuracy.measure(data / "coco/test"),
    }

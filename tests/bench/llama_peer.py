"""The published vision-language model in llama.cpp, built for this CPU.

The source and the ctypes bindings both come from the llama-cpp-python source package.
"""

import ctypes as c
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

import numpy as np

from tests.published import published_folder
from weights.training.vlm.probe import Question

from .runtimes import FOLDER

VERSION = "0.3.38"
PACKAGE = FOLDER / f"llama_cpp_python-{VERSION}"
SOURCE, BUILD = PACKAGE / "vendor/llama.cpp", FOLDER / "llama"
THREADS = len(os.sched_getaffinity(0))
BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
AFTER_PICTURE = "<fake_token_around_image>{}<end_of_utterance>\nAssistant:{}"


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def _bindings() -> tuple[Any, Any]:
    os.environ["LLAMA_CPP_LIB_PATH"] = os.environ["MTMD_CPP_LIB"] = str(BUILD / "bin")
    sys.path.insert(0, str(PACKAGE))
    from llama_cpp import llama_cpp, mtmd_cpp

    return llama_cpp, mtmd_cpp


def _build() -> None:
    name = "llama-cpp-python"
    download = ["pip", "download", "--no-deps", "--no-binary", name, f"{name}=={VERSION}"]
    _run(sys.executable, "-m", *download, "-d", FOLDER)
    with tarfile.open(f"{PACKAGE}.tar.gz") as archive:
        archive.extractall(FOLDER)
    off = ("BUILD_TESTS", "BUILD_EXAMPLES", "BUILD_SERVER", "OPENSSL")
    settings = ["-DCMAKE_BUILD_TYPE=Release", "-DGGML_NATIVE=ON", "-DBUILD_SHARED_LIBS=ON"]
    settings.append("-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON")  # so that the folder can be moved
    _run(
        "cmake", "-GNinja", "-S", SOURCE, "-B", BUILD, *settings, *(f"-DLLAMA_{x}=OFF" for x in off)
    )
    _run("cmake", "--build", BUILD, "--target", "llama", "mtmd")


def _convert() -> None:
    one_tile = shutil.copytree(published_folder("vlm"), FOLDER / "one-tile", dirs_exist_ok=True)
    settings = one_tile / "preprocessor_config.json"
    settings.write_text(
        json.dumps(json.loads(settings.read_text()) | {"size": {"longest_edge": 512}})
    )
    convert = (sys.executable, SOURCE / "convert_hf_to_gguf.py", one_tile)
    for kind in ("f16", "q8_0"):
        _run(*convert, "--mmproj", "--outtype", kind, "--outfile", FOLDER / f"mmproj-{kind}.gguf")
    _run(*convert, "--outtype", "f16", "--outfile", FOLDER / "decoder-f16.gguf")
    shutil.rmtree(one_tile)

    llama, _ = _bindings()
    for kind in ("q8_0", "q4_0"):
        settings = llama.llama_model_quantize_default_params()
        settings.ftype = getattr(llama, f"LLAMA_FTYPE_MOSTLY_{kind.upper()}")
        paths = (bytes(FOLDER / f"decoder-{name}.gguf") for name in ("f16", kind))
        _check(llama.llama_model_quantize(*paths, c.byref(settings)))


def prepare() -> None:
    FOLDER.mkdir(exist_ok=True)
    if not (BUILD / "bin/libmtmd.so").exists():
        _build()
    if not (FOLDER / "decoder-q4_0.gguf").exists():
        _convert()


def _check(status: int) -> None:
    if status:
        raise RuntimeError(f"llama.cpp failed with {status}")


class Llama:
    def __init__(self, tower: str, decoder: str) -> None:
        llama, mtmd = self._llama, self._mtmd = _bindings()
        self._silence = llama.llama_log_callback(lambda *_: None)
        llama.llama_log_set(self._silence, None)
        mtmd.mtmd_helper_log_set(self._silence, None)
        llama.llama_backend_init()
        model = llama.llama_model_load_from_file(
            bytes(FOLDER / f"decoder-{decoder}.gguf"), llama.llama_model_default_params()
        )
        self._vocabulary = llama.llama_model_get_vocab(model)
        settings = llama.llama_context_default_params()
        settings.n_ctx, settings.n_threads, settings.n_threads_batch = 512, THREADS, THREADS
        self._context = llama.llama_init_from_model(model, settings)
        settings = mtmd.mtmd_context_params_default()
        settings.use_gpu, settings.n_threads = False, THREADS
        self._tower = mtmd.mtmd_init_from_file(
            bytes(FOLDER / f"mmproj-{tower}.gguf"), model, settings
        )
        self._chunks = mtmd.mtmd_input_chunks_init()

    def look(self, pixels: np.ndarray) -> None:
        """mtmd cuts a picture into an overview and slices. Only the overview is encoded."""
        mtmd, marker = self._mtmd, self._mtmd.mtmd_default_marker()
        height, width = pixels.shape[:2]
        bitmap = mtmd.mtmd_bitmap_init(width, height, pixels.ctypes.data_as(c.POINTER(c.c_uint8)))
        text = mtmd.mtmd_input_text(marker, len(marker), False, True)
        bitmaps = (mtmd.mtmd_bitmap_p_ctypes * 1)(bitmap)
        _check(mtmd.mtmd_tokenize(self._tower, self._chunks, c.byref(text), bitmaps, 1))
        mtmd.mtmd_bitmap_free(bitmap)
        count = mtmd.mtmd_input_chunks_size(self._chunks)
        chunks = (mtmd.mtmd_input_chunks_get(self._chunks, i) for i in reversed(range(count)))
        self._picture = next(
            chunk
            for chunk in chunks
            if mtmd.mtmd_input_chunk_get_type(chunk) == mtmd.MTMD_INPUT_CHUNK_TYPE_IMAGE
        )
        _check(mtmd.mtmd_encode_chunk(self._tower, self._picture))

    def _feed(self, tokens: Any, count: int) -> None:
        _check(
            self._llama.llama_decode(self._context, self._llama.llama_batch_get_one(tokens, count))
        )

    def _feed_text(self, text: str) -> int:
        tokens, data = (c.c_int32 * 128)(), text.encode()
        count = self._llama.llama_tokenize(
            self._vocabulary, data, len(data), tokens, 128, False, True
        )
        self._feed(tokens, count)
        return count

    def _feed_picture(self) -> None:
        llama, mtmd = self._llama, self._mtmd
        llama.llama_memory_clear(llama.llama_get_memory(self._context), False)
        fed = self._feed_text(BEFORE_PICTURE)
        embeddings = mtmd.mtmd_get_output_embd(self._tower)
        rest = (fed, 0, 512, c.byref(c.c_int32()), mtmd.mtmd_helper_post_decode_callback(), None)
        _check(
            mtmd.mtmd_helper_decode_image_chunk(
                self._tower, self._context, self._picture, embeddings, *rest
            )
        )

    def interview(self, pixels: np.ndarray, questions: list[str]) -> None:
        """The picture stays cached between questions, and each gets only its first token."""
        self.look(pixels)
        self._feed_picture()
        memory = self._llama.llama_get_memory(self._context)
        cached = self._llama.llama_memory_seq_pos_max(memory, 0) + 1
        for question in questions:
            self._llama.llama_memory_seq_rm(memory, 0, cached, -1)
            self._feed_text(AFTER_PICTURE.format(question, ""))
            self._llama.llama_get_logits_ith(self._context, -1)

    def write(self, question: Question, tokens: int) -> str:
        """Exactly `tokens`, greedily."""
        llama = self._llama
        self._feed_picture()
        self._feed_text(AFTER_PICTURE.format(question.question, question.opening))

        size, written = llama.llama_vocab_n_tokens(self._vocabulary), (c.c_int32 * tokens)()
        for i in range(tokens):
            if i:
                self._feed((c.c_int32 * 1)(written[i - 1]), 1)
            logits = llama.llama_get_logits_ith(self._context, -1)
            written[i] = int(np.ctypeslib.as_array(logits, (size,)).argmax())
        text = c.create_string_buffer(4096)
        llama.llama_detokenize(self._vocabulary, written, tokens, text, len(text), False, False)
        return question.opening + text.value.decode(errors="replace")

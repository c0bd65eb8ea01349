# shellcheck shell=bash
# Set-up shared by tests/run and tests/bench/run. Source it from the project's root.

# shellcheck source=pipelines/setup.sh
source pipelines/setup.sh

# The hub's client overflows poll() with a timeout of more than 24 days.
if ((${HF_HUB_ETAG_TIMEOUT:-0} > 2000000)); then
    export HF_HUB_ETAG_TIMEOUT=2000000
fi

# install_python GROUP: a dependency group of pyproject.toml, into .venv.
install_python() {
    if [[ ! -x .venv/bin/uv ]]; then
        install_packages python3-venv
        python3 -m venv .venv
        .venv/bin/pip install --quiet uv
    fi
    .venv/bin/uv pip install --quiet --python .venv --group "$1"
}

# build_with_python BUILD_DIR [MESON_SETUP_ARGS...]: an example may have set the folder up already.
build_with_python() {
    install_packages python3-dev
    if [[ -f $1/build.ninja && ! -d $1/engine/python ]]; then
        meson setup --reconfigure "$1" -Dpython=true >&2
    fi
    build_oasis "$@" -Dpython=true
}

# build_sanitized_by_clang BUILD_DIR SANITIZERS FLAGS TARGET...: all but the kernels are checked.
build_sanitized_by_clang() {
    local ignored=$PWD/tests/kernels.ignore
    [[ -f $1/build.ninja ]] ||
        CC=clang-22 meson setup "$1" -Db_sanitize="$2" -Db_lundef=false -Doptimization=1 \
            -Ddebug=false -Dc_args="-g1 $3 -fsanitize-ignorelist=$ignored \
                ${3:+-fsanitize-coverage-ignorelist=$ignored}" >&2
    ninja -C "$1" "${@:4}" >&2
}

# The fonts and word lists of the text generator, which also sets the test of accents.
install_text_packages() {
    local packages
    mapfile -t packages <weights/training/text/packages.txt
    install_packages "${packages[@]}"
}

# Packs anew with the code as it is now, and leaves the user's own models alone.
pack_fresh_models() {
    local model published
    export OASIS_MODEL_DIR=$PWD/build/models
    rm -rf "$OASIS_MODEL_DIR"
    for model in detector vlm; do
        published=$(.venv/bin/python -m tests.published "$model")
        build/gst-oasis/cli/oasis fetch "$model" --from "$published"
    done
}

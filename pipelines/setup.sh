# shellcheck shell=bash
# Set-up shared by the examples and tests/run, for Debian 12. Source it under `set -e`.
# Everything here writes to stderr only and leaves stdin alone, since those belong to the caller.

OASIS_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=pipelines/samples.conf
source "$OASIS_ROOT/pipelines/samples.conf"

# install_packages PKG...: installs those that are missing.
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get -qq update >&2 </dev/null
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# What it takes to build Oasis, fetch its models, and read and write common photos and video.
install_product_packages() {
    install_packages meson ninja-build gettext pkg-config gcc libc6-dev ca-certificates \
        libglib2.0-dev libglib2.0-bin libjson-glib-dev zlib1g-dev libcurl4-openssl-dev \
        libgdk-pixbuf-2.0-dev webp-pixbuf-loader heif-gdk-pixbuf libgexiv2-dev \
        libmosquitto-dev libpango1.0-dev fonts-dejavu-core \
        libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools \
        gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-libav \
        gstreamer1.0-plugins-ugly
    if [[ -z ${CC-} && $(cc -dumpversion | cut -d. -f1) -lt 16 ]]; then
        install_packages clang-22 libomp-22-dev # Debian 12 has no newer GCC
        export CC=clang-22
    fi
}

# Makes the SAMPLE_* paths of samples.conf exist.
install_samples() {
    install_packages "$SAMPLE_PACKAGE"
}

# build_oasis [BUILD_DIR [MESON_SETUP_ARGS...]]: a relative BUILD_DIR is under the project's root.
# The arguments count only when the folder is first set up.
build_oasis() (
    local build=${1:-build}
    cd "$OASIS_ROOT" || return
    exec 9<. && flock 9 # two cameras' scripts may start at once, and ninja does not lock
    if [[ ! -f $build/build.ninja ]]; then
        echo "Building Oasis in $build" >&2
        meson setup "$build" "${@:2}" >&2 </dev/null || return
    fi
    ninja -C "$build" >&2 </dev/null
)

# fetch_models [BUILD_DIR]: does nothing when the models are already packed.
fetch_models() {
    local build=${1:-build}
    [[ $build == /* ]] || build=$OASIS_ROOT/$build
    "$build/gst-oasis/cli/oasis" fetch >&2 </dev/null
}

# shellcheck shell=bash
# Builds the engine for 64-bit Arm. Source it from the project's root, after pipelines/setup.sh.

# unpack_arm_libraries FOLDER: Debian's packages for arm64. The host's own lists are left alone.
unpack_arm_libraries() (
    local sysroot=$1 package link
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o APT::Sandbox::User="$(id -un)" -o Dir::State::Status=/dev/null
        -o Dir::State::Lists="$sysroot/apt" -o Dir::Cache="$sysroot/apt")
    echo "Unpacking libraries for Arm in $sysroot" >&2
    rm -rf "$sysroot"
    mkdir -p "$sysroot/apt/partial"
    cd "$sysroot/apt" || return
    "${apt[@]}" update
    "${apt[@]}" download libc6 libc6-dev linux-libc-dev libgcc-s1 libgcc-12-dev \
        libomp5-19 libomp-22-dev libglib2.0-0 libglib2.0-dev libjson-glib-1.0-0 libjson-glib-dev \
        zlib1g zlib1g-dev libpcre2-8-0 libpcre2-dev libffi8 libffi-dev libmount1 libmount-dev \
        libblkid1 libblkid-dev libselinux1 libselinux1-dev libsepol-dev
    for package in ./*.deb; do
        dpkg --extract "$package" "$sysroot"
    done
    cd "$sysroot" && rm -r apt
    find . -lname '/*' | while read -r link; do # they would point into the host
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
    printf "[constants]\nsysroot = '%s'\n" "$sysroot" >sysroot.ini
)

# Builds only the kernels' test. They are fully optimised in any build.
build_arm_kernels() {
    local sysroot=$PWD/build-arm-sysroot
    install_packages clang-22 lld-22 qemu-user
    [[ -f $sysroot/sysroot.ini ]] || unpack_arm_libraries "$sysroot"
    [[ -f build-arm/build.ninja ]] ||
        meson setup build-arm --cross-file "$sysroot/sysroot.ini" \
            --cross-file tests/cross/aarch64.ini --werror -Dgstreamer=false -Doptimization=1 \
            -Ddebug=false >&2
    ninja -C build-arm tests/cross/test-kernels-alone >&2
}

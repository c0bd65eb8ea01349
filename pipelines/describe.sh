#!/usr/bin/env bash
# Prints one JSON line a frame with the objects in it. On first use it installs what is missing,
# builds Oasis and fetches the models.
#
#   pipelines/describe.sh [PHOTO | VIDEO | URI | /dev/videoN] [PROPERTY=VALUE...]
#
# Without an input it runs on a sample clip. The properties are those of oasisdescribe, and for a
# camera those of oasiscamerasrc.
set -euo pipefail
# shellcheck source=pipelines/setup.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/setup.sh"

die() {
    echo "describe.sh: $1" | without_secrets >&2
    exit 1
}

# quote TEXT: as one value in gst-launch's syntax, which has no way to end one in a backslash.
quote() {
    local text=${1//\\/\\\\}
    printf '"%s"' "${text//\"/\\\"}"
}

is_photo() {
    [[ $(gio info -a standard::content-type "$(realpath -s -- "$1")") == *'content-type: image/'* ]]
}

# GStreamer's errors may quote a URI, and cameras take passwords in its user part, path and query.
without_secrets() {
    trap '' INT
    sed -uE 's,://[^ ]*[/?=][^ ]*@[^ ]*,://,g; s,://([^ ]*@)?([^ /?#=]*)[^ ]*,://\2,g; s,:[^ /]+@,:@,g'
}

if [[ ${1-} == -h || ${1-} == --help ]]; then
    sed -n '2,8s/^# \?//p' "${BASH_SOURCE[0]}"
    exit
fi

if (($#)) && [[ -e $1 || ! $1 =~ ^[a-z_-]+= ]]; then
    input=$1
    shift
    [[ -e $input || $input == *://* ]] || die "no such file: $input"
    [[ ! -d $input ]] || die "$input is a folder"
else
    install_samples
    input=$SAMPLE_PLANT_VIDEO
    echo "No input given: describing the sample $input" >&2
fi

element=oasisdescribe
properties=()
camera_properties=()
for property in "$@"; do
    [[ $property =~ ^[a-z][a-z_-]*= ]] || die "give one input, then PROPERTY=VALUE, as in conf=0.5"
    [[ $property != *\\ ]] || die "the value of ${property%%=*} cannot end in a backslash"
    [[ $property != schema* ]] || element=oasisform
    quoted="${property%%=*}=$(quote "${property#*=}")"
    if [[ $property == @(wait|timeout|latency|password-file)=* ]]; then
        camera_properties+=("$quoted")
    else
        properties+=("$quoted")
    fi
done

build=${OASIS_BUILD_DIR:-build}
install_product_packages
build_oasis "$build"
fetch_models "$build"
plugin_folder=$(cd "$OASIS_ROOT" && realpath "$build/gst-oasis")
export GST_PLUGIN_PATH=$plugin_folder${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}

if [[ -c $input && $input == /dev/@(video*|v4l/*) ]]; then
    input=v4l2://$input
fi
if [[ -e $input ]]; then
    ((${#camera_properties[@]} == 0)) || die "${camera_properties[0]%%=*} is for cameras"
    # By descriptor, since gst-launch cannot take a name that is not valid text.
    exec 3<"$input"
    if is_photo "$input"; then
        source=(oasisphotosrc location=/dev/fd/3)
    else
        source=(filesrc location=/dev/fd/3 ! decodebin 'caps=video/x-raw(ANY)'
            expose-all-streams=false ! queue max-size-buffers=2)
    fi
else
    uri=${input// /%20}
    source=(oasiscamerasrc "uri=$(quote "${uri//\\/%5C}")" "${camera_properties[@]}")
fi

# --quiet would hide the warnings that a camera or a broker is gone.
export GST_DEBUG=${GST_DEBUG-oasis:2}
exec gst-launch-1.0 --quiet "${source[@]}" ! videoconvert ! \
    "$element" location=- "${properties[@]}" ! fakesink sync=false 2> >(without_secrets >&2)

#!/usr/bin/env bash
# Prints one JSON line a frame with the answers to a form.
#
#   pipelines/form.sh FORM [PHOTO | VIDEO | URI | /dev/videoN] [PROPERTY=VALUE...]
#
# FORM is a file, or one of gate, car-park, plate-log and road-sign. The rest is as for describe.sh.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

if [[ ${1:--h} == -h || $1 == --help ]]; then
    sed -n '2,6s/^# \?//p' "${BASH_SOURCE[0]}"
    exit $(($# ? 0 : 2))
fi

form=$1
[[ -e $form || ! -e $here/forms/$form.json ]] || form=$here/forms/$form.json
exec "$here/describe.sh" "${@:2}" "schema-file=$form"

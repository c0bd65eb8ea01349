#!/bin/sh
# Installs the Debian fonts and word lists that the text generator draws on. Run it as root.
set -eu
DEBIAN_FRONTEND=noninteractive xargs -a "$(dirname "$0")/packages.txt" \
    apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300

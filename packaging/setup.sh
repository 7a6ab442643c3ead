#!/bin/sh
# Installs RF Studio into .venv, on Linux or macOS. Arguments are extras, such as "test".
# On Debian and Ubuntu it first installs any system libraries that Qt needs and that are missing.
set -eu
cd "$(dirname "$0")/.."

if command -v apt-get >/dev/null; then
    missing=""
    for package in $(cat packaging/debian-libraries.txt); do
        # Newer releases add t64 to some names.
        dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q "ok installed" ||
            missing="$missing $package"
    done
    python3 -c "import ensurepip" 2>/dev/null || missing="$missing python3-venv"
    if [ -n "$missing" ]; then
        echo "Installing system packages:$missing"
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
    fi
fi

[ -x .venv/bin/pip ] || python3 -m venv .venv
extras=$(echo "$@" | tr ' ' ',')
echo "Installing RF Studio into .venv"
.venv/bin/pip install --quiet --editable ".${extras:+[$extras]}"

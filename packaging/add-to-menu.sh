#!/bin/sh
# Adds this copy of RF Studio to the applications menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"

# The desktop entry format escapes a quoted command twice over.
program=$(printf '%s' "$here/rfstudio" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/_internal/rfstudio.desktop"
    printf 'Exec="%s" %%f\nIcon=%s\n' "$program" "$here/rfstudio.png"
} >"$menu/rfstudio.desktop"
echo "RF Studio is now in the applications menu. To take it out, delete $menu/rfstudio.desktop"

#!/usr/bin/env bash
# Puts this copy of Solomic into the desktop's menu, for this user. Run it again after moving the folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
entry=${XDG_DATA_HOME:-$HOME/.local/share}/applications/solomic.desktop
if [[ $here == *[\"\`\$\\%]* ]]; then
    echo "A desktop entry cannot name the folder $here. Move it to a path without \" \` \$ \\ or %." >&2
    exit 1
fi
mkdir -p "$(dirname "$entry")"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/solomic.desktop"
    printf 'Exec="%s/solomic" %%f\nIcon=%s/solomic.png\n' "$here" "$here"
} >"$entry"
echo "Wrote $entry. Delete that file to take Solomic out of the menu."

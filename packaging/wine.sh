#!/usr/bin/env bash
# Runs the core's and the command's tests and the terminal demo on Windows' Python under Wine.
# With arguments, it runs that Python on them instead, as in: packaging/wine.sh -m pytest tests/core/project
# The set-up is kept in $SOLOMIC_WINE, and renewed when the dependencies change.
source "$(dirname "$0")/environment.sh"

place=${SOLOMIC_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/solomic-wine}
windows_path() { echo "Z:${1//\//\\}"; }

export WINEPREFIX=$place/prefix WINEDEBUG=-all QT_QPA_PLATFORM=offscreen OPENBLAS_NUM_THREADS=1
# Wine's own C runtime lacks functions that numpy calls. The other two would ask to download .NET and a browser.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="
WINEPATH="$(windows_path "$place/python");$(windows_path "$place/python/Library/bin")"
export WINEPATH

set_up_windows() {
    install_system_packages wine wine64 fonts-dejavu-core
    if [[ ! -f $place/python/python.exe ]]; then
        command -v micromamba >/dev/null || { say "Install micromamba, which fetches Python for Windows." && exit 1; }
        say "Fetching Python for Windows into $place"
        # Python 3.12 does not run on Wine 8.
        micromamba create --quiet --yes --prefix "$place/python" --platform win-64 --channel conda-forge python=3.11 >&2
    fi
    [[ -f $WINEPREFIX/system.reg ]] || wine winecfg -v win10
    cp --update /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf "$WINEPREFIX/drive_c/windows/Fonts"

    local wanted
    wanted=$(cat pyproject.toml packaging/constraints.txt | cksum)
    if [[ $(cat "$place/installed" 2>/dev/null) != "$wanted" ]]; then
        say "Installing the Windows wheels"
        [[ -x $place/uv/bin/uv ]] || { "$(find_python)" -m venv "$place/uv" && "$place/uv/bin/pip" install --quiet uv; }
        # Nor do the newer versions of Qt.
        sed -E 's/^(PySide6_Essentials|shiboken6)==.*/\1==6.8.3/' packaging/constraints.txt >"$place/constraints.txt"
        "$place/uv/bin/uv" pip install --quiet --target "$place/python/Lib/site-packages" --python "$place/uv/bin/python" \
            --python-platform x86_64-pc-windows-msvc --python-version 3.11 --constraint "$place/constraints.txt" ".[test]"
        echo "$wanted" >"$place/installed"
    fi
}

windows_python() {
    # Python is given pipes as its standard streams. Wine's complaints about a missing sound card are left out.
    true | PYTHONPATH="$(windows_path "$PWD/core");$(windows_path "$PWD/app");$(windows_path "$PWD/resources")" \
        wine "$place/python/python.exe" "$@" 2>&1 |
        sed --unbuffered 's/ALSA lib .*//; T; /^$/d'
}

set_up_windows
if (($#)); then
    windows_python "$@"
else
    say "The tests of the core and the command"
    windows_python -m pytest -q -n 2 tests/core tests/app/cli
    say "The demo"
    pictures=$(mktemp -d)
    trap 'rm -r "$pictures"' EXIT
    windows_python packaging/bundle/launch.py demo --terminal --output "$(windows_path "$pictures")"
fi

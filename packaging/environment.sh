# Sourced by the scripts beside it: installs what is missing, and leaves the shell in the checkout with .venv active.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# PortAudio, then what Qt needs to draw at all, then what it needs for a window.
APP_PACKAGES=(
    libportaudio2
    libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon0 fonts-dejavu-core
    libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 libxcb-randr0
    libxcb-render-util0 libxcb-shape0 libxcb-xkb1
)

say() { printf '== %s\n' "$*" >&2; }

find_python() {
    local name
    for name in ${PYTHON:+"$PYTHON"} python3.11 python3 python; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    say "Solomic needs Python 3.11 or newer. Install it, or name it: PYTHON=/path/to/python $0"
    return 1
}

is_installed() {
    # Debian 13 added t64 to the names of some libraries.
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$1" "${1}t64" 2>/dev/null) =~ (^| )installed ]]
}

# A failure is reported and is not the end: whatever needs the packages says so in its turn.
install_system_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or a relative. If a library turns out to be missing, install the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    say "Installing system packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update >&2 || true
    # --no-remove: on a desktop, PulseAudio must not push PipeWire out.
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 \
        install --no-install-recommends --no-remove "${missing[@]}" >/dev/null ||
        say "They could not be installed. If the next step fails, run as root: apt-get install ${missing[*]}"
}

# Takes the name of an extra in pyproject.toml, or "" for none.
set_up() {
    local extra=$1 python packages=("${APP_PACKAGES[@]}")
    python=$(find_python)
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        packages+=("$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')" ca-certificates)
    fi
    install_system_packages "${packages[@]}"

    if ! .venv/bin/python -c 'import pip' 2>/dev/null; then
        say "Creating a Python environment in $PWD/.venv"
        "$python" -m venv .venv
    fi
    local stamp=.venv/installed-${extra:-app} wanted
    wanted=$(echo "$PWD" | cat - pyproject.toml packaging/constraints.txt | cksum)
    if [[ $(cat "$stamp" 2>/dev/null) != "$wanted" ]]; then
        say "Installing Solomic and its Python packages into .venv, at the versions in packaging/constraints.txt"
        .venv/bin/python -m pip install --quiet --disable-pip-version-check \
            --constraint packaging/constraints.txt --editable ".${extra:+[$extra]}" >&2
        echo "$wanted" >"$stamp"
    fi
    # pip compiles what it installs, but not an editable checkout, and compiling is a third of a command's start.
    .venv/bin/python -m compileall -q core app resources >&2
    PATH=$PWD/.venv/bin:$PATH
}

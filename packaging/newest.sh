#!/usr/bin/env bash
# Installs Solomic as a new user would: by plain pip with no pins, on the newest Python for which all wheels exist.
# Then it imports, trains and locates there, and runs the tests of other programs' files.
source "$(dirname "$0")/environment.sh"
unset PYTHONPATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints the path of Python 3.$1, if this machine has it or micromamba can fetch it.
python_3() {
    local python
    for python in "python3.$1" "${PYENV_ROOT:-$HOME/.pyenv}/versions/3.$1."*/bin/python; do
        "$python" -c 'import ensurepip' 2>/dev/null && echo "$python" && return
    done
    micromamba create --quiet --yes --prefix "$scratch/3.$1" --override-channels --channel conda-forge "python=3.$1" \
        >/dev/null 2>&1 && echo "$scratch/3.$1/bin/python"
}

# A new Python comes out each October, and 3.14 came in 2025.
for ((minor = $(date +%Y) - 2011; minor >= 11; minor--)); do
    python=$(python_3 $minor) || continue
    "$python" -m venv --clear "$scratch/venv"
    if "$scratch/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --only-binary :all: \
        . pytest hypothesis >"$scratch/log" 2>&1; then
        say "$("$python" --version), $("$scratch/venv/bin/python" -m pip freeze | grep -iE '^(av|numpy|scipy|h5py)=' | xargs)"
        OPENBLAS_NUM_THREADS=1 "$scratch/venv/bin/pytest" -q -p no:cacheprovider \
            -W ignore::pytest.PytestConfigWarning --basetemp "$scratch/tests" \
            tests/core/io tests/app/cli/test_import_and_export.py tests/app/cli/test_train_locate_info.py
        exit
    fi
    grep -qE "No matching distribution|ResolutionImpossible" "$scratch/log" || { cat "$scratch/log" >&2 && exit 1; }
    say "Python 3.$minor lacks wheels: $(grep -E -m1 "No matching distribution|ResolutionImpossible" "$scratch/log")"
done
say "No Python has all the wheels."
exit 1

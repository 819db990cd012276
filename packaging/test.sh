#!/usr/bin/env bash
# Installs what is missing, then runs every check and test. Arguments go to pytest.
source "$(dirname "$0")/environment.sh"

set_up test
# The tests read the report back, and record through a private PulseAudio server.
install_system_packages poppler-utils pulseaudio-utils libasound2-plugins
install_system_packages pulseaudio

run() {
    say "$*"
    "$@"
}
run ruff check
run ruff format --check
run mypy
run lint-imports
OPENBLAS_NUM_THREADS=1 run pytest -n 2 "$@"

#!/usr/bin/env bash
# Installs what is missing, then runs every check and test. Arguments go to pytest.
source "$(dirname "$0")/environment.sh"

set_up test
# The tests read the report back, record through a private PulseAudio server, and publish to a private Mosquitto.
install_system_packages poppler-utils librsvg2-bin pulseaudio-utils libasound2-plugins mosquitto openssl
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

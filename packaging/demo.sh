#!/usr/bin/env bash
# Installs what is missing and runs the demo. Arguments go to `solomic demo`.
started_in=$PWD
source "$(dirname "$0")/environment.sh"

set_up ""
say "Starting the demo. From now on the command is $PWD/.venv/bin/solomic"
cd "$started_in"
exec solomic demo "$@"

#!/usr/bin/env bash
# Shows that the bundle works with no Python on the path.
# Usage: check-bundle.sh BUNDLE_FOLDER SOURCE RECORDING...
# SOURCE is a measured room to import (SOFA, manifest or folder), and every RECORDING from that room must be located.
set -euo pipefail
if (($# < 3)); then
    sed -n '3,4s/^# //p' "$0" >&2
    exit 2
fi
bundle=$(cd "$1" && pwd) room=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

solomic() {
    printf '== solomic %s\n' "$*" >&2
    env -i HOME="$scratch" PATH=/nonexistent LANG=C.UTF-8 "$bundle/solomic" "$@"
}

for file in THIRD-PARTY-NOTICES.txt solomic.desktop solomic.png _internal/libportaudio.so.2 \
    _internal/solomic_resources/manual/{README,install}.md; do
    [[ -s $bundle/$file ]] || { echo "The bundle lacks $file." >&2 && exit 1; }
done
solomic --version
solomic devices
solomic demo --output "$scratch"
solomic import "$scratch/room.h5" "$room" --yes
solomic train "$scratch/room.h5"
solomic export "$scratch/room.h5" --embedding "$scratch/embedding.mat" --small-copy "$scratch/small.h5"
solomic report "$scratch/room.h5" "$scratch/report.pdf"
solomic locate "$scratch/small.h5" "$@" --json >"$scratch/answers"
grep -o '^.*"interval": [^}]*}' "$scratch/answers" || true
if (($(grep -c '"status": "ok"' "$scratch/answers") != $#)); then
    echo "Not every recording was located." >&2
    exit 1
fi
# These need the libraries for label files and transcripts, the network's weights and the voice detector's model.
solomic example living-room "$scratch/home.h5"
solomic export "$scratch/home.h5" --takes "$scratch/takes"
solomic locate "$scratch/home.h5" "$scratch/takes/take-00001.wav" --turns "$scratch/turns.TextGrid"
solomic import "$scratch/again.h5" "$scratch/turns.TextGrid"
solomic listen "$scratch/home.h5" --file "$scratch/takes/take-00001.wav" --json >"$scratch/heard"
grep -q '"place": "sofa"' "$scratch/heard" || { echo "The talker on the sofa was not heard." >&2 && exit 1; }
solomic discover "$scratch/meeting.h5" "$scratch/takes/take-00001.wav"
printf '1\n00:00:05,000 --> 00:00:09,000\nHello.\n' >"$scratch/words.srt"
solomic export "$scratch/meeting.h5" --turns "$scratch/named.vtt" --transcript "$scratch/words.srt"
grep -q '<v ' "$scratch/named.vtt" || { echo "The transcript names no speaker." >&2 && exit 1; }
echo "The bundle works."

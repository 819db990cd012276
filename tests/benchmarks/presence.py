"""What `listen` says of five taught places in random furnished rooms.

With --any-sound it follows any sound, and not speech alone. --sounds adds a row for each file or folder of recorded
sound that is no speech.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

sys.path.insert(0, str(Path(__file__).parent / "accuracy"))
from homes import AS_TAUGHT, NAMES, Home
from trial import trials

from solomic import read_audio
from solomic.live import follow
from solomic.simulation.furnished import RATE

LEAD_SECONDS, TALK_SECONDS = 2, 6
# A name may take this long to appear without counting as missed.
SETTLING_SECONDS = 2


def scenes(home, recorded=()):
    """Each with its title, its sound, and the places that talk from `LEAD_SECONDS` on."""
    room, sounds, total = home.room, home.trial.sounds, LEAD_SECONDS + TALK_SECONDS

    def talking(name):
        talk = room.play(sounds.speech(TALK_SECONDS), home.head(name, AS_TAUGHT), 0.03)
        return np.pad(talk, ((LEAD_SECONDS * RATE, 0), (0, 0)))[: total * RATE]

    for name, other in zip(NAMES, np.roll(NAMES, 1), strict=True):
        talk, fan = talking(name), room.play(sounds.machine(total), home.seats[other])[: total * RATE]
        yield "a talker", room.record(talk), {name}
        yield "a talker, 10 dB softer", room.record(0.316 * talk), {name}
        yield "a talker, and a fan 10 dB down at another place", room.record(talk + 0.316 * fan), {name}
        yield "a talker, and a fan as loud", room.record(talk + fan), {name}
        yield "two who talk at once", room.record(talk + talking(other)), {name, other}
        yield "a fan alone at a place", room.record(fan), set()
        yield "clatter at a place", room.record(room.play(sounds.clatter(total), home.seats[name])), set()
        yield "a talker elsewhere", home.utterance(None, sounds.speech(total)), set()
        for path in recorded:
            played = room.play(excerpt(path, home.trial.rng), home.seats[name])
            yield f"{path.name} at a place", room.record(np.pad(played, ((LEAD_SECONDS * RATE, 0), (0, 0)))), set()


def excerpt(path, rng):
    """`TALK_SECONDS` from a file, or from one of a folder's files."""
    file = read_audio(rng.choice(sorted(path.iterdir())) if path.is_dir() else path)
    length = TALK_SECONDS * file.rate
    sound = resample_poly(file.samples[rng.integers(max(file.frames - length, 1)) :][:length, 0], RATE, file.rate)
    return sound / sound.std()


def score(model, recording, truth, speech_only):
    """The shares of readings that name all who talk and that name another place, and whether each ever happened."""
    readings = [(one.time, set(one.sounding)) for one in follow(model, [recording], speech_only)]
    settled = [sounding for time, sounding in readings if time > LEAD_SECONDS + SETTLING_SECONDS]
    wrong = [bool(sounding - truth) for _, sounding in readings]
    found = [sounding >= truth for sounding in settled] if truth else [np.nan]
    return np.mean(found), np.mean(wrong), np.max(found), any(wrong)


def main():
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--any-sound", action="store_true")
    parser.add_argument("--sounds", nargs="+", type=Path, default=())
    options, sys.argv[1:] = parser.parse_known_args()
    scores = defaultdict(list)
    for trial in trials("presence", __doc__, 12):
        for title, recording, truth in scenes(Home(trial), options.sounds):
            scores[title].append(score(trial.project.model, recording, truth, not options.any_sound))
        trial.close()
    print(f"{'':50}", *(f"{title:>14}" for title in ("readings right", "wrong", "scenes found", "misled")))
    for title, rows in scores.items():
        print(f"{title:50}", *(f"{share:14.1%}".replace("nan%", "   –") for share in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()

"""What `listen` says of five taught places in random furnished rooms, following speech and following any sound."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "accuracy"))
from homes import AS_TAUGHT, NAMES, Home
from trial import trials

from solomic.live import follow
from solomic.simulation.furnished import RATE

LEAD_SECONDS, TALK_SECONDS = 2, 6
# A name may take this long to appear without counting as missed.
SETTLING_SECONDS = 2


def scenes(home):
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


def score(model, recording, truth, speech_only):
    """The shares of readings that name all who talk and that name another place, and whether each ever happened."""
    readings = [(one.time, set(one.sounding)) for one in follow(model, [recording], speech_only)]
    settled = [sounding for time, sounding in readings if time > LEAD_SECONDS + SETTLING_SECONDS]
    wrong = [bool(sounding - truth) for _, sounding in readings]
    found = [sounding >= truth for sounding in settled] if truth else [np.nan]
    return np.mean(found), np.mean(wrong), np.max(found), any(wrong)


def main():
    scores = defaultdict(list)
    for trial in trials("presence", __doc__, 12):
        for title, recording, truth in scenes(Home(trial)):
            scores[title].append([score(trial.project.model, recording, truth, only) for only in (True, False)])
        trial.close()
    print(f"{'Speech only | any sound':48} {'readings right':>15} {'wrong':>13} {'scenes found':>13} {'misled':>13}")
    for title, rows in scores.items():
        pairs = (f"{a:5.0%} |{b:5.0%}".replace("nan%", "   –") for a, b in np.mean(rows, axis=0).T)
        print(f"{title:50}", *(f"{pair:>13}" for pair in pairs))


if __name__ == "__main__":
    main()

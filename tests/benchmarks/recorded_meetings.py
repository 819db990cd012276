"""Scores discovery on recorded meetings: each WAV or FLAC file of a folder, with an RTTM file of its name beside it.

    python tests/benchmarks/recorded_meetings.py FOLDER [--told]

The diarization error is the missed, false and confused talk over all talk, overlaps included and with no collar.
Talk from no seat counts as missed, and so does all talk of a recording that is refused.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import solomic

TICKS_PER_SECOND = 100


def labelled_turns(path):
    lines = (line.split() for line in path.read_text(encoding="utf-8").splitlines() if line.startswith("SPEAKER"))
    return [solomic.Turn(float(words[3]), float(words[3]) + float(words[4]), words[7]) for words in lines]


def found_turns(path, places):
    with solomic.Calibration.create(None, solomic.PLACES) as project:
        try:
            return [turn for turn in project.discover(path, places=places).turns if turn.place]
        except solomic.InputError as refusal:
            print(refusal)
            return []


def talking(turns, seconds):
    """Flags (talkers, ticks)."""
    names = list(dict.fromkeys(turn.place for turn in turns))
    flags = np.zeros((len(names), round(seconds * TICKS_PER_SECOND)), bool)
    for turn in turns:
        flags[names.index(turn.place), round(turn.start * TICKS_PER_SECOND) : round(turn.end * TICKS_PER_SECOND)] = True
    return flags


def ticks(true, found):
    """How many are missed, false, confused and spoken, under the best pairing of the talkers with the seats."""
    shared = true.astype(float) @ found.T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    both = np.minimum(true.sum(0), found.sum(0)).sum()
    return np.array([true.sum() - both, found.sum() - both, both - right, true.sum()])


def show(name, counts, seats=""):
    missed, false, confused = 100 * counts[:3] / counts[3]
    figures = f"missed {missed:4.1f}  false {false:4.1f}  confused {confused:4.1f}"
    print(f"{name:24} error {missed + false + confused:4.1f}%  {figures}  {seats}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--told", action="store_true", help="give the number of talkers")
    options, total = parser.parse_args(), np.zeros(4)
    paths = [path for path in sorted(options.folder.iterdir()) if path.suffix.lower() in (".wav", ".flac")]
    if not (paths := [path for path in paths if path.with_suffix(".rttm").exists()]):
        raise SystemExit(f"{options.folder} has no WAV or FLAC file with an RTTM file of its name.")
    for path in paths:
        labelled = labelled_turns(path.with_suffix(".rttm"))
        turns = found_turns(path, len({turn.place for turn in labelled}) if options.told else None)
        seconds = max(turn.end for turn in (*labelled, *turns))
        true, found = talking(labelled, seconds), talking(turns, seconds)
        total += (counts := ticks(true, found))
        show(path.stem, counts, f"{len(found)} seats for {len(true)} talkers")
    show("All the talk", total)


if __name__ == "__main__":
    main()

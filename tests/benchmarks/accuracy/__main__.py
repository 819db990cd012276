"""Accuracy in random simulated rooms, through the public API: the simulated figures of docs/results.md.

    python tests/benchmarks/accuracy                                  # every family, in rooms that nobody has seen
    python tests/benchmarks/accuracy arcs seats --seed 0 --save a.json
    python tests/benchmarks/accuracy arcs seats --seed 0 --against a.json   # what a change did, room by room

Right, wrong and unknown are percentages of all queries; what is left missed the tolerance with an honest interval or
a mirror. Coverage is that of the answers' 90% intervals, and error the right answers' mean error in percent of the
tolerance. DER is the diarization error rate, with overlaps. After ± stands the standard error over rooms. The exit
status is 1 if a room was refused or crashed.
"""

import argparse
import inspect
import json
import os
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import homes
import meetings
import numpy as np
import positions
from trial import Trial

FAMILIES = {
    family.__name__: family
    for family in (
        *(positions.arcs, positions.coarse, positions.spots, positions.floor, positions.fridge),
        *(homes.seats, homes.backgrounds, meetings.meetings, homes.evening, homes.month),
    )
}
FIGURES = ("right", "wrong", "unknown", "coverage", "error", "counted", "DER", "growth")


def run(family, voices, seed):
    """The room's sum and count for each group and figure, or None if it failed; and the processor time."""
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(seed, family, Path(folder), voices)
        try:
            FAMILIES[family](trial)
        except Exception:
            print(f"{family} --seed {seed} --rooms 1 failed:", traceback.format_exc(-3), file=sys.stderr)
            return None, time.process_time() - start
        finally:
            trial.close()
    totals = {group: {name: (sum(row), len(row)) for name, row in own.items()} for group, own in trial.scores.items()}
    return totals, time.process_time() - start


def pooled(rooms, group, figure):
    """The mean over all queries, and each room's share of its error. Queries in one room are not independent."""
    sums, counts = np.transpose([room.get(group, {}).get(figure, (0, 0)) for room in rooms])
    if not counts.any():
        return None
    mean, used = sums.sum() / counts.sum(), np.count_nonzero(counts)
    return mean, (sums - mean * counts) / counts.sum() * (np.sqrt(used / (used - 1)) if used > 1 else np.nan)


def cell(rooms, earlier, group, figure):
    if not (now := pooled(rooms, group, figure)):
        return ""
    if earlier and (before := pooled(earlier, group, figure)):
        return f"{100 * now[0]:.1f} ({100 * (now[0] - before[0]):+.1f} ±{100 * np.linalg.norm(now[1] - before[1]):.1f})"
    return f"{100 * now[0]:.1f} ±{100 * np.linalg.norm(now[1]):4.1f}"


def show(rooms, earlier):
    """Both are by seed. With `earlier`, only the rooms that both have count."""
    seeds = [seed for seed in rooms if seed in earlier] or list(rooms)
    now, before = [rooms[seed] for seed in seeds], [earlier[seed] for seed in seeds if seed in earlier]
    groups = dict.fromkeys(group for room in now for group in room)
    figures = [name for name in FIGURES if any(pooled(now, group, name) for group in groups)]
    width = 20 if before else 13
    print(" " * 34 + "".join(name.rjust(width) for name in figures))
    for group in groups:
        print(f"  {group:32}" + "".join(cell(now, before, group, name).rjust(width) for name in figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"any of {', '.join(FAMILIES)}; by default all")
    parser.add_argument("--seed", type=int, default=np.random.default_rng().integers(10**6), help="of the first room")
    parser.add_argument("--rooms", type=int, default=12, help="for each family")
    parser.add_argument("--voices", help="a folder with a file of speech for each talker, for the synthetic voices")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes")
    parser.add_argument("--save", type=Path, help="a file for every room's scores")
    parser.add_argument("--against", type=Path, help="such a file, from the same seeds, to compare with")
    options = parser.parse_args()
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"There is no family {unknown.pop()}. Choose from {', '.join(FAMILIES)}.")

    earlier = json.loads(options.against.read_text()) if options.against else {}
    seeds, results = range(options.seed, options.seed + options.rooms), {}
    print(f"Simulated rooms {seeds[0]} to {seeds[-1]}, with {options.voices or 'synthetic voices'}")
    with ProcessPoolExecutor(options.jobs) as pool:
        for family in options.families or FAMILIES:
            rooms, seconds = zip(*pool.map(partial(run, family, options.voices), seeds), strict=True)
            results[family] = {str(seed): room for seed, room in zip(seeds, rooms, strict=True) if room}
            print(
                f"\n{family} ({len(results[family])} rooms, {sum(seconds):.0f} s): {inspect.getdoc(FAMILIES[family])}"
            )
            show(results[family], earlier.get(family, {}))
    if options.save:
        options.save.write_text(json.dumps(results))
    sys.exit(any(len(rooms) < len(seeds) for rooms in results.values()))


if __name__ == "__main__":
    main()

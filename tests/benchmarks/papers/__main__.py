"""Both papers' experiments at their own sizes, beside the peers: the tables of docs/results.md.

They go through a project's training. `solomic papers` runs the presets on plain arrays, and draws the figures.

    python tests/benchmarks/papers                            # everything
    python tests/benchmarks/papers walls --only tuned default   # a part; the other results are kept

Everything is simulated, and runs on one core. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import sys
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import answers
import few_labels
import numpy as np
import peers
import splits
import tables
from scenes import DESIGNS, FOR_THE_PRESET, Scene
from time_delay import gcc_phat

ROOT = Path(__file__).parents[3]
SECTIONS = ["turntable-splits", *DESIGNS, "arm-sweep"]
METHODS = [*tables.OWN, "peers"]
SWEEP_SEEDS = range(10, 15)


def on_splits(options):
    scene = Scene("turntable", DESIGNS["turntable"], options.folder, options.seed)
    for method, settings in (("printed", splits.PRINTED), ("tuned", splits.TUNED)):
        if method in options.only:
            yield method, tables.figures(splits.by_diffusion(scene, settings, options.splits))
    if "default" in options.only:
        yield "default", tables.figures(splits.by_default(scene, options.splits))


def on_sweeps(options):
    if {"tuned", "default"} & set(options.only):
        runs = np.array([few_labels.errors(seed) for seed in SWEEP_SEEDS])
        for method, errors in zip(("tuned", "default"), runs.swapaxes(0, 1), strict=True):
            each = ", ".join(f"{tables.figures(run)['rmse']:.2f}" for run in errors)
            yield method, tables.figures(errors.ravel(), choice=f"each sweep's RMSE: {each}")


def on_scene(name, options):
    scene = Scene(name, DESIGNS[name], options.folder, options.seed, options.repeats)

    def scored(given, on=scene):
        return tables.figures(on.errors(given.found), seconds=given.seconds, choice=given.choice)

    if "printed" in options.only:
        design = FOR_THE_PRESET.get(name)
        own = Scene(name, design, options.folder, options.seed, options.repeats) if design else scene
        yield "printed", scored(answers.as_printed(own), own)
    for method, answer in (("tuned", answers.as_tuned), ("default", answers.by_default)):
        if method in options.only:
            yield method, scored(answer(scene))
    if "peers" in options.only:
        given, seconds = peers.compare(scene, peers.environment(options.peers))
        if name == "two-microphones":
            given["GCC-PHAT"] = gcc_phat(scene)
        yield from ((peer, scored(one)) for peer, one in given.items())
        yield "sweep", seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--only", nargs="*", choices=METHODS, default=METHODS, help="with none, just print the results")
    parser.add_argument("--repeats", type=int, default=200, help="perturbed repeats of each take, at most")
    parser.add_argument("--splits", type=int, default=5, help="random splits of the turntable's takes")
    parser.add_argument("--seed", type=int, default=2011)
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build" / "papers", help="for results and 3 GB of spectra"
    )
    parser.add_argument("--peers", type=Path, default=ROOT / ".venv-peers", help="the peers' environment")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    options.folder.mkdir(parents=True, exist_ok=True)
    saved = options.folder / "results.json"
    results = json.loads(saved.read_text()) if saved.exists() else {}
    for name in options.sections or SECTIONS:
        special = {"turntable-splits": on_splits, "arm-sweep": on_sweeps}.get(name)
        for method, result in special(options) if special else on_scene(name, options):
            print(f"{name}, {method}: done", file=sys.stderr)
            results.setdefault(name, {})[method] = result
            saved.write_text(json.dumps(results, indent=1))
    misses = list(tables.missed(results))
    print(tables.report(results), "", *(f"Missed: {miss}" for miss in misses), sep="\n")
    return int(bool(misses))


sys.exit(main())

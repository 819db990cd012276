"""Calibrates on a talker's recordings at a few angles, and locates other stretches of 1.2 s.

python tests/benchmarks/recorded_talker.py FOLDER

The files are named as in khanzil's Sound-Source-Localization: speech_n40_2.flac is the second recording at −40°. The
first half of each angle's first recording calibrates.
"""

import sys
from pathlib import Path

import solomic

QUERY_SECONDS = 1.2


def main(folder):
    print("| Microphones | Stretches from | Answered | Median error |\n|---|---|---|---|")
    for channels in ([1, 2], [1]):
        asked = {"The calibrating recordings' later halves": [], "Other recordings": []}
        with solomic.Calibration.create(None, "azimuth_deg") as lab:
            for path in sorted(Path(folder).iterdir()):
                _, side, number = path.stem.split("_")
                angle, sound = int(side.replace("n", "-").replace("p", "")), solomic.read_audio(path, channels)
                start, length = sound.frames // 2 * (number == "1"), round(QUERY_SECONDS * sound.rate)
                if start:
                    lab.add(sound.part(0, start), angle)
                stretches = [(sound.part(at, at + length), angle) for at in range(start, sound.frames - length, length)]
                list(asked.values())[not start].extend(stretches)
            lab.train()
            for title, queries in asked.items():
                final = solomic.evaluate(lab, queries).final
                error = lab.space.format_distance(final.median) if final.answered else "–"
                answered = f"{round(final.answered * len(queries))} of {len(queries)}"
                print(f"| {len(channels)} | {title} | {answered} | {error} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

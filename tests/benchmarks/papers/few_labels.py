"""One uneven sweep of the arm with five marked times, imported as a lab would import it."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile

from solomic import Calibration
from solomic.features.spectra import analyse
from solomic.simulation.examples.experiments import ArmSweep, Stops

SWEEP = ArmSweep(seconds=180, marks=5)
QUERIES = 100


def errors(seed):
    """On fresh recordings of 2 s: the diffusion map's errors and the default answer's, NaN for unknown."""
    angles, recording = SWEEP.angles(seed), SWEEP.recording(seed)
    marks = np.linspace(angles[0], angles[-1], SWEEP.marks)
    rows = [f"sweep.wav,{angle:g},{np.interp(angle, angles, np.arange(len(angles))):.1f}" for angle in marks]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        soundfile.write(folder / "sweep.wav", recording.samples, recording.rate, "PCM_24")
        (folder / "marks.csv").write_text("\n".join(["file,azimuth_deg,time_s", *rows]))
        with Calibration.from_files(folder / "sweep.h5", folder / "marks.csv") as calibration:
            model = calibration.train()
    found = []
    for query in Stops(SWEEP.system, 1, 2).queries(QUERIES, 2, seed):
        sound = query.load()
        answers = model.diffusion.extend(analyse(sound)).position, model.locate(sound).position
        found.append([answer["azimuth_deg"] - query.labels.position[0] if answer else np.nan for answer in answers])
    return np.abs(found).T

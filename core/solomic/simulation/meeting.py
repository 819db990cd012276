"""A simulated meeting: four voices take turns at four seats of the living room."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from solomic.data.space import PLACES, Space
from solomic.data.take import Recording
from solomic.data.turn import Turn
from solomic.io.writing import free_path, replacing
from solomic.progress import Progress, silent
from solomic.simulation.living_room import RATE, talk
from solomic.simulation.virtual_rig import MICROPHONE_NOISE_DB
from solomic.simulation.voice import Voice

# Each seat with its share of the turns.
_SEATS = {"sofa": 0.4, "desk": 0.25, "armchair": 0.2, "table": 0.15}


@dataclass(frozen=True)
class Meeting:
    """The example meeting, as one recording without labels."""

    seconds: float = 240
    space: Space = PLACES

    @property
    def size(self) -> str:
        return f"one recording of {self.seconds:g} s at {RATE / 1000:g} kHz, with no labels"

    def heard(self, seed: int = 0, progress: Progress = silent) -> tuple[Recording, list[Turn]]:
        """Simulate the recording, and give it with the true turns."""
        rng, seats, turns, now = np.random.default_rng(seed), list(_SEATS), list[Turn](), 0.5
        samples = 10 ** (MICROPHONE_NOISE_DB / 20) * rng.standard_normal((round(self.seconds * RATE), 1), np.float32)
        while (left := self.seconds - now - 0.5) > 1:
            progress("Simulating", now / self.seconds)
            odds = np.array([share * (not turns or seat != turns[-1].place) for seat, share in _SEATS.items()])
            # It begins with a round of introductions.
            seat = len(turns) if len(turns) < len(seats) else int(rng.choice(len(seats), p=odds / odds.sum()))
            seconds = min(rng.uniform(2, 7) * (0.5 + 2 * _SEATS[seats[seat]]), left)
            said = talk(seats[seat], seconds, Voice.from_seed(seat), (seed, len(turns)))
            samples[round(now * RATE) :][: said.frames] = said.samples
            turns.append(Turn(now, now + seconds, seats[seat]))
            now += seconds + rng.uniform(0.1, 1.2)
        return Recording(samples, RATE), turns

    def write_beside(self, project: Path, seed: int = 0, progress: Progress = silent) -> Path:
        """Write the recording as a WAV file of the project's name. A file that exists is left alone."""
        with replacing(path := free_path(project.parent, project.stem, ".wav")) as draft:
            # Through memory, since libsndfile does not say that a disk is full.
            soundfile.write(wav := io.BytesIO(), self.heard(seed, progress)[0].samples, RATE, format="WAV")
            draft.write_bytes(wav.getbuffer())
        return path

"""The raw material of training, at the network's sample rate: dry speech, other sounds, and simulated rooms."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy import fft, signal

from solomic.errors import InputError
from solomic.network.frames import RATE
from solomic.network_training import sounds
from solomic.simulation import furnished
from solomic.simulation.voice import Voice

TAPS = 2_400
SEATS, POSES = 5, 8
SOUND_SECONDS = 6
# Played faster or slower, a reader's pitch spans that of a deep man and of a child.
_SPEEDS = (0.8, 0.88, 0.94, 1.0, 1.06, 1.13, 1.22, 1.35)
_SUFFIXES = (".flac", ".wav", ".ogg")
_SYNTHETIC_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Corpus:
    """Everything that a training scene is mixed from."""

    speech: list[np.ndarray]  # one talker in each
    machines: np.ndarray  # (sounds, samples)
    others: np.ndarray  # (sounds, samples): unsteady, and not speech
    responses: np.ndarray  # (rooms, SEATS, POSES, TAPS). A seat's first two poses are a sway of the head apart.

    @classmethod
    def make(cls, files: list[Path], rooms: int, rng: np.random.Generator) -> "Corpus":
        """Read the speech, and simulate so many rooms and about as many sounds."""
        length = SOUND_SECONDS * RATE
        return cls(
            [clip for file in files for clip in _variants(file, rng)],
            np.array([sounds.machine(rng, length) for _ in range(rooms // 2)]),
            np.array([sounds.UNSTEADY[index % len(sounds.UNSTEADY)](rng, length) for index in range(2 * rooms)]),
            np.array([_room(rng) for _ in range(rooms)]),
        )


def speech_files(folder: Path) -> list[Path]:
    """The audio files in a folder and below it, each of which holds one talker."""
    if len(files := sorted(path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)) < 2:
        raise InputError(f"{folder} holds no speech to train on. Give a folder of {', '.join(_SUFFIXES)} files.")
    return files


def read_aloud(file: Path, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """A reader's speech, repeated at other speeds if it is too short; or now and then a synthetic voice.

    It has the sample rate of a furnished room.
    """
    if rng.random() < _SYNTHETIC_SHARE:
        return Voice.from_seed(int(rng.integers(1_000, 2**31))).speak(seconds, furnished.RATE, rng)
    samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
    parts, wanted = list[np.ndarray](), round(seconds * furnished.RATE)
    while sum(map(len, parts)) < wanted:
        excerpt = np.roll(samples[:, 0], rng.integers(len(samples)))[: round(1.2 * seconds * rate)]
        parts.append(signal.resample_poly(excerpt, round(20 * furnished.RATE / rate), rng.integers(19, 22)))
    return np.concatenate(parts)[:wanted]


def _variants(file: Path, rng: np.random.Generator) -> list[np.ndarray]:
    samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
    length = fft.next_fast_len(max(len(samples), 2 * SOUND_SECONDS * rate), real=True)
    spectrum = fft.rfft(np.resize(samples[:, 0], length))
    read = [fft.irfft(spectrum, fft.next_fast_len(round(length * RATE / rate / speed), real=True)) for speed in _SPEEDS]
    made = Voice.from_seed(int(rng.integers(1_000, 2**31))).speak(2 * SOUND_SECONDS, 2 * RATE, rng)
    return [sounds.unit(clip) for clip in (*read, signal.resample(made, len(made) // 2))]


def _room(rng: np.random.Generator) -> np.ndarray:
    room = furnished.FurnishedRoom(rng, bare=rng.random() < 0.1, t60_range=(0.17, 1.0), longest=TAPS / RATE)
    responses = np.zeros((SEATS, POSES, TAPS), np.float32)
    for poses, seat in zip(responses, room.seats(SEATS, rng.uniform(0.6, 1.1)), strict=True):
        heads = rng.normal(seat, rng.uniform(0.03, 0.12) * furnished.HEAD, (POSES, 3))
        heads[1] = rng.normal(heads[0], 0.03 * furnished.HEAD)
        for pose, head in zip(poses, np.clip(heads, 0.1, room.size - 0.1), strict=True):
            response = room.response(head, rng.normal(0, 0.6))[0]
            pose[:] = fft.irfft(fft.rfft(response, TAPS * furnished.RATE // RATE), TAPS)
    return responses / np.linalg.norm(responses, axis=-1, keepdims=True)

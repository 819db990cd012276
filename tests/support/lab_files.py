"""Small files of the kinds that labs have."""

import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import soundfile

RATE = 8000


def shared(name):
    """Sample data that lies beside the checkout, for those who have it."""
    path = Path(__file__).parents[3] / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    return path


def noise(seed=0, seconds=0.3, channels=1, rate=RATE):
    return (0.1 * np.random.default_rng(seed).standard_normal((round(seconds * rate), channels))).astype(np.float32)


def decaying(seed=0, seconds=0.3, t60=0.3, rate=RATE):
    """Like a room's impulse response."""
    samples = noise(seed, seconds, rate=rate)[:, 0]
    return np.pad(samples * 10 ** (-3 * np.arange(len(samples)) / rate / t60), (40, 0))


def write_noises(folder, *names, **options):
    """A different noise under each name."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, noise(zlib.crc32(name.encode()), **options), options.get("rate", RATE))
    return folder


def write_manifest(folder, text, encoding="utf-8"):
    path = folder / "manifest.csv"
    path.write_bytes(text.encode(encoding))
    return path


def write_sofa(path, responses, rate=RATE, spherical=(), **variables):
    with h5py.File(path, "w") as file:
        file["Data.IR"], file["Data.SamplingRate"] = responses, [rate]
        for name, values in variables.items():
            dataset = file.create_dataset(name.replace("_", "."), data=np.array(values, float))
            dataset.attrs["Type"] = np.bytes_("spherical" if name in spherical else "cartesian")
    return path


def positions(source):
    return [item.labels.position for item in source.items]

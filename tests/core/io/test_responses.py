import numpy as np
import pytest
import soundfile
from scipy.signal import chirp, fftconvolve, iirpeak, lfilter

from solomic import Calibration, ImportOptions, Question, Recording, read_audio
from solomic.io.responses import looks_like_response
from support.lab_files import RATE, decaying, noise, shared, write_manifest, write_noises


def sweep(seconds, start=20, stop=3900):
    return chirp(np.arange(round(seconds * RATE)) / RATE, start, seconds, stop, "logarithmic")


def clap(pitch_hz=1500):
    burst = noise(5, 0.02)[:, 0] * np.exp(-np.arange(160) / 16)
    return in_room(lfilter(*iirpeak(pitch_hz, 1.5, RATE), burst), silence=1)


def in_room(signal, silence=0):
    return np.pad(fftconvolve(signal, decaying()), (800, silence * RATE))


@pytest.mark.parametrize(
    "samples",
    [
        decaying(t60=0.1),
        decaying(seconds=3, t60=3),
        decaying(seconds=0.005, t60=0.003),
        np.pad(decaying(), (RATE, 8 * RATE)) + 1e-3 * noise(1, 9.305)[:, 0],
    ],
    ids=["dry", "hall", "anechoic", "late-and-noisy"],
)
def test_responses_are_recognised(samples):
    assert looks_like_response(Recording(samples, RATE))


@pytest.mark.parametrize(
    "samples",
    [
        noise(seconds=2),
        noise(seconds=0.01),
        np.zeros(RATE),
        in_room(noise(seconds=0.3)[:, 0], silence=5),
        in_room(sweep(0.5), silence=4),
        in_room(lfilter([1], [1, -0.99], sweep(3)), silence=2),
        in_room(sweep(2, 3900, 20), silence=4),
        noise(seconds=3)[:, 0] + np.pad(10 * decaying(), (RATE, round(1.695 * RATE))),
        clap(),
        np.clip(clap()[800:], *np.array([-0.3, 0.3]) * clap().max()),
    ],
    ids=[
        "noise",
        "scrap",
        "silence",
        "burst",
        "short-sweep",
        "bassy-sweep",
        "falling-sweep",
        "with-a-bang",
        "clap",
        "clipped",
    ],
)
def test_recordings_are_not(samples):
    assert not looks_like_response(Recording(samples, RATE))


def test_measured_responses_are_recognised_and_speech_is_not():
    for name in ("surrey-a", "surrey-b", "kth-freja", "kemar"):
        room = np.load(shared(f"acceptance/data/{name}.npz"))
        assert all(looks_like_response(Recording(response.T, int(room["fs"]))) for response in room["ir"][::3]), name
    for path in shared("acceptance/data/speech").iterdir():
        speech = read_audio(path)
        clips = [speech.part(start, start + speech.rate) for start in range(0, speech.frames - speech.rate, 4000)]
        assert not any(map(looks_like_response, [speech, *clips])), path


def test_an_unmarked_response_is_asked_about_wherever_it_is_listed(tmp_path):
    write_noises(tmp_path, "a.wav")
    soundfile.write(tmp_path / "b.wav", decaying(), RATE)
    project = tmp_path / "room.h5"
    unmarked = "file,azimuth_deg\na.wav,0\nb.wav,5\n"
    with pytest.raises(Question, match=r"(?s)b\.wav looks like an impulse response.*--kind=responses"):
        Calibration.from_files(project, write_manifest(tmp_path, unmarked))
    assert not project.exists()

    for text, kind, expected in [
        (unmarked, "responses", [True, True]),
        (unmarked, "recordings", [False, False]),
        ("file,azimuth_deg,response\na.wav,0,\nb.wav,5,yes\n", None, [False, True]),
    ]:
        with Calibration.from_files(project, write_manifest(tmp_path, text), ImportOptions(kind=kind)) as calibration:
            assert [take.is_response for take in calibration.takes] == expected
        project.unlink()

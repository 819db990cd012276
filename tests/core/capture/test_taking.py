import re

import numpy as np
import pytest
import soundfile
from scipy import signal

from solomic import InputError
from solomic.capture.excitation import Excitation
from solomic.capture.rig import Block
from solomic.capture.setup_test import try_setup
from solomic.capture.taking import record_take
from solomic.data.faults import FaultKind
from solomic.messages.recording import fault_text
from solomic.simulation.acoustics import Room
from solomic.simulation.faults import Quirks
from support.virtual_room import RATE, AlteredRig, hall, quick_rig

TIME = np.arange(20 * RATE)[:, None] / RATE


def hiss(frames):
    return 6e-4 * np.random.default_rng(0).standard_normal((frames, 1))


def zeros_at(heard, start, stop):
    return np.where((TIME[: len(heard)] < start) | (TIME[: len(heard)] >= stop), heard, 0)


@pytest.fixture
def sweep(tmp_path):
    soundfile.write(tmp_path / "sweep.wav", signal.chirp(np.arange(44_100) / 44_100, 50, 1, 7_500, "log") / 2, 44_100)
    return Excitation("file", file=str(tmp_path / "sweep.wav"))


@pytest.mark.parametrize("delay", [0, 0.7, 2.5])
def test_the_steady_part_is_found_whatever_the_round_trip(delay):
    take = record_take(AlteredRig(lambda heard: np.concatenate([hiss(round(delay * RATE)), heard])), 1)
    start, stop = take.steady
    assert take.fault is None and stop - start == RATE
    level = take.recording.part(start, stop).level_db
    assert take.recording.part(start, start + 1000).level_db == pytest.approx(level, abs=1.5)
    assert take.recording.part(stop - 1000, stop).level_db == pytest.approx(level, abs=1.5)
    assert take.recording.part(0, 4000).level_db < level - 20


@pytest.mark.parametrize(
    "alter",
    [
        lambda heard: signal.resample(heard, round(len(heard) * 1.0002)),
        lambda heard: heard + 0.03 * np.sin(2 * np.pi * 50 * TIME[: len(heard)]) + 0.1,
        lambda heard: signal.sosfilt(signal.butter(4, [400, 3000], "band", fs=RATE, output="sos"), heard, axis=0),
        lambda heard: np.round(heard * 1600) / 32768,
        lambda heard: signal.fftconvolve(heard, 30 * hiss(3 * RATE) * 0.1 ** TIME[: 3 * RATE]),
        lambda heard: zeros_at(heard, 0, 0.1),
    ],
    ids=["two clocks", "hum and offset", "tiny loudspeaker", "16 bits", "hall", "zeros at the start"],
)
@pytest.mark.parametrize("kind", ["white", "pink"])
def test_ordinary_imperfections_pass(alter, kind):
    rig = AlteredRig(alter)
    rig.excitation = Excitation(kind)
    assert [record_take(rig, 3).fault for _ in range(2)] == [None, None]


QUIRKS = {
    "slow output": Quirks(wake_seconds=(1, 2)),
    "rumble": Quirks(rumble_db=-33),
    "two clocks": Quirks(clock_ppm=-200),
}


@pytest.mark.parametrize("quirks", QUIRKS.values(), ids=QUIRKS)
def test_a_real_rig_is_ready_and_its_takes_pass_unless_they_are_faulty(quirks):
    live = AlteredRig(hall(1.5, RATE), quirks=quirks)
    assert try_setup(live).grade != "bad"
    assert [record_take(live, seconds).fault for seconds in (1, 1, 10, 10)] == [None] * 4
    rig = quick_rig(quirks=quirks)
    rig.faults.extend(["bang", "dropout", "slip", "level step"])
    assert all(record_take(rig, 2).fault for _ in range(4))


def test_a_long_sweep_passes_between_two_clocks(tmp_path):
    soundfile.write(tmp_path / "sweep.wav", signal.chirp(np.arange(30 * RATE) / RATE, 20, 30, 7_500, "log") / 2, RATE)
    rig = AlteredRig(hall(1.5, RATE), quirks=Quirks(clock_ppm=200))
    rig.excitation = Excitation("file", file=str(tmp_path / "sweep.wav"))
    assert record_take(rig, 10).fault is None


@pytest.mark.parametrize(
    ("fault", "kinds"),
    [
        ("bang", {FaultKind.BANG}),
        ("dropout", {FaultKind.BREAK, FaultKind.MISSING_SAMPLES}),
        ("slip", {FaultKind.SLIP}),
        ("clipping", {FaultKind.OVERLOAD}),
        ("dead cable", {FaultKind.LEVEL_STEP}),
        ("dead loudspeaker", {FaultKind.NOT_HEARD}),
        ("level step", {FaultKind.LEVEL_STEP}),
    ],
)
def test_each_planted_fault_is_named(virtual_rig, fault, kinds):
    virtual_rig.faults.extend([fault] * 5)
    assert {record_take(virtual_rig, 2).fault.kind for _ in range(5)} <= kinds


@pytest.mark.parametrize(
    ("alter", "reason"),
    [
        (np.zeros_like, "Silence: .* permission"),
        (lambda heard: np.clip(heard, -0.03, 0.03), "Clipping: .* before the converter"),
        (lambda heard: zeros_at(heard, 1.5, 1.504), "Dropout: 4 ms are missing at 1.5 s"),
        (lambda heard: np.delete(heard, np.s_[2 * RATE : 2 * RATE + 3000], axis=0), "Dropout|Level jump"),
        (lambda heard: heard + 16 * hiss(len(heard)), r"Too little signal: \d dB above the background"),
    ],
)
def test_other_faults_are_named(alter, reason):
    assert re.match(reason, fault_text(record_take(AlteredRig(alter), 2).fault))


@pytest.mark.parametrize(("flagged", "refused"), [(0, False), (6, True)])
def test_a_loss_that_the_device_reports_counts_once_the_sound_plays(virtual_rig, monkeypatch, flagged, refused):
    play = virtual_rig.play
    monkeypatch.setattr(
        virtual_rig, "play", lambda sound: (Block(one.samples, n == flagged) for n, one in enumerate(play(sound)))
    )
    assert bool(record_take(virtual_rig, 2).fault) == refused


def test_every_microphone_is_checked():
    room = Room(microphones=((2.6, 3.3, 1.1), (2.8, 3.3, 1.1)))
    assert record_take(quick_rig(room=room), 1).fault is None
    assert record_take(AlteredRig(lambda heard: heard * [1, 0], room=room), 1).fault.microphone == 2


def test_a_file_is_played_whole_and_its_repeats_are_compared(virtual_rig, sweep):
    virtual_rig.excitation = sweep
    take = record_take(virtual_rig, 3.7)
    assert take.fault is None and np.diff(take.steady) == 4 * RATE
    virtual_rig.faults.extend(["bang", "dead cable", "level step"])
    assert all(record_take(virtual_rig, 2).fault for _ in range(3))


def test_an_external_source_is_checked_without_playing_anything():
    def knock(heard):
        heard[RATE : RATE + 800] *= 5
        return heard

    for alter, fault in ((np.copy, None), (knock, FaultKind.BANG), (lambda heard: heard / 200, FaultKind.LOW_LEVEL)):
        rig = AlteredRig(alter)
        rig.excitation = Excitation("external")
        take = record_take(rig, 2)
        assert (take.fault and take.fault.kind) == fault


@pytest.mark.parametrize("kind", ["white", "pink"])
def test_noise_is_fresh_faded_in_and_at_its_level(virtual_rig, monkeypatch, kind):
    played, play = [], virtual_rig.play
    monkeypatch.setattr(virtual_rig, "play", lambda sound: played.append(sound) or play(sound))
    virtual_rig.excitation = Excitation(kind)
    record_take(virtual_rig, 2), record_take(virtual_rig, 2)
    sound, onset = played[0], np.flatnonzero(played[0])[0]
    assert abs(np.corrcoef(np.diff(played))[0, 1]) < 0.05
    assert np.abs(sound[onset : onset + RATE // 100]).max() < 0.01 and abs(sound[-1]) < 1e-6
    assert 20 * np.log10(sound[RATE : 2 * RATE].std()) == pytest.approx(-26, abs=0.5)
    hz, density = signal.welch(sound, RATE)
    tilt = 10 * np.log10(density[(hz > 4000) & (hz < 6000)].mean() / density[(hz > 400) & (hz < 600)].mean())
    assert tilt == pytest.approx(-10 if kind == "pink" else 0, abs=1)


@pytest.mark.parametrize("level", [0, -11, float("nan")])
def test_an_unsafe_level_is_refused(level):
    with pytest.raises(InputError, match="Choose from -70 to -12"):
        Excitation(level_db=level)


def test_a_silent_or_missing_file_is_refused(virtual_rig, tmp_path):
    virtual_rig.excitation = Excitation("file", file=str(tmp_path / "a.wav"))
    with pytest.raises(InputError, match=r"a\.wav"):
        record_take(virtual_rig, 1)
    soundfile.write(tmp_path / "a.wav", np.zeros(RATE), RATE)
    with pytest.raises(InputError, match="is silent"):
        record_take(virtual_rig, 1)

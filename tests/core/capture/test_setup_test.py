import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d

from solomic.capture.excitation import Excitation
from solomic.capture.setup_test import try_setup
from solomic.data.faults import FaultKind, SetupIssue
from solomic.simulation.virtual_rig import MICROPHONE_NOISE_DB
from support.virtual_room import RATE, AlteredRig


def envelope(heard):
    return np.sqrt(uniform_filter1d(heard**2, RATE // 10, axis=0))


def automatic_gain(heard):
    return heard * 0.05 / np.maximum(envelope(heard), 0.004)


def noise_suppression(heard):
    return heard * np.interp(np.arange(len(heard)) / RATE, [3.8, 5], [1, 0.4])[:, None]


def noise_gate(heard):
    return heard * np.clip(envelope(heard) / 0.012, 0.1, 1) ** 2


def test_a_sound_rig_is_measured_rightly(virtual_rig):
    report = try_setup(virtual_rig)
    assert report.grade == "good" and not report.findings and not report.remarks
    assert report.floor_db == pytest.approx(MICROPHONE_NOISE_DB, abs=0.5)
    assert report.headroom_db == pytest.approx(-report.level_db - 12.5, abs=2)
    assert report.bands_hz == (125, 250, 500, 1000, 2000, 4000)
    assert np.median(report.snr_db) == pytest.approx(report.level_db - report.floor_db, abs=2)


@pytest.mark.parametrize(
    ("alter", "grade", "found"),
    [
        (automatic_gain, "bad", SetupIssue.COMPRESSION),
        (noise_suppression, "bad", SetupIssue.GAIN_DRIFT),
        (noise_gate, "bad", SetupIssue.EXPANSION),
        (np.zeros_like, "bad", FaultKind.SILENCE),
        (lambda heard: np.clip(40 * heard, -1, 1), "bad", FaultKind.OVERLOAD),
        (lambda heard: heard * 0.8 / np.abs(heard).max(), "fair", SetupIssue.LOW_HEADROOM),
        (lambda heard: heard + np.random.default_rng(0).normal(0, 0.0025, heard.shape), "fair", SetupIssue.LOW_SNR),
        (lambda heard: heard + np.random.default_rng(0).normal(0, 0.01, heard.shape), "bad", SetupIssue.LOW_SNR),
        (lambda heard: np.random.default_rng(0).normal(0, 0.001, heard.shape), "bad", FaultKind.NOT_HEARD),
    ],
)
def test_the_verdict_names_what_is_wrong(alter, grade, found):
    report = try_setup(AlteredRig(alter))
    gravest = report.findings[0]
    assert report.grade == grade and (gravest.fault.kind if gravest.fault else gravest.issue) is found


def test_an_external_source_gets_a_level_and_no_background(virtual_rig):
    virtual_rig.excitation = Excitation("external")
    report = try_setup(virtual_rig)
    assert (report.grade, report.floor_db, report.snr_db) == ("good", None, ())
    assert report.findings[0].issue is SetupIssue.EXTERNAL_SOURCE


def test_it_is_not_ready_if_the_takes_would_be_refused():
    rig = AlteredRig(np.copy)
    rig.faults.extend([None, "bang", None])
    assert try_setup(rig).verdict.startswith("Usable, but it could be better. One of two trial takes was refused")
    rig.faults.extend([None, "bang", "bang"])
    report = try_setup(rig)
    assert report.grade == "bad" and "Two trial takes were refused. Bang" in report.verdict

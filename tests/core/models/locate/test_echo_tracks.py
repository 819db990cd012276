from dataclasses import replace

import numpy as np
import pytest

from solomic import Recording
from solomic.data.geometry import Geometry
from solomic.data.space import Space
from solomic.features.cepstrum import log_power
from solomic.features.echogram import DELAYS_S, Echogram
from solomic.features.spectra import BIN_HZ, analyse
from solomic.features.training_set import TrainingSet
from solomic.models.echoes.image_sources import SOUND_M_S, find_tracks
from solomic.models.positions.terms.tracks import EchoTracks
from support.rooms import AZIMUTH, RATE, ROOM, fit, heard, on_arm, training_set, voice

HERTZ = np.arange(1601) * BIN_HZ


def with_echoes(delays, amplitude=0.3):
    return log_power(np.abs(1 + amplitude * np.exp(-2j * np.pi * np.outer(delays, HERTZ)).sum(0)) ** 2)


def test_an_echo_shows_at_its_delay_with_its_amplitude():
    echogram = Echogram(with_echoes([0.0123])[None], 1400)
    assert DELAYS_S[echogram.contrast.argmax()] == pytest.approx(0.0123, abs=5e-5)
    assert echogram.at(np.array([[0.0123]]))[0].ravel() == pytest.approx([0.3] * 5, abs=0.03)


@pytest.mark.parametrize("known", [True, False])
def test_the_tracks_of_two_images_are_found_on_a_floor(known):
    rng, microphone = np.random.default_rng(0), np.array([0.4, -0.8, 0.6])
    images = np.array([[0.4, -0.8, -2.9], [-3.4, -0.8, 0.6]])

    def delays(xy):
        x = np.c_[xy, np.zeros(len(xy))]
        paths = np.linalg.norm(x[:, None] - images, axis=-1) - np.linalg.norm(x - microphone, axis=1)[:, None]
        return paths / SOUND_M_S

    positions, between = rng.uniform(1, 3, (25, 2)), rng.uniform(1.2, 2.8, (10, 2))
    spectra = np.array([with_echoes(row) for row in delays(positions)]) + 0.3 * rng.standard_normal((25, len(HERTZ)))
    geometry = Geometry(microphone_m=tuple(microphone)) if known else Geometry()
    found = find_tracks(Space.of(["x_m", "y_m"]), positions, Echogram(spectra, 1400), geometry, 1.0).delays(between)
    assert np.abs(found[:, :, None] - delays(between)[:, None]).max(0).min(0) == pytest.approx([0, 0], abs=3e-5)


def test_tracks_carry_an_arc_of_coarse_steps():
    rng, angles = np.random.default_rng(1), np.arange(10.0, 81, 10)
    room = replace(ROOM, t60=0.2)
    localizer = fit(training_set(angles, [on_arm(angle) for angle in angles], room=room)).localizer
    assert isinstance(localizer.terms[-1], EchoTracks)
    truths = rng.uniform(12, 78, 8)
    # Without the network, which by itself wins back much of what the tracks do.
    queries = [analyse(heard(on_arm(angle), rng, 3, room, voice), ripples=None) for angle in truths]

    def median_error(localizer):
        return np.median([abs(localizer.match(q, RATE).position[0] - a) for q, a in zip(queries, truths, strict=True)])

    assert median_error(localizer) < min(0.3, median_error(replace(localizer, terms=localizer.terms[:-1])) / 2)


def test_a_room_without_single_echoes_gets_no_tracks():
    rng, angles = np.random.default_rng(2), np.arange(0.0, 80, 10)
    responses = rng.standard_normal((len(angles), 4000)) * np.exp(-np.arange(4000) / 600)

    spectra = [analyse(Recording(response, RATE), is_response=True) for response in responses]
    localizer = fit(TrainingSet.in_memory(AZIMUTH, angles[:, None], spectra, RATE)).localizer
    assert not any(isinstance(term, EchoTracks) for term in localizer.terms)


def test_long_stretches_leave_positions_to_find_tracks_in():
    angles = np.arange(10.0, 81, 3)
    data = training_set(angles, [on_arm(angle) for angle in angles], room=replace(ROOM, t60=0.2), seconds=2)
    localizer = fit(replace(data, groups=np.arange(len(angles)) // 4)).localizer
    assert isinstance(localizer.terms[-1], EchoTracks)

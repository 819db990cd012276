"""Fixtures for every test: private settings, and one small project trained in the virtual room."""

import os
import shutil
import signal
from contextlib import closing
from types import SimpleNamespace

import pytest

from solomic import Calibration
from solomic.simulation import examples
from support.receivers import Broker, OscReceiver
from support.virtual_room import heard_at, labelled_files, quick_rig, recorded_project

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# A shell's background job ignores Ctrl+C, and so would the commands that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_settings(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("settings")
    monkeypatch.setenv("SOLOMIC_SETTINGS", str(folder))
    return folder


@pytest.fixture(scope="session")
def trained_path(tmp_path_factory):
    """10° to 40° in steps of 1°, two passes. Do not change the file."""
    with recorded_project(tmp_path_factory.mktemp("trained") / "room.h5") as calibration:
        calibration.train()
    return calibration.path


@pytest.fixture(scope="session")
def trained_project(trained_path):
    with Calibration.open(trained_path, read_only=True) as calibration:
        yield calibration


@pytest.fixture
def project_copy(trained_path, tmp_path):
    """The trained project, open for changes."""
    with Calibration.open(shutil.copy(trained_path, tmp_path / "room.h5")) as calibration:
        yield calibration


@pytest.fixture(scope="session")
def places_path(tmp_path_factory):
    """The living room's five places, trained. Do not change the file."""
    with examples.create("living-room", tmp_path_factory.mktemp("places") / "home.h5") as calibration:
        return calibration.path


@pytest.fixture
def places_copy(places_path, tmp_path):
    with Calibration.open(shutil.copy(places_path, tmp_path / "home.h5")) as calibration:
        yield calibration


@pytest.fixture(scope="session")
def two_microphones_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batches")
    with Calibration.from_files(folder / "room.h5", labelled_files(folder / "monday", range(20, 30))) as calibration:
        calibration.import_files(labelled_files(folder / "friday", range(21, 29, 2), seed=50, colour=(1, -0.7)))
        calibration.train()
    return calibration.path


@pytest.fixture
def two_microphones(two_microphones_path, tmp_path):
    """Trained on two imports, 20° to 29° and four takes from another microphone. Open for changes."""
    with Calibration.open(shutil.copy(two_microphones_path, tmp_path / "two.h5")) as calibration:
        yield calibration


@pytest.fixture(scope="session")
def stuck_path(tmp_path_factory):
    """Trained on takes whose source never moved."""
    with Calibration.create(tmp_path_factory.mktemp("stuck") / "stuck.h5", "azimuth_deg") as project:
        for step in range(7):
            project.add(heard_at(20, seed=step), 10 * step)
        project.train()
        return project.path


@pytest.fixture
def virtual_rig():
    return quick_rig(seed=1)


@pytest.fixture
def osc_receiver():
    with closing(OscReceiver()) as receiver:
        yield receiver


@pytest.fixture
def kept_passwords(monkeypatch):
    """A keyring in memory, in place of this computer's own."""
    kept = {}
    store = SimpleNamespace(
        priority=5,
        get_password=lambda _, name: kept.get(name),
        set_password=lambda _, name, password: kept.update({name: password}),
    )
    monkeypatch.setattr("keyring.get_keyring", lambda: store)
    monkeypatch.setattr("solomic.outputs.passwords._typed", {})
    monkeypatch.delenv("SOLOMIC_MQTT_PASSWORD", raising=False)
    return kept


@pytest.fixture
def broker(tmp_path_factory, kept_passwords):
    made = Broker(tmp_path_factory.mktemp("broker"))
    try:
        made.start()
        yield made
    finally:
        made.stop()

"""Fixtures for every test: private settings, and one small project trained in the virtual room."""

import os
import shutil

import pytest

from solomic import Calibration
from support.virtual_room import quick_rig, recorded_project

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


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


@pytest.fixture
def virtual_rig():
    return quick_rig(seed=1)

import json
import shutil
from dataclasses import replace

import pytest

from solomic import Calibration
from solomic.models.settings import PRESETS, Settings
from solomic_app.cli import main


@pytest.fixture
def path(trained_path, tmp_path):
    return str(shutil.copy(trained_path, tmp_path / "room.h5"))


def train(path, capsys, options):
    assert main(["train", path, "--json", *options.split()]) == 0
    with Calibration.open(path, read_only=True) as calibration:
        return json.loads(capsys.readouterr().out), calibration.project.settings


def test_settings_are_kept_until_they_are_reset(path, capsys):
    printed, settings = train(path, capsys, "--preset 2011 --epsilon 2.5 --band 100:900 --no-keep-level --lags 40")
    assert (printed["epsilon"], printed["band_hz"], printed["features"]) == (2.5, [100, 900], "covariance")
    expected = replace(PRESETS["2011"].settings, epsilon=2.5, band_hz=(100, 900), keep_level=False, lags=40)
    assert settings == expected
    _, settings = train(path, capsys, "--epsilon auto --eigenvectors 1,3 --kernel direct")
    assert settings == replace(expected, epsilon=None, eigenvectors=(1, 3), kernel="direct")
    assert train(path, capsys, "--preset default")[1] == Settings()


def test_a_bad_value_gets_a_sentence_and_changes_nothing(path, capsys):
    assert main(["train", path, "--band", "900:100"]) == 1
    assert "low edge first" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["train", path, "--band", "wide"])
    assert "write it as LOW:HIGH or 'auto', not 'wide'" in capsys.readouterr().err
    with Calibration.open(path, read_only=True) as calibration:
        assert (calibration.status.model, calibration.project.settings) == ("current", Settings())

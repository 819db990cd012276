from dataclasses import fields

import numpy as np
import pytest

from solomic import InputError
from solomic.models.settings import HELP, PRESETS, Settings
from solomic.project import codec


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"epsilon": 0}, "ε is 0"),
        ({"epsilon": float("nan")}, "ε is nan"),
        ({"epsilon": "1"}, "Give a number"),
        ({"band_hz": (2000, 100)}, "low edge first"),
        ({"band_hz": (100, 90_000)}, "24000 Hz"),
        ({"band_hz": 100}, "two frequencies"),
        ({"features": "mfcc"}, "spectrum, envelope, covariance"),
        ({"lags": None}, "whole number"),
        ({"neighbours": 2.5}, "whole number from 1 to 100"),
        ({"eigenvectors": (0,)}, "from 1 to 10"),
        ({"eigenvectors": (1, 1)}, "once"),
    ],
)
def test_a_bad_value_is_refused_with_the_remedy(given, words):
    with pytest.raises(InputError, match=words):
        Settings(**given)


def test_equal_settings_are_stored_alike():
    loose = Settings(epsilon=2, band_hz=np.array([100, 900]), eigenvectors=[np.int64(1)])
    assert codec.to_json(loose) == codec.to_json(Settings(epsilon=2.0, band_hz=(100.0, 900.0), eigenvectors=(1,)))
    for preset in PRESETS.values():
        assert codec.from_json(codec.to_json(preset.settings), Settings) == preset.settings


def test_every_setting_is_explained():
    assert list(HELP) == [field.name for field in fields(Settings)]

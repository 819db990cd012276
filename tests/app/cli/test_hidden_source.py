import json

import pytest

from solomic_app.cli import main


def test_listen_hears_a_talker_in_the_virtual_room(trained_path, capsys):
    assert main(["listen", str(trained_path), "--hidden", "22.4", "--voice", "3", "--seconds", "2", "--json"]) == 0
    found = [json.loads(line)["position"] for line in capsys.readouterr().out.splitlines()]
    assert [position for position in found if position][-1]["azimuth_deg"] == pytest.approx(22.4, abs=0.5)


@pytest.mark.parametrize(
    ("options", "words"), [(["--voice"], "Add --hidden"), (["--hidden=20", "--offset=15"], "0.15")]
)
def test_options_that_make_no_sense_are_explained(trained_path, capsys, options, words):
    assert main(["listen", str(trained_path), *options]) == 1
    assert words in capsys.readouterr().err

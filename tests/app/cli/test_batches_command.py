import json

import pytest

from solomic_app.cli import main


@pytest.fixture
def solomic(two_microphones, capsys):
    two_microphones.close()

    def run(command, *arguments):
        status = main([command, str(two_microphones.path), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_check_names_the_batch_from_another_microphone_and_its_import_is_undone(solomic):
    status, out, _ = solomic("check")
    assert status == 1 and "Batch 2 disagrees with batch 1" in out and "--exclude 2" in out
    assert "Batch 2, imported from friday.csv" in solomic("info")[1]
    assert "4 takes, excluded" in solomic("batches", "--exclude", 2)[1]
    assert json.loads(solomic("batches", "--include", 2, "--json")[1])["model"] == "current"
    assert json.loads(solomic("check", "--json")[1])["disagreements"][0]["cause"] == "coloured"

    assert "4 takes, import undone\nThe model is out of date" in solomic("batches", "--undo-import")[1]
    assert "no batch 7" in solomic("batches", "--undo-import", 7)[2]
    solomic("train")
    assert solomic("check")[0] == 0

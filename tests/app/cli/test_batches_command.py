import json

import pytest

from solomic_app.cli import main, prompts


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


def test_erasing_asks_first_and_then_is_for_good(solomic, two_microphones, monkeypatch):
    before = two_microphones.path.read_bytes()
    assert "Say what to erase" in solomic("erase")[2] and "no batch 7" in solomic("erase", "--batch", 7)[2]
    status, _, error = solomic("erase", "--batch", 2)
    assert status == 1 and "4 takes" in error and "--yes" in error
    monkeypatch.setattr(prompts, "can_ask", lambda: True)
    monkeypatch.setattr(prompts, "read_answer", lambda _: "n")
    assert solomic("erase", "--audio")[0] == 130 and two_microphones.path.read_bytes() == before

    erased = json.loads(solomic("erase", "--batch", 2, "--yes", "--json")[1])
    assert erased == {"erased": "batch", "takes": [11, 12, 13, 14], "model": "current"}
    monkeypatch.setattr(prompts, "read_answer", lambda _: "y")
    assert solomic("erase", "--audio")[0] == 0 and "no audio" in solomic("erase", "--audio")[1]
    assert not any(take["has_audio"] for take in json.loads(solomic("info", "--json")[1])["takes"])
    assert "4 takes, erased" in solomic("batches")[1] and solomic("check")[0] == 0


def test_a_failed_training_leaves_the_file_as_it_was(solomic, two_microphones):
    for batch in (1, 2):
        solomic("batches", "--exclude", batch)
    before = two_microphones.path.read_bytes()
    assert solomic("train", "--arm", 2, "--epsilon", 3)[0] == 1 and two_microphones.path.read_bytes() == before

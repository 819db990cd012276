import json
from pathlib import Path

import pytest
import soundfile

from solomic import PLACES, Calibration
from solomic_app.cli import main
from support.meetings import RATE, Table


def test_stored_timelines_are_written_with_their_corrections_and_name_a_transcript(tmp_path, monkeypatch, capsys):
    def export(*arguments, status=0):
        assert main(["export", "room.h5", "--overwrite", *arguments]) == status
        printed = capsys.readouterr()
        return printed.err if status else Path(arguments[1]).read_text()

    monkeypatch.chdir(tmp_path)
    table = Table(seed=1)
    for name, seats in (("monday.wav", [0, 1] * 2), ("friday.wav", [1, 0] * 2)):
        soundfile.write(name, table.meeting(seats)[0].samples, RATE)
    Calibration.create("room.h5", PLACES).close()
    assert "solomic discover" in export("--turns", "a.rttm", status=1)
    with Calibration.open("room.h5") as room:
        first, _, third, _ = room.discover("monday.wav").turns
        room.rename_place(first.place, "Chen Li")
        room.reassign_turn(room.discovery.turns[2], "Guest")
    rows = [line.split() for line in export("--turns", "a.rttm").splitlines()]
    assert [row[7] for row in rows] == ["Chen_Li", "2", "Guest", "2"]
    assert float(rows[2][3]) == pytest.approx(third.start, abs=1e-3)

    with Calibration.open("room.h5") as room:
        room.discover("friday.wav")
    Path("monday.wav").unlink()  # Nothing is analysed again.
    assert "--recording=2  friday.wav" in export("--turns", "a.csv", status=1)
    assert "monday" not in export("--turns", "a.csv", "--recording", "2")
    segments = [{"start": turn.start, "end": turn.end, "text": "R&D"} for turn in (first, third)]
    Path("monday.json").write_text(json.dumps({"segments": segments}))
    named = export("--turns", "a.vtt", "--transcript", "monday.json", "--recording", "monday.wav")
    assert [line for line in named.splitlines() if "<v" in line] == ["<v Chen Li>R&amp;D", "<v Guest>R&amp;D"]
    assert "--turns" in export("--transcript", "monday.json", status=1)
    assert "--transcript" in export("--turns", "a.srt", "--recording", "1", status=1)

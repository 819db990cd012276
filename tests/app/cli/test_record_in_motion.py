import json
import os
import sys
import threading

import pytest

from solomic_app.cli import main, prompts
from support.virtual_room import RATE

VIRTUAL = ["--virtual", "--rate", str(RATE)]


def test_a_pass_in_motion_completes_the_plan(tmp_path, capsys):
    command = ["record", str(tmp_path / "room.h5"), "--plan", "0:5:1", "--continuous", "5", *VIRTUAL]
    assert main([*command, "--json"]) == 0
    angles = [json.loads(line)["position"]["azimuth_deg"] for line in capsys.readouterr().out.splitlines()]
    assert angles == sorted(angles) and angles[0] == 0 and angles[-1] > 4.5
    assert main(command) == 0 and f"complete: {len(angles)} takes" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--plan", "0:9:1", "--continuous", "0"], "5 to 600 s"),
        (["--plan", "0:9:1", "--continuous", "9", "--wait", "3"], "no timer"),
        (["--plan", "0:9:1", "--marks", "3"], "by hand"),
        (["--positions", "0", "9", "4", "--continuous", "9"], "one arc or line"),
    ],
)
def test_a_wrong_request_creates_no_project(tmp_path, capsys, options, words):
    assert main(["record", str(tmp_path / "room.h5"), *options, *VIRTUAL]) == 1
    assert words in capsys.readouterr().err and not (tmp_path / "room.h5").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_space_is_heard_without_enter(monkeypatch):
    keyboard, terminal = os.openpty()
    pressed = threading.Event()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with prompts.on_space(pressed.set):
            keys.write(b" ")
            assert pressed.wait(10)

import sys

import pytest

from solomic_app.cli import console


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_progress_bar_is_drawn_only_on_a_terminal(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with console.progress_bar(delay=0) as progress:
        progress("Working", 0.5)
    assert bool(capsys.readouterr().err) == is_terminal

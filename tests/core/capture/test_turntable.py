import sys
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solomic import Cancelled, DeviceError, InputError
from solomic.capture.preferences import Preferences
from solomic.capture.sound_card import SoundCard
from solomic.capture.turntable import Turntable, TurntableSettings

NOTE_ARGUMENTS = "import sys; print(*sys.argv[2:], sep='|', file=open(sys.argv[1], 'a'), flush=True)"


def rig_with(script, *arguments, **changes):
    table = TurntableSettings(sys.executable, ("-Sc", script, *map(str, arguments)), **{"settle": 0} | changes)
    return SoundCard(Preferences(turntable=table))


@pytest.mark.parametrize(
    ("approach", "sent"), [("increasing", "8 10 11.5 -12 -10"), ("decreasing", "12 10 13.5 11.5 -10")]
)
def test_every_stop_is_approached_from_one_side(tmp_path, approach, sent):
    rig = rig_with(NOTE_ARGUMENTS, tmp_path / "log", approach=approach)
    for angle in (10, 11.5, 11.5, 350):
        rig.move({"azimuth_deg": angle})
    assert (tmp_path / "log").read_text().split() == sent.split()


def test_arguments_reach_the_program_untouched_by_any_shell(tmp_path):
    rig_with(NOTE_ARGUMENTS, tmp_path / "log", "a b; $HOME", run_up=0).move({"azimuth_deg": 5})
    assert (tmp_path / "log").read_text() == "a b; $HOME|5\n"


def test_a_table_is_not_moved_when_the_source_is_placed_by_hand(tmp_path):
    rig_with(NOTE_ARGUMENTS, tmp_path / "log").placed({"azimuth_deg": 5})
    assert not (tmp_path / "log").exists()


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-360, 360), st.floats(-200, 0), st.floats(1, 400))
def test_neither_a_stop_nor_its_run_up_lies_beyond_the_limits(label, lowest, highest):
    try:
        angle = Turntable(TurntableSettings("table", lowest=lowest, highest=highest)).target(label)
    except InputError as error:
        assert "cannot reach" in str(error) and highest - lowest < 362.001
    else:
        assert lowest <= angle - 2 and angle <= highest
        assert (angle - label + 180) % 360 == pytest.approx(180)


def test_failures_are_named():
    with pytest.raises(DeviceError, match=r"on its way to 3° \(motor stalled\)"):
        rig_with("raise SystemExit('motor stalled')").move({"azimuth_deg": 5})
    with pytest.raises(DeviceError, match=r"did not reach 3° within 0\.2 s"):
        rig_with("import time; time.sleep(600)", time_limit=0.2).move({"azimuth_deg": 5})
    with pytest.raises(DeviceError, match="cannot be started"):
        SoundCard(Preferences(turntable=TurntableSettings("no-such-program"))).move({"azimuth_deg": 5})


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that a program can answer")
def test_stop_lets_the_program_halt_its_motor(tmp_path):
    script = (
        "import os, signal, sys, time; log = sys.argv[1]\n"
        "signal.signal(signal.SIGTERM, lambda *_: sys.exit(os.mkdir(log + '/halted')))\n"
        "os.mkdir(log + '/turning'); time.sleep(600)"
    )
    rig = rig_with(script, tmp_path)
    with pytest.raises(Cancelled):
        rig.move(
            {"azimuth_deg": 5}, lambda *_: (tmp_path / "turning").exists() and threading.Thread(target=rig.stop).start()
        )
    assert (tmp_path / "halted").exists()


def test_a_python_script_starts_and_stop_ends_its_children_too(tmp_path):
    motor = f"import time\nwhile True: open({str(tmp_path / 'steps')!r}, 'a').write('.'); time.sleep(0.01)"
    script = f"import subprocess, sys; subprocess.run([sys.executable, '-Sc', {motor!r}])"
    (tmp_path / "turn.py").write_text(script, encoding="utf-8")
    rig = SoundCard(Preferences(turntable=TurntableSettings(str(tmp_path / "turn.py"))))
    with pytest.raises(Cancelled):
        rig.move({"azimuth_deg": 5}, lambda *_: (tmp_path / "steps").exists() and rig.stop())
    time.sleep(0.1)
    steps = (tmp_path / "steps").stat().st_size
    time.sleep(0.3)
    assert (tmp_path / "steps").stat().st_size == steps

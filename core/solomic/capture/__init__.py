"""Recording takes with a loudspeaker and microphones.

When Record is pressed, the window or the command calls `Run.record` (run.py). For each open stop of the plan it:

1. gets the source there, by key, timer or turntable (stepping.py, turntable.py);
2. plays the excitation and records it (`record_take` in taking.py) through a `Rig` (rig.py), which is the
   `SoundCard` or the virtual room of `solomic.simulation`;
3. looks for faults such as clipping or a bang (checks.py);
4. stores the take in the project, as excluded if it has a fault, and then records that stop again.

A source that does not stop is recorded by motion_recorder.py, and a named place by teaching.py. The set-up test, the
pilot and the morning check record takes that are not kept. sound_analysis.py prepares any of them for the eye.
"""

from solomic.capture.checks import LEAST_SNR_DB
from solomic.capture.devices import (
    Device,
    DeviceName,
    Direction,
    default_input,
    device_named,
    find_device,
    scan_devices,
)
from solomic.capture.excitation import LOUDEST_DB, QUIETEST_DB, Excitation
from solomic.capture.morning_check import (
    CheckedPosition,
    CheckResult,
    MorningCheck,
    PlaceCheck,
    PlaceCheckResult,
    PlaceTry,
    error_text,
    positions_to_check,
)
from solomic.capture.pilot import Pilot, PilotResult
from solomic.capture.playback import play_back, play_parts
from solomic.capture.portaudio import serve_portaudio
from solomic.capture.preferences import Preferences
from solomic.capture.program import command_for
from solomic.capture.readiness import microphone_warning, why_unrecordable
from solomic.capture.reverberation import LEAST_DECAY_DB, Reverberation
from solomic.capture.rig import Rig, record_query
from solomic.capture.run import Run, RunEnding, RunState
from solomic.capture.setup_test import SetupReport, try_setup
from solomic.capture.sound_analysis import Response, SoundAnalysis, Spectrogram, Spectrum, Waveform, analyse_sound
from solomic.capture.sound_card import SoundCard
from solomic.capture.stepping import (
    LONGEST_PASS_SECONDS,
    SHORTEST_PASS_SECONDS,
    Stepping,
    next_trajectory,
    redo_take,
    skip_stop,
    top_up,
)
from solomic.capture.taking import EXTRA_SECONDS, CheckedTake
from solomic.capture.teaching import WALK_SECONDS, TeachingPhase, TeachingState, teach
from solomic.capture.trajectory import straight_line
from solomic.capture.turntable import TurntableSettings
from solomic.capture.user_settings import settings_folder

__all__ = [
    "EXTRA_SECONDS",
    "LEAST_DECAY_DB",
    "LEAST_SNR_DB",
    "LONGEST_PASS_SECONDS",
    "LOUDEST_DB",
    "QUIETEST_DB",
    "SHORTEST_PASS_SECONDS",
    "WALK_SECONDS",
    "CheckResult",
    "CheckedPosition",
    "CheckedTake",
    "Device",
    "DeviceName",
    "Direction",
    "Excitation",
    "MorningCheck",
    "Pilot",
    "PilotResult",
    "PlaceCheck",
    "PlaceCheckResult",
    "PlaceTry",
    "Preferences",
    "Response",
    "Reverberation",
    "Rig",
    "Run",
    "RunEnding",
    "RunState",
    "SetupReport",
    "SoundAnalysis",
    "SoundCard",
    "Spectrogram",
    "Spectrum",
    "Stepping",
    "TeachingPhase",
    "TeachingState",
    "TurntableSettings",
    "Waveform",
    "analyse_sound",
    "command_for",
    "default_input",
    "device_named",
    "error_text",
    "find_device",
    "microphone_warning",
    "next_trajectory",
    "play_back",
    "play_parts",
    "positions_to_check",
    "record_query",
    "redo_take",
    "scan_devices",
    "serve_portaudio",
    "settings_folder",
    "skip_stop",
    "straight_line",
    "teach",
    "top_up",
    "try_setup",
    "why_unrecordable",
]

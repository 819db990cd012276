"""The bundle's entry point: the `solomic` command, after what only a bundle has to put right."""

import ctypes
import ctypes.util
import os
import sys
from pathlib import Path

from solomic_app.cli import main

LIBRARIES = Path(getattr(sys, "_MEIPASS", ""))
SPARE = LIBRARIES / "spare"
find_system_library = ctypes.util.find_library


def system_has(library: str) -> bool:
    """Loads it if so."""
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def find_library(name: str) -> str | None:
    """Sounddevice asks the system for PortAudio, and would miss the bundle's."""
    if name != "portaudio":
        return find_system_library(name)
    # The system's own ALSA knows its plug-ins for PulseAudio and PipeWire, and its JACK matches its server.
    if not system_has("libasound.so.2"):
        os.environ["ALSA_CONFIG_DIR"] = str(SPARE / "alsa")
        ctypes.CDLL(str(SPARE / "libasound.so.2"))
    if not system_has("libjack.so.0"):
        ctypes.CDLL(str(SPARE / "libjack.so.0"))
    return str(LIBRARIES / "libportaudio.so.2")


def restore_library_path() -> None:
    """Other programs, such as a turntable's, must not load the bundle's libraries."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    # The sound card's process is this program again, and has to set the path up afresh.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    if sys.platform == "linux":
        ctypes.util.find_library = find_library
        restore_library_path()
    sys.exit(main())

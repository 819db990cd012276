"""Localizing a stream of sound, ten readings a second.

`Listener` (listener.py) serves the command and the window. It takes blocks from an `AudioInput` (inputs.py), cuts
them into ticks (following.py), runs the network on those that need it (encoder.py), locates each (readers.py), steadies
the answers (tracker.py, place_tracker.py), notes which places are occupied (presence.py), and hands each `Reading` to
`solomic.outputs`. `Learner` adds what is said to the places.
"""

from solomic.live.following import READINGS_PER_SECOND, follow, follow_file
from solomic.live.inputs import AudioInput
from solomic.live.learner import Learner
from solomic.live.listener import Listener
from solomic.live.presence import DAY_SECONDS, DayLog
from solomic.live.readers import SHORT_SECONDS
from solomic.live.speech import SpeechSegment
from solomic.live.streams import STREAM_PASSWORD_VARIABLE, STREAM_VARIABLE, Stream
from solomic.results.reading import Changes, Reading

__all__ = [
    "DAY_SECONDS",
    "READINGS_PER_SECOND",
    "SHORT_SECONDS",
    "STREAM_PASSWORD_VARIABLE",
    "STREAM_VARIABLE",
    "AudioInput",
    "Changes",
    "DayLog",
    "Learner",
    "Listener",
    "Reading",
    "SpeechSegment",
    "Stream",
    "follow",
    "follow_file",
]

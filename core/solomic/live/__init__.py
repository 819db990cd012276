"""A stream of sound in, ten readings a second out."""

from solomic.data.reading import Reading
from solomic.live.following import follow, follow_file
from solomic.live.learner import Learner
from solomic.live.listener import Listener
from solomic.live.presence import Day
from solomic.live.sources import Source
from solomic.live.speech import Speech

__all__ = ["Day", "Learner", "Listener", "Reading", "Source", "Speech", "follow", "follow_file"]

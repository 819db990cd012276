"""A stream of sound in, ten estimates a second out."""

from solomic.live.following import follow, follow_file
from solomic.live.listening import keep_listening

__all__ = ["follow", "follow_file", "keep_listening"]

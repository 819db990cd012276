"""A stream of sound in, ten estimates a second out."""

from solomic.live.following import Reading, follow, follow_file

__all__ = ["Reading", "follow", "follow_file"]

"""A stream of sound in, ten estimates a second out."""

from solomic.live.following import follow, follow_file, follow_windows

__all__ = ["follow", "follow_file", "follow_windows"]

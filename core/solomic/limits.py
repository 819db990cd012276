"""The sizes that Solomic accepts. Checks run on headers and counts, before any audio is read."""

import math

from solomic.errors import InputError

MAX_TAKES = 20_000
MAX_POSITIONS = 5_000
MAX_PLACES = 100
MAX_NAME_LETTERS = 100
MAX_CHANNELS = 8
MIN_SECONDS = 0.25
MAX_SECONDS = 300.0
MAX_DISCOVERY_HOURS = 24
MAX_SAMPLES = 2**27
MIN_RATE = 8_000
MAX_RATE = 192_000


def check_format(rate: float, channels: int) -> None:
    """Refuse a sample rate or a number of channels that is out of range."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"The sample rate is {rate:g} Hz. Resample to between {MIN_RATE} and {MAX_RATE} Hz.")
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"The recording has {channels} channels. Choose 1 to {MAX_CHANNELS} of them.")


def check_audio(frames: int, rate: float, channels: int) -> None:
    """Refuse a recording that is too large to be one take or one query."""
    check_format(rate, channels)
    longest = min(MAX_SECONDS, MAX_SAMPLES / rate / channels)
    if frames > longest * rate:
        # Rounded apart, so that the two never read alike.
        lasts, most = math.ceil(10 * frames / rate) / 10, math.floor(longest)
        raise InputError(f"The recording lasts {lasts:g} s. Cut it to at most {most} s.")


def check_discovery(seconds: float) -> None:
    """Refuse a recording that is too long to be discovered in one run."""
    if seconds > 3_600 * MAX_DISCOVERY_HOURS + 1:
        hours = math.ceil(seconds / 360) / 10
        raise InputError(
            f"That is {hours:g} hours of sound or more, and a recording can be up to {MAX_DISCOVERY_HOURS} hours long. "
            "Discover it in parts: later ones join the places of the first."
        )


def check_size(takes: int, positions: int) -> None:
    """Refuse more takes or positions than a project holds."""
    for count, most, what in ((takes, MAX_TAKES, "takes"), (positions, MAX_POSITIONS, "positions")):
        if count > most:
            raise InputError(f"That makes {count:,} {what}, and a project holds {most:,}. Use fewer, or split it.")


def check_places(count: int) -> None:
    """Refuse more named places than a project holds."""
    if count > MAX_PLACES:
        raise InputError(f"That makes {count:,} places, and a project holds {MAX_PLACES}. Merge some, or split it.")

"""Takes the latest sound from a window of a stream."""

import scipy  # loads its modules on first use, which keeps them off the start

from solomic.data.take import Recording


def latest(window: Recording, seconds: float) -> Recording:
    """The end of a window."""
    return window.part(max(window.frames - round(seconds * window.rate), 0), window.frames)


def resampled(window: Recording, rate: int) -> Recording:
    """A short window at another sample rate. It rings at its very ends."""
    length = round(window.seconds * rate)
    spectrum = scipy.fft.rfft(window.samples, axis=0) * (length / window.frames)
    return Recording.accepted(scipy.fft.irfft(spectrum, length, axis=0), rate)

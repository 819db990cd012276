"""The four plots of one recording: waveform, spectrogram, spectrum over the noise floor, and impulse response."""

import numpy as np
from PySide6.QtCore import QRectF

from solomic.capture import LEAST_DECAY_DB, Response, Reverberation, Spectrogram, Spectrum, Waveform
from solomic_app.gui.plots.base import Numbers, Plot
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.plots.heading import Key

_SHOWN_DB = 80  # below the highest level
_FULL_SCALE = 0.999


class WaveformPlot(Plot[Waveform]):
    """Shows the samples' range against time, and the part of a take that is analysed."""

    title = "Waveform"

    def draw(self, data: Waveform) -> None:
        peak = max(float(data.highest.max()), -float(data.lowest.min()), 1e-6)
        ink = self.colours.bad if peak >= _FULL_SCALE else self.colours.accent
        self.curve(data.seconds.repeat(2), 100 * np.column_stack([data.lowest, data.highest]).ravel(), ink, 1)
        for seconds in data.analysed or ():
            self.rule(self.colours.text, seconds)
        keys = [Key("part used", "dashes", self.colours.text)] if data.analysed else []
        self.heading.say(self.title, keys, "It reaches full scale." if peak >= _FULL_SCALE else "")
        self.across.describe("time (s)")
        self.up.describe("% of full scale")
        # In steps, so that a live plot's scale stands still.
        limit = 100 * 2 ** np.ceil(np.log2(peak))
        self.frame(data.seconds, (-limit, limit), margin=0.01)

    def numbers(self, data: Waveform) -> Numbers:
        return ["time_s", "lowest", "highest"], np.column_stack([data.seconds, data.lowest, data.highest])


class SpectrogramPlot(Plot[Spectrogram]):
    """Shows the level as an image of frequency against time."""

    title = "Spectrogram"

    def draw(self, data: Spectrogram) -> None:
        low, high = np.log10(data.edges_hz[[0, -1]])
        colouring = Colouring("dBFS/Hz", *_level_range(data.levels_db, 40), "image")
        self.image(data.levels_db, colouring, QRectF(0, low, data.seconds, high - low))
        self.across.describe("time (s)")
        self.up.describe("frequency (Hz)", logarithmic=True)
        self.frame((0, data.seconds), (low, high), margin=0)

    def numbers(self, data: Spectrogram) -> Numbers:
        centres = np.sqrt(data.edges_hz[:-1] * data.edges_hz[1:])
        seconds = (np.arange(len(data.levels_db)) + 0.5) * data.seconds / len(data.levels_db)
        return ["time_s", *(f"{hz:.1f}_hz_db" for hz in centres)], np.column_stack([seconds, data.levels_db])


class SpectrumPlot(Plot[Spectrum]):
    """Shows the sound's spectrum over that of the background, on a logarithmic frequency axis."""

    title = "Spectrum"

    def draw(self, data: Spectrum) -> None:
        hz, colours = np.log10(data.hz), self.colours
        if data.floor_db is None:
            self.heading.say(self.title, remark="No noise floor: the sound has no pause.")
        else:
            self.curve(hz, data.floor_db, colours.muted, 1.2)
            keys = [Key("sound", "line", colours.accent), Key("noise floor", "line", colours.muted)]
            self.heading.say(self.title, keys)
        self.curve(hz, data.levels_db, colours.accent)
        self.across.describe("frequency (Hz)", logarithmic=True)
        self.up.describe("level (dBFS/Hz)")
        levels = data.levels_db if data.floor_db is None else np.append(data.levels_db, data.floor_db)
        self.frame(hz, _level_range(levels, 40), margin=0.01)

    def numbers(self, data: Spectrum) -> Numbers:
        floor = [None] * len(data.hz) if data.floor_db is None else data.floor_db
        return ["frequency_hz", "level_db", "noise_floor_db"], zip(data.hz, data.levels_db, floor, strict=True)


class ResponsePlot(Plot[Response]):
    """Shows how an impulse response dies away, and states the reverberation time."""

    title = "Impulse response"

    def draw(self, data: Response) -> None:
        self.curve(1000 * data.seconds, data.levels_db, self.colours.accent, 1)
        self.heading.say(self.title, remark=_reverberation_text(data.reverberation))
        self.across.describe("time (ms)")
        self.up.describe("level (dB re peak)")
        self.frame(1000 * data.seconds, _level_range(data.levels_db, 30), margin=0.02)

    def numbers(self, data: Response) -> Numbers:
        return ["time_s", "level_db"], np.column_stack([data.seconds, data.levels_db])


def _level_range(levels_db: np.ndarray, least_db: float) -> tuple[float, float]:
    """Choose limits in steps of 10 dB, so that a live plot's scale stands still."""
    high = 10 * np.ceil(levels_db.max() / 10)
    return float(np.clip(10 * np.floor(np.percentile(levels_db, 1) / 10), high - _SHOWN_DB, high - least_db)), high


def _reverberation_text(measured: Reverberation) -> str:
    if measured.t60 is not None:
        return f"Reverberation time (T60): {measured.t60:.2f} s"
    if measured.range_db is None:
        return "No reverberation time: there is no steady decay."
    return (
        f"No reverberation time: the decay starts {int(measured.range_db)} dB above the noise, "
        f"and {LEAST_DECAY_DB:.0f} dB are needed."
    )

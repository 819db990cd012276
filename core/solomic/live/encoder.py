"""Runs the network's trunk on a stream: on each frame once at most, and only when something asks for it."""

from collections import deque
from functools import cache
from itertools import groupby

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.data.take import Recording
from solomic.features.room_ripple import RoomRipples
from solomic.features.spectra import Spectra, analyse, squared
from solomic.network import frames
from solomic.network.inference import WINDOW_STEPS, Encoding

# A stream is followed in ticks, each of which brings two of the network's steps.
STEPS_PER_TICK = 2
TICK_SECONDS = STEPS_PER_TICK * frames.STEP_SECONDS
# The latest step that can be encoded is centred this long ago, since its inputs need the frame after it.
LAG_SECONDS = frames.FRAME_SECONDS / 2 + frames.STEP_SECONDS
# The sound that is needed to encode all steps that the network looks at, and which of its steps is the latest.
_LATEST_STEP = WINDOW_STEPS + 2
KEPT_SECONDS = (_LATEST_STEP + 0.5) * frames.STEP_SECONDS + LAG_SECONDS
# The steady noise is that of the last few breaths. A sound stands out of it with 3 dB more, in the mean of some bands.
_FLOOR_SECONDS, _STANDS_OUT, _BANDS = 5.0, 2.0, 16
# Cost: the noise and the loudest channel are looked for anew after so many ticks.
_REVIEW_TICKS = 10
# Another channel takes over only if it is clearly louder, since the network then starts afresh.
_LOUDER_DB = 10.0


class StreamEncoder:
    """Follows the steady noise in one channel of a stream, and keeps the steps that were encoded lately."""

    def __init__(self) -> None:
        self.stands_out = False  # the latest tick is louder than the steady noise
        self.channel, self._ticks = 0, 0
        self._powers: deque[np.ndarray] = deque(maxlen=round(_FLOOR_SECONDS / TICK_SECONDS))
        self._encoded: dict[int, Encoding] = {}  # by the step's number in the stream

    def hear(self, window: Recording) -> None:
        """Take the last `KEPT_SECONDS` of the stream, or as much as there is. Call it at every tick."""
        self._window, self._ticks = window, self._ticks + 1
        length = round(frames.FRAME_SECONDS * window.rate)
        if window.frames < length:
            return
        is_due = len(self._powers) < _REVIEW_TICKS or self._ticks % _REVIEW_TICKS == 0
        if is_due and window.channels > 1:
            levels = window.part(window.frames - length, window.frames).channel_levels_db
            if levels.max() > levels[self.channel] + _LOUDER_DB:
                self.channel, self._encoded = int(levels.argmax()), {}
                self._powers.clear()
        self._powers.append(power := _power(window.samples[-length:, self.channel]))
        if is_due:
            self._floor = frames.noise_floor(np.array(self._powers))
        heard, noise = (one.reshape(_BANDS, -1).sum(1) for one in (power, self._floor))
        self.stands_out = bool((heard / (noise + 1e-20)).mean() > _STANDS_OUT)

    def latest(self, steps: int = WINDOW_STEPS) -> Encoding:
        """The encoding of up to so many of the latest steps."""
        stop = STEPS_PER_TICK * self._ticks - frames.step_count(LAG_SECONDS)
        wanted = range(max(stop - steps, 0), stop)
        self._encoded = {step: one for step, one in self._encoded.items() if step >= stop - WINDOW_STEPS}
        for is_encoded, run in groupby(wanted, self._encoded.__contains__):
            if not is_encoded:
                self._encode(list(run), stop)
        return Encoding.joined([self._encoded[step] for step in wanted])

    def analyse(self, recording: Recording, with_pauses: bool = False, is_speech: bool = False) -> Spectra:
        """What `spectra.analyse` gives for the latest sound of the stream, without encoding that again."""
        return analyse(recording, with_pauses=with_pauses, ripples=self._ripples, is_speech=is_speech)

    def _ripples(self, recording: Recording, slices: int) -> RoomRipples:
        encoding = self.latest(frames.step_count(recording.seconds - LAG_SECONDS))
        mean = encoding.ripples(np.ones((1, len(encoding)))).mean
        return RoomRipples(self.channel, mean[0], mean, encoding.speech_seconds)

    def _encode(self, steps: list[int], stop: int) -> None:
        samples, rate = self._window.samples[:, self.channel], self._window.rate
        if missing := round(KEPT_SECONDS * rate) - len(samples):
            samples = np.pad(samples, (missing, 0), constant_values=samples.mean())
        first = _LATEST_STEP + 1 - stop + steps[0]
        encoding = Encoding.of(samples, rate, range(first, first + len(steps)), self._floor)
        self._encoded |= {step: encoding[index : index + 1] for index, step in enumerate(steps)}


def _power(frame: np.ndarray) -> np.ndarray:
    """What `frames.power` gives for one frame at any sample rate, without the cost of resampling it."""
    return squared(scipy.fft.rfft(frame * _hann(len(frame)))[frames.BINS])


@cache
def _hann(length: int) -> np.ndarray:
    return (np.hanning(length + 1)[:-1] * frames.FRAME / length).astype(np.float32)

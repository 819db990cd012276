"""Runs the network's trunk on a stream: on each frame once at most, and only when something asks for it."""

from collections import deque
from itertools import groupby

import numpy as np

from solomic.data.take import Recording
from solomic.features.room_ripple import RoomRipples, loudest_channel
from solomic.features.spectra import Spectra, analyse
from solomic.network import frames
from solomic.network.inference import WINDOW_STEPS, Encoding

# A stream is followed in ticks, each of which brings two of the network's steps.
STEPS_PER_TICK = 2
TICK_SECONDS = STEPS_PER_TICK * frames.STEP_SECONDS
# The latest step that can be encoded is centred this long ago, since its inputs need the frame after it.
LAG_SECONDS = frames.FRAME_SECONDS / 2 + frames.STEP_SECONDS
# Of a clip of this length, the last two whole frames are those of these steps.
_CLIP_SECONDS, _CLIP_STEPS = 0.275, range(2, 4)
# The steady noise is that of the last few breaths. A sound stands out of it with 3 dB more.
_FLOOR_SECONDS, _STANDS_OUT = 5.0, 2.0
# Cost: the noise and the loudest channel are looked for anew after so many frames.
_REVIEW_FRAMES = 10
# Another channel takes over only if it is clearly louder, since the network then starts afresh.
_LOUDER_DB = 10.0


class StreamEncoder:
    """Keeps the last few seconds of one channel as frames, with the room's steady noise and what is encoded so far."""

    def __init__(self) -> None:
        self.stands_out = False  # the latest tick is louder than the steady noise
        self._start(channel=0)

    def _start(self, channel: int) -> None:
        self.channel = channel
        self._frames = deque([np.zeros(frames.FRAME, np.float32)], WINDOW_STEPS + 2)
        self._powers: deque[np.ndarray] = deque(maxlen=frames.step_count(_FLOOR_SECONDS))
        self._floor = np.zeros(frames.WIDTH, np.float32)
        self._count = 0  # of the frames so far. All but the latest can be encoded.
        self._encoded: dict[int, Encoding] = {}

    def hear(self, window: Recording) -> None:
        """Take the tick with which the window ends. Give it every tick."""
        length = round(_CLIP_SECONDS * window.rate)
        if window.frames < length:
            return
        is_due = self._count < _REVIEW_FRAMES or self._count % _REVIEW_FRAMES == 0
        if is_due and window.channels > 1:
            levels = window.channel_levels_db
            if levels.max() > levels[self.channel] + _LOUDER_DB:
                self._start(loudest_channel(window))
        cut = frames.cut(window.samples[-length:, self.channel], window.rate, _CLIP_STEPS)
        powers = frames.power(cut)
        self._frames.extend(cut)
        self._powers.extend(powers)
        self._count += STEPS_PER_TICK
        if is_due:
            self._floor = frames.noise_floor(np.array(self._powers))
        self.stands_out = bool((powers / (self._floor + 1e-20)).mean() > _STANDS_OUT)

    def latest(self, steps: int = WINDOW_STEPS) -> Encoding:
        """The encoding of up to so many of the latest steps."""
        stop = self._count - 1
        wanted = range(max(stop - steps, 0), stop)
        self._encoded = {step: one for step, one in self._encoded.items() if step >= stop - WINDOW_STEPS}
        for is_encoded, run in groupby(wanted, self._encoded.__contains__):
            if not is_encoded:
                self._encode(list(run))
        return Encoding.joined([self._encoded[step] for step in wanted])

    def analyse(self, recording: Recording, with_pauses: bool = False, is_speech: bool = False) -> Spectra:
        """What `spectra.analyse` gives for the latest sound of the stream, without encoding that again."""
        return analyse(recording, with_pauses=with_pauses, ripples=self._ripples, is_speech=is_speech)

    def _ripples(self, recording: Recording, slices: int) -> RoomRipples:
        if not self._count:
            return RoomRipples.of(recording, slices)
        encoding = self.latest(frames.step_count(recording.seconds - LAG_SECONDS))
        mean = encoding.ripples(np.ones((1, len(encoding)))).mean
        return RoomRipples(self.channel, mean[0], mean, encoding.speech_seconds)

    def _encode(self, steps: list[int]) -> None:
        first = steps[0] - 1 - self._count + len(self._frames)
        encoding = Encoding.of_frames(np.array(list(self._frames)[first : first + len(steps) + 2]), self._floor)
        self._encoded |= {step: encoding[index : index + 1] for index, step in enumerate(steps)}

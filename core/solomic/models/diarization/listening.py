"""Runs the network over a recording once, and keeps of each block what the later steps ask about."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.data.take import Recording
from solomic.network import frames
from solomic.network.inference import Activity, Encoding

# Talk is sorted in cells. Each has the ripple of a window that also spans the cells before and after it.
CELL_STEPS, WINDOW_CELLS = 8, 3
CELL_SECONDS = CELL_STEPS * frames.STEP_SECONDS
BLOCK_SECONDS = 50 * CELL_SECONDS
# Of the probability that several speak. Two talkers in one window would make a bridge between their seats.
_UNDISTURBED = 0.15
_BANDS, _THREADS = 16, 2


@dataclass(frozen=True, eq=False)
class Block:
    """Up to `BLOCK_SECONDS` of one channel as the network hears them, in a whole number of cells."""

    start: float  # on the time axis
    cues: Encoding  # without its sums and at half precision, which leaves an eighth of its size
    speech: np.ndarray  # (steps,): the probability that anyone speaks
    overlap: np.ndarray  # (steps,): and that several do
    ripples: np.ndarray  # (cells, bins): without the steps in which several speak
    floor_db: np.ndarray  # (bands,): the level of the quietest moments

    @classmethod
    def of(cls, samples: np.ndarray, rate: int, start: float) -> "Block":
        """Encode mono samples, with silence to fill their last cell."""
        heard = frames.step_count(len(samples) / rate)
        steps = np.arange(-(-heard // CELL_STEPS) * CELL_STEPS)
        powers = frames.power(frames.cut(samples, rate, range(0, heard, 2)))
        whole = Encoding.of(samples, rate, range(len(steps)), frames.noise_floor(powers))
        windows = np.abs(steps // CELL_STEPS - steps[::CELL_STEPS, None] // CELL_STEPS) <= WINDOW_CELLS // 2
        ripples = whole.ripples(windows & (whole.overlap < 0.5)).mean
        cues = Encoding(np.empty((len(steps), 0, 0)), whole.room.astype(np.float16), whole.kind)
        floor_db = 10 * np.log10(np.quantile(powers.reshape(len(powers), _BANDS, -1).sum(-1), 0.05, axis=0) + 1e-20)
        return cls(start, cues, whole.speech * (steps < heard), whole.overlap, ripples.astype(np.float16), floor_db)


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some minutes of blocks in turn, which are in memory together. Its arrays run through all of them."""

    blocks: Sequence[Block]

    @cached_property
    def starts(self) -> np.ndarray:
        """The start of each step, on the time axis."""
        return np.concatenate([one.start + frames.STEP_SECONDS * np.arange(len(one.speech)) for one in self.blocks])

    @cached_property
    def times(self) -> np.ndarray:
        """The middle of each cell."""
        return self.starts[::CELL_STEPS] + CELL_SECONDS / 2

    @cached_property
    def is_speech(self) -> np.ndarray:
        """Flags the steps in which anyone speaks."""
        return np.concatenate([block.speech > 0.5 for block in self.blocks])

    @cached_property
    def is_overlap(self) -> np.ndarray:
        """Flags the steps in which several speak."""
        return np.concatenate([block.overlap >= 0.5 for block in self.blocks])

    @cached_property
    def is_single_talk(self) -> np.ndarray:
        """Flags the cells in which one person speaks."""
        return mostly(self.is_speech & ~self.is_overlap)

    @cached_property
    def is_undisturbed(self) -> np.ndarray:
        """Flags those of them whose whole window is surely free of a second talker."""
        overlap = by_cell(np.concatenate([block.overlap for block in self.blocks]))
        return self.is_single_talk & (scipy.ndimage.uniform_filter1d(overlap, WINDOW_CELLS) < _UNDISTURBED)

    @cached_property
    def ripples(self) -> np.ndarray:
        """The ripple of each cell's window."""
        return np.concatenate([block.ripples for block in self.blocks])

    def activity(self, ripples: np.ndarray) -> Activity:
        """Which of the seats with these (seats, bins) ripples sound and speak in each step."""
        if not len(ripples):
            return Activity(*np.zeros((2, 0, len(self.starts))))
        seats = frames.unit_ripples(ripples)
        cues = (replace(block.cues, room=block.cues.room.astype(np.float32)) for block in self.blocks)
        return Activity(*np.concatenate([one.activity(seats) for one in cues], axis=-1))


def encoded(sounds: Iterable[tuple[float, Recording]], channel: int) -> Iterator[Block]:
    """Encode one channel of each sound, which is given with its start. A few are at work at once, and come in order."""
    with ThreadPoolExecutor(_THREADS) as pool:
        pending = deque[Future[Block]]()
        for start, sound in sounds:
            pending.append(pool.submit(Block.of, sound.samples[:, channel].copy(), sound.rate, start))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def by_cell(steps: np.ndarray) -> np.ndarray:
    """The mean over each cell: from (..., steps) to (..., cells)."""
    return steps.reshape(*steps.shape[:-1], steps.shape[-1] // CELL_STEPS, CELL_STEPS).mean(-1)


def mostly(flags: np.ndarray) -> np.ndarray:
    """Flag the cells in which half of the steps or more are flagged."""
    return by_cell(flags) >= 0.5

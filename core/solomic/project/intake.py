"""Turns recordings into takes: checks them, analyses them, and numbers them."""

import hashlib
import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, fields, replace

from solomic import limits
from solomic.data.place import ENOUGH_SECONDS, place_name
from solomic.data.space import Space
from solomic.data.take import SILENCE_DB, Incoming, Labels, Recording, Take
from solomic.errors import InputError
from solomic.features.activity import sound_seconds
from solomic.features.room_ripple import RoomRipples
from solomic.features.segments import as_segments_only
from solomic.features.spectra import BIN_HZ, Spectra, analyse

_READ_AHEAD = 3
_PADDING_FRAMES = 2048
_READ_AHEAD_BYTES = 2**27


@dataclass
class Prepared:
    """A recording that is checked and analysed, and ready to be stored."""

    take: Take  # without its id yet
    recording: Recording | None  # None if only the spectra are kept
    spectra: Spectra | None  # None if there is too little sound to analyse


def prepare(
    recording: Recording, labels: Labels, ripples: Callable[[Recording, int], RoomRipples] = RoomRipples.of
) -> Prepared:
    """Check and analyse a recording. One that is excluded is kept whatever it holds; others must be fit to train on."""
    limits.check_audio(recording.frames, recording.rate, recording.channels)
    if recording.remark:
        labels = replace(labels, note=f"{labels.note} {recording.remark}".strip())
    used = recording.part(*labels.steady) if labels.steady else recording
    if labels.place and not labels.sound_seconds:
        # A response is as good as one of the dozen spots that a talker's head visits.
        labels = replace(labels, sound_seconds=ENOUGH_SECONDS / 12 if labels.is_response else sound_seconds(used))
    take = Take(
        **{field.name: getattr(labels, field.name) for field in fields(Labels)},
        id=0,
        rate=recording.rate,
        frames=recording.frames,
        channels=recording.channels,
        level_db=used.level_db,
        peak=float(max(recording.samples.max(initial=0), -recording.samples.min(initial=0))),
        digest=recording.digest(),
    )
    fault = why_unusable(take)
    if fault and not take.excluded:
        raise InputError(f"{recording.remark} {fault}".strip())
    return Prepared(take, recording, None if fault else analyse(used, take.is_response, ripples=ripples))


def prepare_spectra(spectra: Spectra, labels: Labels) -> Prepared:
    """Make a take without audio from spectra. Its rate is the one that its bins reach up to."""
    rate = round(2 * BIN_HZ * (spectra.power.shape[1] - 1))
    take = Take(
        **vars(replace(labels, sound_seconds=spectra.seconds)),
        id=0,
        rate=rate,
        frames=round(spectra.seconds * rate),
        channels=len(spectra.power),
        level_db=10 * math.log10(2 * BIN_HZ * spectra.power.sum(1).max()),
        peak=0.0,
        digest=hashlib.sha256(spectra.power.tobytes()).hexdigest(),
        has_audio=False,
    )
    return Prepared(take, None, spectra)


def why_unusable(take: Take) -> str | None:
    """Say why a take has no spectra and can never be trained on, or return None if it can."""
    if take.erased:
        return "It was erased."
    seconds = take.steady_seconds
    if seconds < limits.MIN_SECONDS - 1 / take.rate and not take.is_response:
        return f"The recording is too short, at {seconds:.2g} s. A take needs at least {limits.MIN_SECONDS:g} s."
    if take.level_db < SILENCE_DB:
        return "The recording is silent. Check the microphone and record it again."
    return None


def prepare_all(incoming: Sequence[Incoming]) -> Iterator[Prepared]:
    """Load and prepare recordings, in order. Each keeps its audio only until the next is asked for.

    Small ones are analysed a few ahead on other threads, while others are read and written. Large ones come singly.
    """
    with ThreadPoolExecutor(2) as pool:
        pending: deque[tuple[Future[Prepared], int]] = deque()
        for count, item in enumerate(incoming, 1):
            recording = item.load()
            pending.append((pool.submit(_prepare_incoming, recording, item), recording.samples.nbytes))
            del recording
            ahead = _READ_AHEAD if count < len(incoming) else 0
            while len(pending) > ahead or sum(size for _, size in pending) > _READ_AHEAD_BYTES:
                yield (prepared := pending.popleft()[0].result())
                del prepared.recording


def _prepare_incoming(recording: Recording, item: Incoming) -> Prepared:
    try:
        prepared = prepare(recording, item.labels, item.ripples or RoomRipples.of)
    except InputError as error:
        raise InputError(f"{item.labels.source}: {error}" if item.labels.source else str(error)) from None
    return prepared if item.keep_audio else _without_audio(prepared)


def _without_audio(prepared: Prepared) -> Prepared:
    """The take keeps the digest of its sound. Its rate becomes the one that its bins reach up to."""
    frames = round(prepared.take.seconds * limits.MIN_RATE)
    take = replace(prepared.take, has_audio=False, rate=limits.MIN_RATE, frames=frames)
    return Prepared(take, None, prepared.spectra and as_segments_only(prepared.spectra))


def _file_of(take: Take) -> tuple[str, str, int]:
    return take.source, take.time, take.channels


class Register:
    """Numbers new takes, and checks them against those that the project has."""

    def __init__(self, space: Space, takes: Iterable[Take]) -> None:
        self._space = space
        self._by_digest: dict[str, Take] = {}
        self._by_file: dict[tuple[str, str, int], Take] = {}
        self._moments: dict[tuple[str, str], Take] = {}
        self._last_pass: Counter[object] = Counter()
        self._channels: int | None = None
        self._count = 0
        for take in takes:
            self._note(take)

    def known(self, take: Take) -> Take | None:
        """Find the take that has this sound already. Raises `InputError` if it is stored under another label."""
        stored = self._by_digest.get(take.digest) or self._from_same_file(take)
        if take.excluded and why_unusable(take):  # Dead takes all sound alike; only their times tell them apart.
            return self._moments.get((take.digest, take.time))
        if stored and stored.site(self._space) != take.site(self._space):
            first = f"take {stored.id}" + (f" ({stored.source})" if stored.source else "")
            raise InputError(
                f"{take.source or 'This recording'} is labelled {take.where(self._space)}, but it is the "
                f"same recording as {first}, labelled {stored.where(self._space)}. Correct one of the labels."
            )
        return stored

    def enter(self, take: Take) -> Take:
        """Give a take its id and its pass, once its channels and label are seen to fit the project."""
        if not take.excluded and self._channels not in (None, take.channels):
            raise InputError(
                f"{take.source or 'The recording'} has {take.channels} channel(s), and the other takes have "
                f"{self._channels}. Choose the same channels for every take."
            )
        position = None if take.position is None else self._space.position(take.position)
        if take.place and not self._space.is_places:
            raise InputError(
                f"This project has positions, and no place such as “{take.place}”. Start a project of places."
            )
        take = replace(take, id=self._count + 1, position=position, place=take.place and place_name(take.place))
        if not take.pass_number:
            take = replace(take, pass_number=self._last_pass[take.site(self._space)] + 1)
        self._note(take)
        limits.check_size(self._count, len(self._last_pass))
        limits.check_places(len(self._last_pass) if take.place else 0)
        return take

    def _from_same_file(self, take: Take) -> Take | None:
        """Find the take that was decoded from the same lossy file, whose last bits depend on the decoder."""
        stored = self._by_file.get(_file_of(take)) if take.source else None
        if not stored or abs(stored.frames - take.frames) > _PADDING_FRAMES:
            return None
        leeway_db = 1e-3 + abs(10 * math.log10((stored.frames + 1) / (take.frames + 1)))
        alike = abs(stored.level_db - take.level_db) < leeway_db and abs(stored.peak - take.peak) < 1e-4 * take.peak
        return stored if alike else None

    def _note(self, take: Take) -> None:
        self._count += 1
        if take.withdrawn:
            return
        self._moments[take.digest, take.time] = take
        self._by_digest.setdefault(take.digest, take)
        self._by_file.setdefault(_file_of(take), take)
        if not take.excluded:
            self._channels = take.channels
            if site := take.site(self._space):
                self._last_pass[site] = max(self._last_pass[site], take.pass_number)

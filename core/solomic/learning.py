"""Keeps what listening learns in the project, apart from the takes, and lets the model answer with both."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.data.place import Place, place_name
from solomic.data.take import SILENCE_DB, Labels, Recording
from solomic.errors import InputError, ModelError
from solomic.features.spectra import Spectra, analyse
from solomic.models.places.growth import (
    ANCHOR_DAILY,
    ANCHOR_ONCE,
    SHORTEST_UTTERANCE_SECONDS,
    as_segment,
    grow,
    keeps_still,
)
from solomic.models.places.memory import IGNORED, STRAY, Memory, Offer
from solomic.numerics import evenly, single_threaded
from solomic.project import left_over
from solomic.project.project import Project
from solomic.results.model import PlaceModel

# Talk from another number of microphones cannot join the first, and has an attachment such as "learned_2".
_ATTACHMENT = "learned"
_TAUGHT_UTTERANCES = 12
_SOURCE = "heard while listening"


def attachments(project: Project) -> list[str]:
    """Name the attachments that hold learned talk, or once did."""
    return [name for name in project.status.contents.attachments if name.partition("_")[0] == _ATTACHMENT]


def memory_of(project: Project, channels: int) -> Memory | None:
    """Return what was learned with this number of microphones."""
    return project.attachment(_attachment_for(project, channels), Memory)


def has_learned(project: Project) -> bool:
    """Tell whether any learned talk is kept, in the project or beside it."""
    return any(project.attachment(name, Memory) for name in attachments(project)) or bool(left_over.files(project.path))


@single_threaded()
def with_learned(project: Project, model: PlaceModel) -> PlaceModel:
    """Add the utterances that joined its places to a model of the takes alone.

    An utterance may have joined through a take that has since been moved or excluded. So where a place's takes have
    changed, it counts only if those that are left still vouch for it.
    """
    if not (memory := memory_of(project, model.channels)):
        return model
    status, segments = project.status, memory.segments(model.inputs)
    names = [status.place_names.get(place) for place in memory.places.tolist()]
    checksums = {name: _checksum(place) for name, place in status.places.items()}
    sites = {
        row: model.places.index(name)
        for row, name in enumerate(names)
        if name in model.places
        and (
            memory.taught[row] == checksums[name]
            or model.recogniser.scores(segments[row]).llr[model.places.index(name)] > ANCHOR_ONCE
        )
    }
    if not sites:
        return model
    grown = model.recogniser.with_segments([segments[row] for row in sites], np.array(list(sites.values())))
    return replace(model, recogniser=grown)


def utterance(model: PlaceModel, sound: Recording) -> Spectra | None:
    """Reduce some talk to the spectrum that is kept of it. None if there is too little, or it is not from one spot."""
    if sound.seconds < SHORTEST_UTTERANCE_SECONDS:
        return None
    spectra = _analysed(model, sound)
    return as_segment(spectra) if keeps_still(model.recogniser.similarity, model.inputs.select(spectra)) else None


@single_threaded()
def learn(project: Project, model: PlaceModel, utterances: Sequence[tuple[float, Spectra]], act: str = "") -> None:
    """Store utterances, each a POSIX time and spectra, with the places that they join or as strays.

    One that may be from a place, but not clearly enough to join it, is dropped. With the name of an `act` this can
    be undone. Without one, undoing other acts leaves it alone.
    """
    times, segments = zip(*utterances, strict=True)
    places = [project.status.places.get(name) for name in model.places]
    if not all(places):
        raise ModelError(f"The places of {project.path} have just changed. Train it again.")
    growth = grow(model.recogniser, list(map(model.inputs.select, segments)), ANCHOR_DAILY)
    ids, checksums = np.array([*((place.id, _checksum(place)) for place in filter(None, places)), (STRAY, 0)]).T
    is_kept = (growth.joined >= 0) | (growth.llr.max(1) < model.recogniser.threshold)
    new = Memory.of(segments, times, ids[growth.joined], checksums[growth.joined])[is_kept]

    def with_new(before: Memory | None) -> Memory:
        # Redo may bring back talk from other microphones, under a name that was free meanwhile.
        return (before + new if before and before.power.shape[1] == model.channels else new).thinned()

    name = _attachment_for(project, model.channels)
    if is_kept.any() and act:
        project.attach(name, Memory, with_new(project.attachment(name, Memory)), act)
    elif is_kept.any():
        project.update_attachment(name, Memory, with_new)


def leave_over(path: Path, utterances: Sequence[tuple[float, Spectra]]) -> Path:
    """Keep utterances beside a project that cannot be written, and return their file. Raises `OSError`."""
    times, segments = zip(*utterances, strict=True)
    return left_over.write(path, Memory.of(segments, times, np.full(len(times), STRAY), np.zeros(len(times), int)))


def learn_left_over(project: Project, model: PlaceModel) -> None:
    """Learn the utterances that `leave_over` has kept, and delete their files."""
    for path in left_over.files(project.path):
        if (talk := left_over.read(path)) and talk.power.shape[1] == model.channels:
            learn(project, model, list(zip(talk.times.tolist(), talk.segments(), strict=True)))
            left_over.erase(path)


def learned_seconds(project: Project) -> dict[str, float]:
    """Sum the learned talk of each place in use that has any."""
    if not (memory := memory_of(project, _channels(project))):
        return {}
    names = np.array([project.status.place_names.get(place) for place in memory.places.tolist()], object)
    return {name: float(memory.seconds[names == name].sum()) for name in project.status.places if name in names}


def after_erasing(project: Project, take_ids: Collection[int]) -> dict[str, Memory | None]:
    """Return, by attachment, what stays learned if these takes are erased: nothing of a place that has no others."""
    left = {STRAY, IGNORED, *(take.place_id for take in project.takes if take.id not in take_ids)}
    for merged, joined in reversed(project.status.contents.merged_places):
        left |= {merged} if joined in left else set()
    kept: dict[str, Memory | None] = dict.fromkeys(attachments(project))
    for name in kept:
        if (memory := project.attachment(name, Memory)) and (is_kept := np.isin(memory.places, list(left))).any():
            kept[name] = memory[is_kept]
    return kept


@single_threaded()
def offers(project: Project, model: PlaceModel) -> tuple[Offer, ...]:
    """List the spots that keep being used, without those that have become part of a place since they were heard."""
    if not (memory := memory_of(project, model.channels)):
        return ()
    recogniser = model.recogniser

    def is_known(offer: Offer) -> bool:
        segments = memory[_rows(memory, offer)[evenly(len(offer.heard), 5)]].segments(model.inputs)
        return bool(np.median([recogniser.scores(segment).llr.max() for segment in segments]) > recogniser.threshold)

    unknown = [offer for offer in memory.offers(recogniser.similarity, model.inputs) if not is_known(offer)]
    return tuple(replace(offer, number=number) for number, offer in enumerate(unknown, 1))


def settle(project: Project, offer: Offer, name: str | None) -> None:
    """Make an offer's utterances takes of that place, or with None keep the spot from being offered again."""
    attachment = _attachment_for(project, _channels(project))
    if not (memory := project.attachment(attachment, Memory)) or not len(rows := _rows(memory, offer)):
        raise InputError(f"Spot {offer.number} is no longer offered. Look at the offers again.")
    chosen, places = rows[evenly(len(rows), _TAUGHT_UTTERANCES)], memory.places.copy()
    kept = ~np.isin(np.arange(len(places)), rows)
    if name is None:
        kept[chosen], places[chosen] = True, IGNORED
    else:
        _teach(project, list(zip(memory.times[chosen].tolist(), memory[chosen].segments(), strict=True)), name)
    project.attach(attachment, Memory, replace(memory, places=places)[kept], "Ignore spot")


def teach(project: Project, model: PlaceModel | None, sound: Recording, name: str) -> None:
    """Store some talk as a take of a place, without audio. Of talk from two spots, only the later half counts."""
    spectra = _analysed(model, sound)
    if model and not keeps_still(model.recogniser.similarity, model.inputs.select(spectra)):
        spectra = (spectra, *spectra.halves())[-1]
    _teach(project, [(datetime.now().timestamp(), as_segment(spectra))], name)


def _analysed(model: PlaceModel | None, sound: Recording) -> Spectra:
    if model and sound.channels != model.channels:
        raise InputError(
            f"The sound has {sound.channels} channel(s), and the project {model.channels}. Choose the same."
        )
    if sound.seconds < limits.MIN_SECONDS or sound.level_db < SILENCE_DB:
        raise InputError("The sound is silent or too short. Give a few seconds of talk.")
    return analyse(sound)


def _teach(project: Project, utterances: Sequence[tuple[float, Spectra]], name: str) -> None:
    limits.check_places(len({*project.status.places, name := place_name(name)}))

    def labels(time: float) -> Labels:
        moment = datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")
        return Labels(position=None, place=name, time=moment, source=_SOURCE)

    project.store_spectra([(segment, labels(time)) for time, segment in utterances], "Teach")


def _attachment_for(project: Project, channels: int) -> str:
    """Name the attachment that holds, or is to hold, the talk from this number of microphones."""
    own, first = f"{_ATTACHMENT}_{channels}", project.attachment(_ATTACHMENT, Memory)
    if first:
        return _ATTACHMENT if first.power.shape[1] == channels else own
    return own if own in attachments(project) else _ATTACHMENT


def _channels(project: Project) -> int:
    return next((take.channels for take in project.status.usable), 1)


def _checksum(place: Place) -> int:
    """Sum up which takes a place has, to notice later that they have changed."""
    return sum(take.id**2 for take in place.takes)


def _rows(memory: Memory, offer: Offer) -> np.ndarray:
    return np.flatnonzero(np.isin(memory.times, offer.heard) & (memory.places == STRAY))

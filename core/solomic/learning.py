"""Keeps what listening learns in the project, apart from the takes, and lets the model answer with both."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime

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
from solomic.project.project import Project
from solomic.results.model import PlaceModel

ATTACHMENT = "learned"
_TAUGHT_UTTERANCES = 12
_SOURCE = "heard while listening"


@single_threaded()
def with_learned(project: Project, model: PlaceModel) -> PlaceModel:
    """Add the utterances that joined its places to a model of the takes alone.

    An utterance may have joined through a take that has since been moved or excluded. So where a place's takes have
    changed, it counts only if those that are left still vouch for it.
    """
    if not (memory := _memory(project, model)):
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
            or model.recogniser.llr(segments[row])[0][model.places.index(name)] > ANCHOR_ONCE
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
        return (before + new if before and before.power.shape[1] == model.channels else new).thinned()

    if is_kept.any() and act:
        project.attach(ATTACHMENT, Memory, with_new(project.attachment(ATTACHMENT, Memory)), act)
    elif is_kept.any():
        project.update_attachment(ATTACHMENT, Memory, with_new)


def learned_seconds(project: Project) -> dict[str, float]:
    """Sum the learned talk of each place in use that has any."""
    if not (memory := project.attachment(ATTACHMENT, Memory)):
        return {}
    names = np.array([project.status.place_names.get(place) for place in memory.places.tolist()], object)
    return {name: float(memory.seconds[names == name].sum()) for name in project.status.places if name in names}


def after_erasing(project: Project, take_ids: Collection[int]) -> Memory | None:
    """Return what stays learned if these takes are erased: nothing of a place that has no others."""
    if not (memory := project.attachment(ATTACHMENT, Memory)):
        return None
    left = {STRAY, IGNORED, *(take.place_id for take in project.takes if take.id not in take_ids)}
    for merged, joined in reversed(project.status.contents.merged_places):
        left |= {merged} if joined in left else set()
    is_kept = np.isin(memory.places, list(left))
    return memory[is_kept] if is_kept.any() else None


@single_threaded()
def offers(project: Project, model: PlaceModel) -> tuple[Offer, ...]:
    """List the spots that keep being used, without those that have become part of a place since they were heard."""
    if not (memory := _memory(project, model)):
        return ()
    recogniser = model.recogniser

    def is_known(offer: Offer) -> bool:
        segments = memory[_rows(memory, offer)[evenly(len(offer.heard), 5)]].segments(model.inputs)
        return bool(np.median([recogniser.llr(segment)[0].max() for segment in segments]) > recogniser.threshold)

    unknown = [offer for offer in memory.offers(recogniser.similarity, model.inputs) if not is_known(offer)]
    return tuple(replace(offer, number=number) for number, offer in enumerate(unknown, 1))


def settle(project: Project, offer: Offer, name: str | None) -> None:
    """Make an offer's utterances takes of that place, or with None keep the spot from being offered again."""
    if not (memory := project.attachment(ATTACHMENT, Memory)) or not len(rows := _rows(memory, offer)):
        raise InputError(f"Spot {offer.number} is no longer offered. Look at the offers again.")
    chosen, places = rows[evenly(len(rows), _TAUGHT_UTTERANCES)], memory.places.copy()
    kept = ~np.isin(np.arange(len(places)), rows)
    if name is None:
        kept[chosen], places[chosen] = True, IGNORED
    else:
        _teach(project, list(zip(memory.times[chosen].tolist(), memory[chosen].segments(), strict=True)), name)
    project.attach(ATTACHMENT, Memory, replace(memory, places=places)[kept], "Ignore spot")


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


def _memory(project: Project, model: PlaceModel) -> Memory | None:
    """Return what was learned, unless it is from another number of microphones than the model has."""
    memory = project.attachment(ATTACHMENT, Memory)
    return memory if memory and memory.power.shape[1] == model.channels else None


def _checksum(place: Place) -> int:
    """Sum up which takes a place has, to notice later that they have changed."""
    return sum(take.id**2 for take in place.takes)


def _rows(memory: Memory, offer: Offer) -> np.ndarray:
    return np.flatnonzero(np.isin(memory.times, offer.heard) & (memory.places == STRAY))

"""Keeps what listening learns in the project, apart from the takes, and lets the model answer with both."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from solomic import limits
from solomic.data.place import place_name
from solomic.data.take import SILENCE_DB, Labels, Recording
from solomic.errors import InputError
from solomic.features.spectra import Spectra, analyse
from solomic.models.places.growth import ANCHOR_DAILY, SHORTEST_UTTERANCE_SECONDS, as_segment, grow, keeps_still
from solomic.models.places.memory import IGNORED, STRAY, Memory, Offer
from solomic.numerics import evenly, single_threaded
from solomic.project.project import Project
from solomic.results.model import PlaceModel

ATTACHMENT = "learned"
_TAUGHT_UTTERANCES = 12
_SOURCE = "heard while listening"


def with_learned(project: Project, model: PlaceModel) -> PlaceModel:
    """The model of the takes alone, with the utterances that joined its places."""
    if not (memory := _memory(project, model)) or (sites := _sites(project, model, memory)).max(initial=-1) < 0:
        return model
    return replace(
        model, recogniser=model.recogniser.with_segments(memory[sites >= 0].segments(model.inputs), sites[sites >= 0])
    )


def utterance(model: PlaceModel, sound: Recording) -> Spectra | None:
    """All that is kept of some talk. None if there is too little, or it is not from one spot."""
    if sound.seconds < SHORTEST_UTTERANCE_SECONDS:
        return None
    spectra = _analysed(model, sound)
    return as_segment(spectra) if keeps_still(model.recogniser.similarity, model.inputs.select(spectra)) else None


@single_threaded()
def learn(project: Project, model: PlaceModel, utterances: Sequence[tuple[float, Spectra]]) -> None:
    """Of each utterance, its POSIX time, its spectra. One that may be from a place, and does not join it, is lost."""
    times, segments = zip(*utterances, strict=True)
    growth = grow(model.recogniser, list(map(model.inputs.select, segments)), ANCHOR_DAILY)
    first_takes = np.array([*(project.status.places[name].takes[0].id for name in model.places), STRAY])
    new = Memory.of(segments, times, first_takes[growth.joined])[
        (growth.joined >= 0) | (growth.llr.max(1) < model.recogniser.threshold)
    ]
    if len(new.takes):
        memory = before + new if (before := _memory(project, model)) else new
        project.attach(ATTACHMENT, Memory, memory.thinned(_sites(project, model, memory)))


def learned_seconds(project: Project, model: PlaceModel) -> dict[str, float]:
    if not (memory := _memory(project, model)):
        return {}
    sites = _sites(project, model, memory)
    return {name: float(memory.seconds[sites == site].sum()) for site, name in enumerate(model.places) if site in sites}


@single_threaded()
def offers(project: Project, model: PlaceModel) -> tuple[Offer, ...]:
    """Without the spots that have become part of a place since they were heard."""
    if not (memory := _memory(project, model)):
        return ()
    recogniser = model.recogniser

    def is_known(offer: Offer) -> bool:
        segments = memory[_rows(memory, offer)[evenly(len(offer.heard), 5)]].segments(model.inputs)
        return bool(np.median([recogniser.llr(segment)[0].max() for segment in segments]) > recogniser.threshold)

    unknown = [offer for offer in memory.offers(model) if not is_known(offer)]
    return tuple(replace(offer, number=number) for number, offer in enumerate(unknown, 1))


def settle(project: Project, offer: Offer, name: str | None) -> None:
    """An offer's utterances become takes of that place, or with None keep the spot from being offered again."""
    if not (memory := project.attachment(ATTACHMENT, Memory)) or not len(rows := _rows(memory, offer)):
        raise InputError(f"Spot {offer.number} is no longer offered. Look at the offers again.")
    chosen, takes = rows[evenly(len(rows), _TAUGHT_UTTERANCES)], memory.takes.copy()
    kept = ~np.isin(np.arange(len(takes)), rows)
    if name is None:
        kept[chosen], takes[chosen] = True, IGNORED
    else:
        _teach(project, list(zip(memory.times[chosen].tolist(), memory[chosen].segments(), strict=True)), name)
    project.attach(ATTACHMENT, Memory, replace(memory, takes=takes)[kept], "Ignore spot")


def teach(project: Project, model: PlaceModel | None, sound: Recording, name: str) -> None:
    """Of talk that came from two spots, only the later half counts."""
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
    """One from other microphones is of no use."""
    memory = project.attachment(ATTACHMENT, Memory)
    return memory if memory and memory.power.shape[1] == model.channels else None


def _sites(project: Project, model: PlaceModel, memory: Memory) -> np.ndarray:
    """For each utterance, the index of its place; -1 if it has none, or the take that it goes with is excluded."""
    site = {take.id: model.places.index(take.place) for take in project.status.usable if take.place in model.places}
    return np.array([site.get(number, -1) for number in memory.takes.tolist()], int)


def _rows(memory: Memory, offer: Offer) -> np.ndarray:
    return np.flatnonzero(np.isin(memory.times, offer.heard) & (memory.takes == STRAY))

"""The takes' echoes by position and delay, with what a model has made of them."""

from dataclasses import dataclass

import numpy as np

from solomic.data.region import Region
from solomic.features.alignment import prepared
from solomic.features.cepstrum import layout_for, log_power
from solomic.features.echogram import DELAYS_S, STEP_S, Echogram
from solomic.features.sites import gather
from solomic.features.training_set import TrainingSet
from solomic.models.echoes.image_sources import Tracks
from solomic.models.echoes.walls import RoomPlan, room_plan
from solomic.models.positions.localizer import Localizer
from solomic.models.positions.terms.tracks import EchoTracks
from solomic.numerics import evenly

_MOST_LINES, _MOST_POSITIONS, _TAKES_PER_POSITION = 5, 300, 3


@dataclass(frozen=True, eq=False)
class EchoLine:
    """Positions that follow each other along the map's axis: all of an arc, or one row of a floor."""

    positions: np.ndarray  # (positions, axes), unwrapped
    contrast: np.ndarray  # (positions, `DELAYS_S`): an echo's power over that of its surroundings


@dataclass(frozen=True, eq=False)
class EchoMap:
    """What the plots of the echoes and of the room show."""

    region: Region
    axis: int
    lines: tuple[EchoLine, ...]
    tracks: Tracks | None  # None if the model follows no echo
    room: RoomPlan | None

    @classmethod
    def of(cls, data: TrainingSet, tracks: Tracks | None) -> "EchoMap | None":
        """Read a few takes at some lines of positions. None unless the labels name two positions or more."""
        data = data.exactly_labelled()
        places, place_of = gather(data.space, data.positions) if len(data) else (data.positions, data.ids)
        if len(places) < 2:
            return None
        region = Region(data.space, places)
        axis, positions = int(region.varying.argmax()), region.unwrap(places)
        lines = _lines(region, axis)
        chosen = np.zeros(len(data), bool)
        for place in np.concatenate(lines):
            chosen[np.flatnonzero(place_of == place)[:_TAKES_PER_POSITION]] = True
        contrast = _contrast(prepared(data.select(chosen))[1], place_of[chosen])
        made = tuple(EchoLine(positions[line], np.array([contrast[place] for place in line])) for line in lines)
        along = np.median(np.concatenate([_along(tracks, line) for line in made]), axis=0) if tracks else np.empty(0)
        return cls(region, axis, made, tracks, room_plan(region, data.geometry, tracks, along))


def tracks_of(localizer: Localizer | None) -> Tracks | None:
    """The echo tracks that a localizer follows, or None."""
    term = localizer and localizer.term(EchoTracks)
    return term.tracks if term else None


def _lines(region: Region, axis: int) -> list[np.ndarray]:
    """The indexes of the positions in a few rows, each in order along the axis."""
    positions = region.unwrap(region.positions)
    in_steps = (positions - region.bounds[0]) / np.where(region.varying, region.steps, 1)
    in_steps[:, axis] = 0
    row_of = np.unique(in_steps.round()[:, ::-1], axis=0, return_inverse=True)[1].ravel()
    rows = evenly(row_of.max() + 1, _MOST_LINES)
    order = np.argsort(positions[:, axis])
    lines = (order[row_of[order] == row] for row in rows)
    return [line[evenly(len(line), _MOST_POSITIONS // len(rows))] for line in lines]


def _contrast(data: TrainingSet, place_of: np.ndarray) -> dict[int, np.ndarray]:
    layout = layout_for(data.channels, data.rate, True)
    places, row_of = np.unique(place_of, return_inverse=True)
    logs = np.zeros((len(places), layout.bins), np.float32)
    for row, spectra in zip(row_of, data.read(layout.bins), strict=True):
        logs[row] += log_power(spectra.power).sum(0)
    return dict(zip(places.tolist(), Echogram(logs, layout.edges[-1]).contrast, strict=True))


def _along(tracks: Tracks, line: EchoLine) -> np.ndarray:
    """(positions, tracks): the contrast on each track."""
    steps = np.clip(np.round(tracks.delays(line.positions) / STEP_S), 0, len(DELAYS_S) - 1)
    return np.take_along_axis(line.contrast, steps.astype(int), 1)

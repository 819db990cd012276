"""The trained models that a project stores: `Model` for positions and `PlaceModel` for named places."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from solomic import limits
from solomic.data.region import Region
from solomic.data.space import Space
from solomic.data.take import SILENCE_DB, Recording
from solomic.features.cepstrum import BAND_EDGES_HZ
from solomic.features.channels import Channels
from solomic.features.spectra import Spectra, analyse
from solomic.messages import answers, audits
from solomic.messages import training as messages
from solomic.models.diffusion import DiffusionMap, Embedding
from solomic.models.diffusion.ripple import RIPPLE_TOP_HZ
from solomic.models.match import LikelihoodMap
from solomic.models.places.recogniser import PlaceMatch, Recogniser
from solomic.models.positions.localizer import Localizer
from solomic.models.rejection import Rejection
from solomic.models.settings import DIFFUSION_MAP, GAUSSIAN_PROCESS, Settings
from solomic.numerics import single_threaded
from solomic.results.estimate import Estimate
from solomic.results.findings import Finding
from solomic.validation.findings import Mislabel, Obstacle
from solomic.validation.metrics import PlaceValidation, Validation

# Raised whenever a model is computed in another way. Stored ones are then trained again from the cached spectra.
METHOD_VERSION = 5


@dataclass(frozen=True, eq=False, repr=False)
class BaseModel(ABC):
    """What every trained model does, so that a page or a command need not know which kind it has."""

    space: Space
    settings: Settings
    inputs: Channels  # of the takes
    take_ids: np.ndarray  # one for each row of the training set
    disturbed: tuple[int, ...]  # the sites at which something else was sounding

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.take_ids):,} takes: {[*self.figures(), self.advice][0]}>"

    @property
    def channels(self) -> int:
        """How many channels the takes have, used or not."""
        return self.inputs.count

    @single_threaded()
    def locate(self, recording: Recording) -> Estimate:
        """Find where a recording's source is.

        Parameters
        ----------
        recording : Recording
            At least 0.25 s, from the calibrated microphones, at any sample rate.

        Returns
        -------
        Estimate
            Sound that cannot be located gives an unknown estimate with its `rejection`, and no error.

        Raises
        ------
        InputError
            If the recording is longer than the limit.

        Examples
        --------
        >>> silence = solomic.Recording(np.zeros(16_000), 16_000)
        >>> room.model.locate(silence).rejection
        <Rejection.SILENT: 'silent'>
        """
        limits.check_audio(recording.frames, recording.rate, recording.channels)
        spectra = self.spectra(recording)
        if isinstance(spectra, Estimate):
            return spectra
        return replace(self.answer(spectra, recording.rate), level_db=recording.level_db)

    @property
    def remarks(self) -> list[str]:
        """What training found about the takes and put right, in sentences."""
        return messages.remarks(self.inputs, [self._site_name(site) for site in self.disturbed])

    def spectra(self, recording: Recording, analyse: Callable[..., Spectra] = analyse) -> Spectra | Estimate:
        """The spectra of the channels that the model uses, or the unknown answer that says why there are none."""
        if recording.frames + 1 < limits.MIN_SECONDS * recording.rate:
            return Estimate.rejected(Rejection.TOO_SHORT, answers.too_short(recording.seconds))
        level_db, wanted = recording.level_db, len(self.inputs.used)
        if level_db < SILENCE_DB:
            return Estimate.rejected(Rejection.SILENT, level_db=level_db)
        spectra = analyse(recording, with_pauses=False)
        own = Channels.of(spectra)
        if recording.channels == self.channels and set(own.silent) <= set(self.inputs.silent):
            return self.inputs.select(spectra)
        if len(own.used) == wanted:
            return own.select(spectra)
        return Estimate.rejected(Rejection.CHANNELS, answers.other_channels(own, wanted), level_db)

    def summary(self) -> list[str]:
        """The remarks, the held-out figures and the advice, in sentences."""
        return [*self.remarks, *self.figures(), self.advice]

    @abstractmethod
    def figures(self) -> list[str]:
        """The held-out figures and how to read them, in sentences. There may be none."""

    @property
    @abstractmethod
    def advice(self) -> str:
        """What the model does and, unless it is good, what would help."""

    @abstractmethod
    def headline(self) -> list[tuple[str, str]]:
        """The main held-out figures as text, each under its caption."""

    @property
    @abstractmethod
    def findings(self) -> tuple[Finding, ...]:
        """The takes whose sound contradicts their label."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """The figures that `solomic train --json` prints."""

    @abstractmethod
    def answer(self, spectra: Spectra, rate: int) -> Estimate:
        """The answer to what `spectra` gave for a recording of that sample rate."""

    @abstractmethod
    def _site_name(self, site: int) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class Model(BaseModel):
    """A trained model of positions, as `Calibration.train` gives it.

    It holds two models. The localizer's Gaussian process answers, unless `Settings.answer_with` chooses the papers'
    diffusion map. The localizer decides what is "unknown" for both.

    Attributes
    ----------
    validation : Validation or None
        The Gaussian process's held-out figures, such as `rmse` in the space's unit and the share `answered`. None with
        too few labels.
    answers_with : {"gaussian-process", "diffusion-map"}
    held_out_errors : dict of str to float
        The RMS error of each of those two, if it could be measured.
    diffusion : DiffusionMap
        With its `embedding`, and the `epsilon` and `band_hz` that tuning chose.
    remarks : list of str
        What training found about the takes, and put right.
    take_ids : ndarray of shape (takes,)
        The takes that it was trained on.

    Examples
    --------
    >>> model = room.model  # trained from 10° to 40°, in steps of 1°
    >>> model.validation.rmse < 0.5
    True
    >>> model.locate(solomic.read_audio("unknown.wav")).status
    'ok'
    """

    diffusion: DiffusionMap
    localizer: Localizer | None = None  # None with too few labels, as is the next
    validation: Validation | None = None
    mislabels: tuple[Mislabel, ...] = ()
    audit_obstacle: Obstacle | None = None  # why the labels could not be checked
    backgrounds: Recogniser | None = None  # where the pauses of some takes held another source

    @property
    def region(self) -> Region | None:
        """The calibrated positions; None with too few labels."""
        return self.localizer.region if self.localizer else None

    @property
    def has_echoes(self) -> bool:
        """Whether the takes are from a room with echoes: not from an anechoic one, nor from another kind of system."""
        return self.space.is_room and bool(self.localizer and self.localizer.ripple)

    @property
    def answers_with(self) -> str:
        """The model whose estimate is an answer's position."""
        return GAUSSIAN_PROCESS if self.diffusion.half_widths is None else self.settings.answer_with

    @property
    def held_out_errors(self) -> dict[str, float]:
        """The RMS error of each model that has one, in the space's unit, by its name in `Settings.answer_with`."""
        errors = {
            GAUSSIAN_PROCESS: self.validation and self.validation.rmse,
            DIFFUSION_MAP: self.diffusion.held_out_rmse,
        }
        return {name: error for name, error in errors.items() if isinstance(error, float)}

    @property
    def embedding(self) -> Embedding:
        return self.diffusion.embedding

    @property
    def embedded_take_ids(self) -> np.ndarray:
        """For each row of the embedding, its take."""
        return self.take_ids[self.diffusion.rows]

    @property
    def embedded_features(self) -> np.ndarray:
        """For each row of the embedding, the features that it was computed from."""
        return self.diffusion.features

    @property
    def embedded_labels(self) -> np.ndarray:
        """For each row of the embedding, its position. An unlabelled take has the inferred one, if any."""
        return self.diffusion.positions[self.diffusion.rows]

    @single_threaded()
    def likelihood(self, recording: Recording) -> LikelihoodMap | None:
        """Show how well each position explains a recording.

        Parameters
        ----------
        recording : Recording

        Returns
        -------
        LikelihoodMap or None
            Its `grid` has the values along each axis, and its `log_likelihood` one dimension for each, in nats under
            the best position. None if there is nothing to compare: silence, too short a clip, or no labels.

        Examples
        --------
        >>> found = room.model.likelihood(solomic.read_audio("unknown.wav"))
        >>> round(found.grid[0][np.nanargmax(found.log_likelihood)])
        23
        """
        spectra = self.spectra(recording)
        if isinstance(spectra, Estimate) or not self.localizer:
            return None
        return self.localizer.likelihood(spectra, recording.rate)

    def figures(self) -> list[str]:
        return messages.position_figures(self.validation, self.held_out_errors, self.answers_with)

    @property
    def advice(self) -> str:
        return messages.position_advice(self.validation)

    def headline(self) -> list[tuple[str, str]]:
        tested = self.validation
        return messages.position_headline(tested, self.held_out_errors[self.answers_with]) if tested else []

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(Finding(mislabel, self.space) for mislabel in self.mislabels)

    @property
    def unchecked(self) -> str | None:
        """Why the labels could not be checked, in words; None if they were."""
        defect = self.validation.defect if self.validation else None
        return audits.unchecked(self.audit_obstacle, defect) if self.audit_obstacle else None

    def to_json(self) -> dict[str, Any]:
        diffusion, tested = self.diffusion, self.validation
        recognised = tested.recognised if tested and not tested.interpolates else None
        return {
            "epsilon": diffusion.epsilon,
            "band_hz": diffusion.band_hz,
            "features": diffusion.feature_kind,
            "eigenvalues": self.embedding.eigenvalues,
            "gap": self.embedding.gap,
            "graph_connected": self.embedding.connected,
            "unit": self.space.unit,
            "answer_with": self.answers_with,
            "held_out_rmse": tested and self.held_out_errors[self.answers_with],
            "held_out_answered": tested and tested.answered,
            "boundary_rmse": tested and (diffusion if self.answers_with == DIFFUSION_MAP else tested).boundary_rmse,
            "gaussian_process_held_out_rmse": tested and tested.rmse,
            "diffusion_held_out_rmse": diffusion.held_out_rmse,
            "neighbours_held_out_rmse": tested and tested.neighbours_rmse,
            "interpolates": tested and tested.interpolates,
            "recognised": recognised and recognised[0] / recognised[1],
            "fault": tested and tested.defect and tested.defect.value,
            "remarks": self.remarks,
        }

    def answer(self, spectra: Spectra, rate: int) -> Estimate:
        diffusion = self.diffusion.extend(spectra)
        if not self.localizer:
            return replace(Estimate.rejected(Rejection.UNLABELLED), diffusion=diffusion)
        match = self.localizer.match(spectra, rate)
        if self.backgrounds and not match.rejection:
            site = self.localizer.region.nearest(match.position, 1)[0]
            if site in self.disturbed and self.backgrounds.scores(spectra).is_background[site]:
                match = replace(match, rejection=Rejection.BACKGROUND)
        half_widths = self.diffusion.half_widths_for(spectra)
        if self.answers_with == DIFFUSION_MAP and diffusion.position and half_widths is not None:
            match = match.answered_by_map(np.array(list(diffusion.position.values())), half_widths)
        return replace(Estimate.of_position(match), diffusion=diffusion)

    def _site_name(self, site: int) -> str:
        assert self.region
        return self.space.format(self.region.positions[site].round(2))


@dataclass(frozen=True, eq=False, repr=False)
class PlaceModel(BaseModel):
    """A trained model of named places, as `Calibration.train` gives it in a project of `PLACES`.

    The recogniser answers. The embedding of its segments is computed without their names, and is only shown.

    Attributes
    ----------
    places : tuple of str
    validation : PlaceValidation
        The held-out figures. Its `confusion` has the shares `right`, `wrong` and `unknown`.
    embedding : Embedding
        With `eigenvalues`, and `coordinates` of shape (segments, coordinates).

    Examples
    --------
    >>> from solomic.simulation.living_room import GUEST, talk
    >>> home.model.locate(talk("door", 3, GUEST, 7)).place
    'door'
    """

    recogniser: Recogniser
    validation: PlaceValidation
    embedding: Embedding
    embedded: np.ndarray  # for each row of the embedding, the recogniser's segment
    embedded_take_ids: np.ndarray

    region = unchecked = None

    @property
    def places(self) -> tuple[str, ...]:
        """The places' names, in the order in which they were first recorded."""
        return self.validation.names

    @property
    def embedded_places(self) -> np.ndarray:
        """For each row of the embedding, an index into `places`."""
        return self.recogniser.sites[self.embedded]

    @property
    def embedded_features(self) -> np.ndarray:
        return self.recogniser.similarity.points(self.recogniser.ripples[self.embedded])

    @property
    def embedded_labels(self) -> np.ndarray:
        return np.array(self.places, object)[self.embedded_places, None]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(Finding(mislabel, self.space) for mislabel in self.validation.mislabels)

    def renamed(self, name: str, new_name: str) -> "PlaceModel":
        """The same model with one place under a new name, which needs no training."""
        names = tuple(new_name if own == name else own for own in self.places)
        return replace(self, validation=replace(self.validation, names=names))

    @single_threaded()
    def guess(self, recording: Recording) -> tuple[Estimate, PlaceMatch | None]:
        """The answer, and the best guess behind it even if it is unknown."""
        if isinstance(spectra := self.spectra(recording), Estimate):
            return spectra, None
        match = self.recogniser.match(spectra, recording.rate)
        return Estimate.of_place(match, self.places), match

    def likelihood(self, recording: Recording) -> Mapping[str, float] | None:
        """Give every place's probability for a recording.

        Parameters
        ----------
        recording : Recording

        Returns
        -------
        dict of str to float, or None
            What is left to 1 is the probability of elsewhere. None if there is nothing to compare: silence, hum, or too
            short a clip.
        """
        match = self.guess(recording)[1]
        if not match or match.rejection is Rejection.HUM:
            return None
        return dict(zip(self.places, match.probabilities.tolist(), strict=True))

    def figures(self) -> list[str]:
        return messages.place_figures(self.validation)

    @property
    def advice(self) -> str:
        return messages.place_advice(self.validation)

    def headline(self) -> list[tuple[str, str]]:
        return messages.place_headline(self.validation)

    def to_json(self) -> dict[str, Any]:
        tested = self.validation
        return {
            "places": self.places,
            "epsilon": self.embedding.epsilon,
            "band_hz": (float(BAND_EDGES_HZ[0]), RIPPLE_TOP_HZ),
            "features": "ripple",
            "eigenvalues": self.embedding.eigenvalues,
            "held_out_right": tested.confusion.right,
            "held_out_wrong": tested.confusion.wrong,
            "held_out_answered": tested.confusion.answered,
            "held_out_rmse": None,
            "confusion": tested.counts[:-1],
            "worst_pair": tested.confused_pair,
            "caution": messages.place_caution(tested),
            "remarks": self.remarks,
        }

    def answer(self, spectra: Spectra, rate: int) -> Estimate:
        return Estimate.of_place(self.recogniser.match(spectra, rate), self.places)

    def _site_name(self, site: int) -> str:
        return messages.quoted(self.places[site])


AnyModel = Model | PlaceModel

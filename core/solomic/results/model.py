"""Trained models. Each knows sites by their sound; one with coordinates also finds a source between them."""

from collections.abc import Mapping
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
from solomic.models.diffusion import DiffusionMap, Embedding
from solomic.models.diffusion.ripple import RIPPLE_TOP_HZ
from solomic.models.match import LikelihoodMap
from solomic.models.places.recogniser import PlaceMatch, Recogniser
from solomic.models.positions.localizer import Localizer
from solomic.models.rejection import Rejection
from solomic.models.settings import Settings
from solomic.numerics import single_threaded
from solomic.results.estimate import Estimate
from solomic.validation.audit.labels import Finding
from solomic.validation.metrics import PlaceValidation, StrayTake, Validation

# Raised whenever a model is computed in another way. Stored ones are then trained again from the cached spectra.
METHOD_VERSION = 4


@dataclass(frozen=True, eq=False, repr=False)
class BaseModel:
    space: Space
    settings: Settings
    inputs: Channels  # of the takes
    take_ids: np.ndarray  # one for each row of the training set
    disturbed: tuple[int, ...]  # the sites at which something else was sounding

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.take_ids):,} takes: {self.summary()[len(self.remarks)]}>"

    @property
    def channels(self) -> int:
        return self.inputs.count

    @single_threaded()
    def locate(self, recording: Recording) -> Estimate:
        limits.check_audio(recording.frames, recording.rate, recording.channels)
        spectra = self.spectra(recording)
        if isinstance(spectra, Estimate):
            return spectra
        return replace(self._answer(spectra, recording.rate), level_db=recording.level_db)

    @property
    def remarks(self) -> list[str]:
        """What training found about the takes, and put right."""
        remarks = []
        if self.inputs.faults:
            used = ", ".join(str(channel + 1) for channel in self.inputs.used)
            remarks.append(f"In the takes, {self.inputs.faults}. Solomic uses only channel {used}.")
        if self.disturbed:
            first, *others = map(self._site_name, self.disturbed)
            where = ", ".join([first, *others]) if len(others) < 4 else f"{first} to {others[-1]}"
            remarks.append(
                f"Something else seems to have been sounding during the takes at {where}, such as a fan or a "
                "television. Solomic keeps it apart, but takes without it would be better."
            )
        return remarks

    def spectra(self, recording: Recording) -> Spectra | Estimate:
        """Those of the channels that the model uses, or the unknown answer that says why there are none."""
        if recording.frames + 1 < limits.MIN_SECONDS * recording.rate:
            short = f"The recording is too short, at {recording.seconds:.2g} s. Give at least {limits.MIN_SECONDS:g} s."
            return Estimate(reason=short)
        level_db, wanted = recording.level_db, len(self.inputs.used)
        if level_db < SILENCE_DB:
            return Estimate(reason="The recording is silent.", level_db=level_db, quiet=True)
        spectra = analyse(recording, with_pauses=False)
        own = Channels.of(spectra)
        if recording.channels == self.channels and set(own.silent) <= set(self.inputs.silent):
            return self.inputs.select(spectra)
        if len(own.used) == wanted:
            return own.select(spectra)
        remedy = "Choose the channels of" if len(own.used) > wanted else "Record with all of"
        has = f"{recording.channels} channel{'s' * (recording.channels > 1)}" + f", but {own.faults}" * bool(own.faults)
        reason = f"The recording has {has}, and the calibration has {wanted}. {remedy} the calibrated microphones."
        return Estimate(reason=reason, level_db=level_db)

    def summary(self) -> list[str]:
        """The remarks, the held-out figures and the advice, in sentences."""
        raise NotImplementedError

    def _answer(self, spectra: Spectra, rate: int) -> Estimate:
        raise NotImplementedError

    def _site_name(self, site: int) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Model(BaseModel):
    """The localizer answers. The diffusion map shows the takes, and gives the papers' own estimate."""

    diffusion: DiffusionMap
    localizer: Localizer | None = None  # None with too few labels, as is the next
    validation: Validation | None = None
    findings: tuple[Finding, ...] = ()
    unchecked: str | None = None  # why the labels could not be checked
    backgrounds: Recogniser | None = None  # where the pauses of some takes held another source

    @property
    def region(self) -> Region | None:
        return self.localizer.region if self.localizer else None

    @property
    def embedding(self) -> Embedding:
        return self.diffusion.embedding

    @property
    def embedded_take_ids(self) -> np.ndarray:
        return self.take_ids[self.diffusion.rows]

    @property
    def embedded_features(self) -> np.ndarray:
        return self.diffusion.features

    @property
    def embedded_labels(self) -> np.ndarray:
        """(rows, axes). An unlabelled take has the position that the embedding gave it, if any."""
        return self.diffusion.positions[self.diffusion.rows]

    @single_threaded()
    def likelihood(self, recording: Recording) -> LikelihoodMap | None:
        """None if there is nothing to compare: silence, a clip that is too short, or no labels."""
        spectra = self.spectra(recording)
        if isinstance(spectra, Estimate) or not self.localizer:
            return None
        return self.localizer.likelihood(spectra, recording.rate)

    def summary(self) -> list[str]:
        if not self.validation:
            return [*self.remarks, "Too few takes have labels to measure an error. The embedding can be inspected."]
        return [*self.remarks, *self.validation.summary(self.diffusion.held_out_rmse)]

    def headline(self) -> list[tuple[str, str]]:
        """The held-out figures, each under its caption."""
        if not (tested := self.validation):
            return []
        own = [("Positions recognised", "{} of {}".format(*tested.recognised))] if tested.recognised else []
        if not tested.interpolates:
            return [*own, ("Between positions", "unknown")]
        return [
            *own,
            ("Held-out error", self.space.format_distance(tested.rmse)),
            ("Answered", f"{tested.answered:.0%}"),
        ]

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
            "held_out_rmse": tested and tested.rmse,
            "held_out_answered": tested and tested.answered,
            "boundary_rmse": tested and tested.boundary_rmse,
            "diffusion_held_out_rmse": diffusion.held_out_rmse,
            "neighbours_held_out_rmse": tested and tested.neighbours_rmse,
            "interpolates": tested and tested.interpolates,
            "recognised": recognised and recognised[0] / recognised[1],
            "fault": tested and tested.defect and tested.defect.name.lower(),
            "remarks": self.remarks,
        }

    def _answer(self, spectra: Spectra, rate: int) -> Estimate:
        diffusion = self.diffusion.extend(spectra)
        if not self.localizer:
            too_few = "Too few takes have labels to name a position. Label some, and train again."
            return Estimate(reason=too_few, diffusion=diffusion)
        match = self.localizer.match(spectra, rate)
        if self.backgrounds and not match.rejection:
            site = self.localizer.region.nearest(match.position, 1)[0]
            if site in self.disturbed and self.backgrounds.is_background(*self.backgrounds.llr(spectra))[site]:
                match = replace(match, rejection=Rejection.BACKGROUND)
        return replace(Estimate.of_position(match), diffusion=diffusion)

    def _site_name(self, site: int) -> str:
        assert self.region
        return self.space.format(self.region.positions[site].round(2))


@dataclass(frozen=True, eq=False, repr=False)
class PlaceModel(BaseModel):
    """The recogniser answers. The embedding of its segments is computed without their names, and is only shown."""

    recogniser: Recogniser
    validation: PlaceValidation
    embedding: Embedding
    embedded: np.ndarray  # for each row of the embedding, the recogniser's segment
    embedded_take_ids: np.ndarray

    region = unchecked = None

    @property
    def places(self) -> tuple[str, ...]:
        """In the order in which they were first recorded."""
        return self.validation.names

    @property
    def embedded_places(self) -> np.ndarray:
        """Indexes into `places`."""
        return self.recogniser.sites[self.embedded]

    @property
    def embedded_features(self) -> np.ndarray:
        return self.recogniser.similarity.points(self.recogniser.ripples[self.embedded])

    @property
    def embedded_labels(self) -> np.ndarray:
        return np.array(self.places, object)[self.embedded_places, None]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(map(self._finding, self.validation.strays))

    def renamed(self, name: str, new_name: str) -> "PlaceModel":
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
        """Every place's probability. None if there is nothing to compare: silence, hum, or a clip that is too short."""
        match = self.guess(recording)[1]
        if not match or match.rejection is Rejection.HUM:
            return None
        return dict(zip(self.places, match.probabilities.tolist(), strict=True))

    def summary(self) -> list[str]:
        return [*self.remarks, *self.validation.summary()]

    def headline(self) -> list[tuple[str, str]]:
        table = self.validation.confusion
        shares = {"Right": table.right, "Wrong": table.wrong, "Unknown": table.unknown}
        return [(caption, f"{share:.0%}") for caption, share in shares.items() if share is not None]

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
            "caution": tested.caution,
            "remarks": self.remarks,
        }

    def _answer(self, spectra: Spectra, rate: int) -> Estimate:
        return Estimate.of_place(self.recogniser.match(spectra, rate), self.places)

    def _site_name(self, site: int) -> str:
        return f"“{self.places[site]}”"

    def _finding(self, stray: StrayTake) -> Finding:
        like = " and ".join(map(self._site_name, stray.like))
        start = f"Take {stray.take_id} is named {self._site_name(stray.place)}, but"
        if stray.belongs:
            return Finding(f"{start} sounds like {like}. Move it?", (stray.take_id,), place=self.places[stray.like[0]])
        return Finding(f"{start} parts of it sound like {like}. Exclude it?", (stray.take_id,))


AnyModel = Model | PlaceModel

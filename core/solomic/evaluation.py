"""A model's answers to labelled recordings that it was not trained on, and the figures that sum them up."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from solomic.calibration import Calibration
from solomic.data.space import Space
from solomic.data.take import Labels, Recording, Take
from solomic.errors import InputError, ModelError
from solomic.io.importing import Files, read_source
from solomic.io.locating import estimate_header, estimate_row
from solomic.io.options import ImportOptions, Question
from solomic.io.writing import write_csv
from solomic.messages import evaluation as messages
from solomic.messages.answers import REASONS
from solomic.models.rejection import Rejection
from solomic.progress import Progress, silent
from solomic.results.answering import locate_recording
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel, PlaceModel
from solomic.showing import Records, counted, records_of
from solomic.validation.confusion import Confusion
from solomic.validation.metrics import Scores

RESPONSE_SECONDS = 1.0
_WORST = 5
_NO_WIDTH = 1e-9


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's answers to a test set, as `evaluate` gives them. Errors are in the project's unit.

    Attributes
    ----------
    estimates : tuple of Estimate
        Each with its `file`, and its `truth` or `true_place`.
    final, diffusion : Scores
        The share `answered`, the `rmse` and the `median` error: of the final answer, and of the diffusion map alone.
    errors : ndarray of shape (estimates,)
        NaN for unknown.
    coverage : float or None
        The share of the 90% intervals that hold the truth.
    confusion : Confusion or None
        For places.
    failures : tuple of Estimate
        The files that could not be read, and count in no figure.
    known : int
        How many of the recordings the model was trained on.
    """

    name: str  # of the test set
    model: AnyModel
    estimates: tuple[Estimate, ...]
    failures: tuple[Estimate, ...] = ()
    known: int = 0
    remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        figures = ", ".join(f"{caption}: {value}" for caption, value in self.headline())
        return f"<Evaluation of {counted(len(self.estimates), 'recording')}. {figures}>"

    @property
    def space(self) -> Space:
        return self.model.space

    @cached_property
    def errors(self) -> np.ndarray:
        """The error of the final answer to each recording; NaN for unknown, and for places."""
        return np.array([self._error(one.position, one.truth) for one in self.estimates])

    @cached_property
    def diffusion_errors(self) -> np.ndarray:
        """The same for the diffusion map's own estimate."""
        return np.array([self._error(one.diffusion_position, one.truth) for one in self.estimates])

    @property
    def final(self) -> Scores:
        """The scores of the final answers."""
        return Scores(self.confusion.answered or 0.0) if self.confusion else Scores.of(self.errors)

    @property
    def diffusion(self) -> Scores | None:
        """The scores of the diffusion map alone; None for places.

        It has no unknown, so its errors include the recordings that the final answer refused.
        """
        return None if self.confusion else Scores.of(self.diffusion_errors)

    @cached_property
    def coverage(self) -> float | None:
        """The share of the 90% intervals that hold the truth. Each axis that the calibration varies has its own."""
        held = []
        for one in self.estimates:
            for axis in self.space.axes:
                if one.interval and one.truth:
                    low, high = one.interval[axis.name]
                    into, width = one.truth[axis.name] - low, high - low
                    if abs(width) > _NO_WIDTH:
                        held.append(width >= 360 or into % 360 <= width % 360 if axis.wraps else 0 <= into <= width)
        return float(np.mean(held)) if held else None

    @cached_property
    def confusion(self) -> Confusion | None:
        """Which places were taken for which; None for positions."""
        if not isinstance(self.model, PlaceModel):
            return None
        truths, answers = zip(*((one.true_place, one.place) for one in self.estimates), strict=True)
        return Confusion.of(truths, answers, self.model.places)

    def worst(self, count: int = _WORST) -> list[Estimate]:
        """The worst estimates: the largest errors or the surest wrong names, and then some unknown ones."""
        answered = [one for one in self.estimates if one.state == "ok"]
        unknown = [one for one in self.estimates if one.state != "ok"]
        if self.confusion:
            answered = [one for one in answered if one.place != one.true_place]
            unknown = [one for one in unknown if one.true_place in self.confusion.names]
        answered.sort(key=lambda one: -(one.probability or self._error(one.position, one.truth)))
        shown = unknown[: max(count // 2, count - len(answered))]
        return answered[: count - len(shown)] + shown

    def headline(self) -> list[tuple[str, str]]:
        """The main figures as text, each under its caption."""
        if self.confusion:
            return messages.place_headline(self.confusion)
        return messages.position_headline(self.final, self.coverage, self.space)

    def details(self) -> list[str]:
        """What goes with the headline, in sentences."""
        sentences = messages.details(
            self.name,
            asked=len(self.estimates),
            known=self.known,
            failed=len(self.failures),
            diffusion=self.diffusion,
            table=self.confusion,
            space=self.space,
        )
        return [*sentences, *self.remarks]

    def outcome(self, estimate: Estimate) -> str:
        """One estimate against its truth, such as 'At 12°, found 12.4°: 0.4° off'."""
        truth = estimate.true_place or self.space.format(self.space.position(estimate.truth or {}))
        if estimate.place is not None:
            return f"At {truth}, taken for {estimate.place}."
        if estimate.position is None:
            return f"At {truth}, {estimate.status}. {estimate.reason}"
        error = self.space.format_distance(self._error(estimate.position, estimate.truth))
        found = self.space.format(self.space.position(estimate.position), 2 if self.space.unit == "°" else 3)
        return f"At {truth}, found {found}: {error} off."

    def to_json(self) -> dict[str, Any]:
        """The figures and every file's answer, as `solomic evaluate --json` prints them."""
        table, diffusion = self.confusion, self.diffusion
        return {
            "recordings": len(self.estimates),
            "trained_on": self.known,
            "unit": self.space.unit,
            **asdict(self.final),
            "coverage": self.coverage,
            "diffusion": diffusion and asdict(diffusion),
            "right": table and table.right,
            "wrong": table and table.wrong,
            "confusion": table and {"places": table.names, "counts": table.counts.tolist()},
            "remarks": self.remarks,
            "worst": [self._file_json(one) for one in self.worst()],
            "files": [self._file_json(one) for one in self.estimates + self.failures],
        }

    def table(self) -> tuple[list[str], list[list[object]]]:
        """The header, and a row for each file."""
        header, rows = estimate_header(self.space), []
        for one in self.estimates + self.failures:
            errors = [self._error(found, one.truth) for found in (one.position, one.diffusion_position)]
            rows.append([*estimate_row(self.space, one), *([] if self.confusion else errors)])
        return header if self.confusion else [*header, "error", "error_diffusion"], rows

    def records(self) -> Records:
        """The rows of `table`, for `pandas.DataFrame`."""
        return records_of(*self.table())

    def write_csv(self, path: str | Path) -> None:
        """Save `table` as a CSV file."""
        write_csv(path, *self.table())

    def _file_json(self, one: Estimate) -> dict[str, Any]:
        error = self._error(one.position, one.truth) if one.position else None
        return {"file": one.file, "true": one.true_place or one.truth, "error": error} | one.to_json()

    def _error(self, found: dict[str, float] | None, truth: dict[str, float] | None) -> float:
        if not found or not truth:
            return np.nan
        return float(self.space.distance(self.space.position(found), self.space.position(truth)))


def evaluate(
    calibration: Calibration, files: Files, options: ImportOptions | None = None, progress: Progress = silent
) -> Evaluation:
    """Locate labelled recordings with a calibration's model, and compare the answers with the labels.

    Nothing is stored.

    Parameters
    ----------
    calibration : Calibration
        With a trained model.
    files : path, list of paths, or list of (Recording, label)
        Whatever an import reads. Recordings that are unlabelled or excluded are left out.
    options : ImportOptions, optional
    progress : callable, optional
        Called with a stage's name and the share done. It cancels by raising `Cancelled`.

    Returns
    -------
    Evaluation

    Raises
    ------
    ModelError
        If there is no current model, or it has too few labels to name a position.
    InputError
        If no recording is labelled, or none can be read. A `Question` asks for a missing option.

    Examples
    --------
    >>> tested = solomic.evaluate(room, [(solomic.read_audio("unknown.wav"), 23.4)])
    >>> tested.final.answered, tested.final.rmse < 0.3
    (1.0, True)
    """
    model, space = calibration.model, calibration.space
    if model.validation is None:
        raise ModelError(REASONS[Rejection.UNLABELLED])
    source = read_source(files, options, space)
    items = [item for item in source.items if item.labels.site(space) and not item.labels.excluded]
    if not items:
        raise InputError(f"{source.name} has no labelled recording that is not excluded. A test needs labels.")
    trained, known, estimates = {take.digest for take in calibration.status.usable}, 0, []
    for done, item in enumerate(items):
        progress("Locating", done / len(items))
        labels = item.labels
        try:
            recording = item.load()
            estimate = locate_recording(model, _query(recording, labels, done))
            known += recording.digest() in trained
        except Question:
            raise
        except InputError as error:
            estimate = Estimate(reason=str(error), failed=True)
        truth = space.named(labels.position) if labels.position else None
        name = f"take {labels.id}" if isinstance(labels, Take) else labels.source
        estimates.append(replace(estimate, file=name, truth=truth, true_place=labels.place or None))
    failures = tuple(one for one in estimates if one.failed)
    if len(failures) == len(estimates):
        raise InputError(f"None of the recordings can be used. {failures[0].reason}")
    has_responses = any(item.labels.is_response for item in items)
    remarks = [
        *source.remarks,
        *messages.remarks(len(source.items) - len(items), RESPONSE_SECONDS if has_responses else None),
    ]
    read = tuple(one for one in estimates if not one.failed)
    return Evaluation(source.name, model, read, failures, known, tuple(remarks))


def _query(recording: Recording, labels: Labels, seed: int) -> Recording:
    """What to ask for a labelled recording: its steady part, or noise played through it if it is a response."""
    if not labels.is_response:
        return recording.part(*labels.steady) if labels.steady else recording
    from scipy.signal import fftconvolve  # slow to import

    noise = np.random.default_rng(seed).standard_normal(
        (round(RESPONSE_SECONDS * recording.rate) + recording.frames, 1)
    )
    heard = fftconvolve(noise, recording.samples, "valid", axes=0)
    return Recording(0.1 * heard / (heard.std() + 1e-30), recording.rate, recording.remark)

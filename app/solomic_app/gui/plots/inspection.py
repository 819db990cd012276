"""A model, or a model in the making, joined with what the project knows about its takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from solomic import Calibration, Model, Take
from solomic.data import Region, Space
from solomic.features import Channels
from solomic.models.diffusion import DiffusionMap, Embedding, Sweep, Tuning, spectral_gap
from solomic.project import TrainingRun, why_unusable
from solomic.validation import Validation
from solomic_app.gui.plots.colouring import Colouring
from solomic_app.gui.wording import exclusion_text

_MOST_EXTENDED = 500
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def psi(column: int) -> str:
    """Name a column of the embedding as the papers do: column 0 is ψ₁."""
    return "ψ" + str(column + 1).translate(_SUBSCRIPTS)


def with_unit(text: str, space: Space) -> str:
    """Add the space's unit to a label, if it has one."""
    return f"{text} ({space.unit})" if space.unit else text


def describe(space: Space, take: Take) -> str:
    """Describe a take for a tooltip."""
    state = f"\n{exclusion_text(take.reason)}" if take.excluded else ""
    facts = f"Take {take.id}: {space.format(take.position)}, pass {take.pass_number}"
    return "\n".join(filter(None, (facts, take.source, take.note))) + state


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number for each take, to colour by or to plot against."""

    name: str  # its column in a CSV file
    title: str
    values: np.ndarray
    colouring: Colouring


@dataclass(frozen=True, eq=False)
class PlottedTakes:
    """The takes that a plot shows: the embedded ones first, then any that were only extended."""

    space: Space
    takes: Sequence[Take]
    inferred: np.ndarray | None = None  # (embedded takes, axes): positions that the model gave to unlabelled takes
    validation: Validation | None = None

    @cached_property
    def ids(self) -> np.ndarray:
        return np.array([take.id for take in self.takes])

    @cached_property
    def excluded(self) -> np.ndarray:
        return np.array([take.excluded for take in self.takes])

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([take.position or (np.nan,) * len(self.space) for take in self.takes])

    @cached_property
    def _known(self) -> np.ndarray:
        positions = self.labels.copy()
        if self.inferred is not None:
            embedded = positions[: len(self.inferred)]
            np.copyto(embedded, self.inferred, where=np.isnan(embedded))
        return positions

    @cached_property
    def positions(self) -> np.ndarray:
        """The takes' labelled or inferred positions, unwrapped, with NaN where there is neither."""
        return self.region.unwrap(self._known) if self.region else self._known

    @cached_property
    def region(self) -> Region | None:
        known = np.unique(self._known[~np.isnan(self._known[:, 0])], axis=0)
        return Region(self.space, self.space.group(known)[0]) if len(known) else None

    @property
    def has_positions(self) -> bool:
        return self.region is not None and bool(self.region.varying.any())

    @cached_property
    def tested(self) -> np.ndarray:
        """For each take, its position's index among the held-out ones, or −1."""
        held_out = self.validation.positions if self.validation else ()
        index = {self.space.key(position): number for number, position in enumerate(held_out)}
        return np.array([index.get(self.space.key(position), -1) for position in self._known])

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """What the takes can be coloured by, the most telling first.

        A plain parameter may be called anything, so the axes' keys are numbered.
        """
        found: dict[str, Quantity] = {}

        def offer(key: str, name: str, title: str, label: str, values: np.ndarray, **ticks: bool) -> None:
            finite = values[np.isfinite(values)]
            if len(finite) and np.ptp(finite) > 0:
                found[key] = Quantity(name, title, values, Colouring.spanning(label, values, "points", **ticks))

        inferred = ", inferred" if np.isnan(self.labels).sum() > np.isnan(self.positions).sum() else ""
        for index, axis in enumerate(self.space.axes):
            key = f"axis {index}"
            offer(key, axis.name, axis.title, axis.label + inferred, self.positions[:, index], angles=axis.unit == "°")
            if axis.wraps and self.region and self.region.closed:
                low, high = self.region.bounds[:, index]
                found[key] = replace(found[key], colouring=Colouring(axis.label, low, high, "cyclic", angles=True))
        offer("take", "take", "take", "take", self.ids.astype(float), whole=True)
        offer("pass", "pass", "pass", "pass", np.array([take.pass_number for take in self.takes], float), whole=True)
        offer("batch", "batch", "batch", "batch", np.array([take.batch for take in self.takes], float), whole=True)
        seconds = np.array([datetime.fromisoformat(take.time).timestamp() for take in self.takes])
        unit, size = next(pair for pair in (("h", 3600), ("min", 60), ("s", 1)) if np.ptp(seconds) >= 3 * pair[1] - 3)
        offer("time", f"time_{unit}", "time", f"time ({unit})", (seconds - seconds.min()) / size)
        if self.validation:
            errors = np.append(self.validation.errors, np.nan)[self.tested]
            offer("error", "held_out_error", "error", with_unit("held-out error", self.space), errors)
        return found


@dataclass(frozen=True, eq=False)
class Inspection:
    """A diffusion map with its takes and its search for ε: everything that the Train step's plots draw from."""

    plotted: PlottedTakes
    embedding: Embedding
    sweep: Sweep
    band_hz: tuple[float, float]
    diffusion: DiffusionMap | None = None  # None while training is under way
    take_ids: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # for each row of the training set
    extended: np.ndarray | None = None  # the coordinates of the last of the plotted takes

    @classmethod
    def of_model(cls, calibration: Calibration, model: Model) -> "Inspection":
        return cls.of_map(calibration, model.diffusion, model.take_ids, model.inputs, model.validation)

    @classmethod
    def of_map(
        cls,
        calibration: Calibration,
        diffusion: DiffusionMap,
        take_ids: np.ndarray,
        inputs: Channels,
        validation: Validation | None,
    ) -> "Inspection":
        """Join a map with its takes, and extend into it those that it was not trained on. This reads their spectra."""
        embedded, trained = (
            [calibration.project.take(number) for number in take_ids[diffusion.rows]],
            set(take_ids.tolist()),
        )
        alike = (take for take in calibration.status.present if take.channels == embedded[0].channels)
        lowest_rate = min(take.rate for take in embedded)
        others = [
            take for take in alike if take.id not in trained and take.rate >= lowest_rate and not why_unusable(take)
        ]
        others = others[-_MOST_EXTENDED:]
        extended = np.array(
            [diffusion.extend(inputs.select(one)).coordinates for one in calibration.project.spectra(others)]
        )
        inferred = diffusion.positions[diffusion.rows] if diffusion.inferred_label_rmse is not None else None
        plotted = PlottedTakes(calibration.space, embedded + others, inferred, validation)
        _ = plotted.quantities  # worked out here, off the event loop
        return cls(
            plotted,
            diffusion.embedding,
            diffusion.sweep,
            diffusion.band_hz,
            diffusion,
            take_ids,
            extended if others else None,
        )

    @classmethod
    def of_run(cls, calibration: Calibration, run: TrainingRun) -> "Inspection":
        """An earlier embedding, with the takes' labels as they are now. Its sweep was not kept."""
        kept = calibration.project.run_embedding(run)
        plotted = PlottedTakes(calibration.space, [calibration.project.take(number) for number in kept.take_ids])
        _ = plotted.quantities  # worked out here, off the event loop
        embedding = Embedding(
            run.epsilon, kept.eigenvalues, spectral_gap(kept.eigenvalues), kept.coordinates, kept.used
        )
        return cls(plotted, embedding, Sweep(np.empty(0), np.empty((0, 2)), np.empty((0, 0)), ""), run.band_hz)

    @classmethod
    def of_tuning(cls, plotted: PlottedTakes, tuning: Tuning) -> "Inspection":
        return cls(plotted, tuning.embedding, tuning.sweep, tuning.band_hz)

    def at(self, epsilon: float) -> "Inspection":
        """Preview another ε."""
        assert self.diffusion
        preview = self.diffusion.preview(epsilon)
        return replace(self, embedding=preview.embedding, diffusion=preview, extended=None)

    @property
    def embedded(self) -> int:
        return len(self.embedding.coordinates)

    @cached_property
    def coordinates(self) -> np.ndarray:
        """The embedding's coordinates of the plotted takes: the embedded ones, then any that were extended."""
        own = self.embedding.coordinates
        return own if self.extended is None else np.vstack([own, self.extended])

    @property
    def columns(self) -> tuple[int, int]:
        """The pair that shows most: those that the estimate uses, then the earliest others."""
        first, second, *_ = *dict.fromkeys([*self.embedding.used, *range(self.coordinates.shape[1])]), 0
        return first, second

    @cached_property
    def clouds(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The points of the takes' clouds: each one's index in `plotted`, and its coordinates.

        A preview has none. Nor have takes with one spectrum each, such as responses: their points are the takes.
        """
        if self.diffusion is None or not len(self.diffusion.cloud_rows):
            return None
        rows, points = self.diffusion.cloud_coordinates()
        owners, own = np.searchsorted(self.diffusion.rows, rows), self.embedding.coordinates
        return None if np.allclose(points, own[owners], rtol=0, atol=1e-3 * np.ptp(own)) else (owners, points)

    def neighbours(self, take_id: int, count: int = 5) -> list[int]:
        """The takes nearest to one in the coordinates that the estimate uses, nearest first."""
        ids, used = self.plotted.ids[: len(self.coordinates)], self.coordinates[:, list(self.embedding.used)]
        if take_id not in ids:
            return []
        order = ids[np.argsort(np.square(used[: self.embedded] - used[ids == take_id]).sum(1), kind="stable")]
        return order[order != take_id][:count].tolist()

"""What training is given: one row for each take, whether from a project or from arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from solomic.data.geometry import Geometry
from solomic.data.space import Space
from solomic.features.spectra import Spectra

_BY_TAKE = ("ids", "positions", "passes", "sessions", "groups", "label_spread", "places", "learned")


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The takes' labels, and a way to load their spectra.

    Spectra are loaded on demand and in turn, so that training holds only what the feature table keeps of them.
    """

    space: Space
    ids: np.ndarray  # (takes,)
    positions: np.ndarray  # (takes, axes); NaN where a take has no label
    passes: np.ndarray  # (takes,)
    clouds: np.ndarray  # (takes,): the row of the take that this one is a perturbed repeat of, else its own row
    sessions: np.ndarray  # (takes,): equal for takes recorded in one go, and so at one temperature
    groups: np.ndarray  # (takes,): equal for takes that are so alike that they must be held out together
    label_spread: np.ndarray  # (takes,): each label's standard deviation, in the space's unit
    rate: int  # the lowest sample rate among the takes
    load: Callable[[np.ndarray, int], Iterator[Spectra]]  # the spectra of some rows in order, cut to that many bins
    geometry: Geometry = Geometry()  # noqa: RUF009
    places: np.ndarray = field(default_factory=lambda: np.empty(0, object))  # (takes,): names; "" without one
    learned: np.ndarray = field(default_factory=lambda: np.empty(0, bool))  # (takes,): it was named by its sound

    def __post_init__(self) -> None:
        if not len(self.places):
            vars(self).update(places=np.full(len(self), "", object))
        if not len(self.learned):
            vars(self).update(learned=np.zeros(len(self), bool))

    @classmethod
    def in_memory(cls, space: Space, positions: np.ndarray, spectra: Sequence[Spectra], rate: int) -> "TrainingSet":
        """A training set of one pass and one session, from (takes, axes) positions and each take's spectra."""

        def load(rows: np.ndarray, bins: int) -> Iterator[Spectra]:
            return (spectra[row].cut(bins) for row in rows)

        rows, ones = np.arange(len(spectra)), np.ones(len(spectra), int)
        return cls(space, rows + 1, np.asarray(positions, float), ones, rows, ones, rows, 0.0 * rows, rate, load)

    def __len__(self) -> int:
        return len(self.ids)

    def read(self, bins: int) -> Iterator[Spectra]:
        """Load every take's spectra in turn, cut to that many bins."""
        return self.load(np.arange(len(self)), bins)

    def select(self, chosen: np.ndarray) -> "TrainingSet":
        """The takes whose flag is set. A repeat whose original is not chosen stands for itself."""
        rows, number = np.flatnonzero(chosen), chosen.cumsum() - 1
        return replace(
            self,
            clouds=np.where(chosen[self.clouds], number[self.clouds], number)[rows],
            load=lambda some, bins: self.load(rows[some], bins),
            **{name: getattr(self, name)[rows] for name in _BY_TAKE},
        )

    def exactly_labelled(self) -> "TrainingSet":
        """The takes that have an exact position or a name."""
        return self.select(self.has_site)

    def named_sites(self) -> tuple[tuple[str, ...], np.ndarray]:
        """The places' names as they first appear, and each take's index among them, or -1."""
        names = {name: site for site, name in enumerate(dict.fromkeys(filter(None, self.places)))}
        return tuple(names), np.array([names.get(name, -1) for name in self.places])

    def apart(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """How far the labels of some takes lie from those of others. Two names, or no label, are infinitely far."""
        if self.space.is_places:
            return np.where((self.places[rows, None] == self.places[others]) & (self.places[others] != ""), 0, np.inf)
        points = self.space.points(self.exact_positions)
        return np.nan_to_num(np.linalg.norm(points[rows, None] - points[others], axis=-1).round(6), nan=np.inf)

    def mapped(self, change: Callable[[int, Spectra], Spectra], extra: float = 0.0) -> "TrainingSet":
        """The same takes, with `change` applied to each row's spectra as they are loaded.

        It is given this `extra` share of bins to work with.
        """

        def load(rows: np.ndarray, bins: int) -> Iterator[Spectra]:
            stored = self.load(rows, int(np.ceil(bins * (1 + extra))))
            return (change(row, spectra).cut(bins) for row, spectra in zip(rows, stored, strict=True))

        return replace(self, load=load)

    @cached_property
    def channels(self) -> int:
        return len(next(self.load(np.arange(1), 1)).power)

    @property
    def exact_positions(self) -> np.ndarray:
        """The positions, with NaN for perturbed repeats too: they are not where their label says."""
        return np.where((self.clouds == np.arange(len(self)))[:, None], self.positions, np.nan)

    @property
    def has_site(self) -> np.ndarray:
        """A flag for each take that has an exact position or a name."""
        return self.places != "" if self.space.is_places else ~np.isnan(self.exact_positions).any(1)

    @property
    def labelled(self) -> np.ndarray:
        """A flag for each take that has a position, exact or not."""
        return ~np.isnan(self.positions).any(1)

"""What training is given: one row for each take, whether from a project or from arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solomic.method.spectra import Spectra
from solomic.space import Space


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Spectra are read on demand, each take's in turn, so that training holds only what it keeps of them."""

    space: Space
    ids: np.ndarray  # (takes,)
    positions: np.ndarray  # (takes, axes); NaN where a take has no label
    passes: np.ndarray  # (takes,)
    clouds: np.ndarray  # (takes,): the row of the take that this one is a perturbed repeat of, else its own row
    rate: int  # the lowest sample rate among the takes
    read: Callable[[int], Iterator[Spectra]]  # every take's spectra in order, cut to that many bins

    @classmethod
    def in_memory(cls, space: Space, positions: np.ndarray, spectra: Sequence[Spectra], rate: int) -> "TrainingSet":
        def read(bins: int) -> Iterator[Spectra]:
            return (one.cut(bins) for one in spectra)

        rows = np.arange(len(spectra))
        return cls(space, rows + 1, np.asarray(positions, float), np.ones_like(rows), rows, rate, read)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def exact_positions(self) -> np.ndarray:
        """NaN for perturbed repeats too: they are not where their label says."""
        return np.where((self.clouds == np.arange(len(self)))[:, None], self.positions, np.nan)

    @property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.positions).any(1)

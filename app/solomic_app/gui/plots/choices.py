"""What the command and the notebook may choose in a figure of the embedding, as the window's menus do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from solomic import InputError
from solomic_app.gui.plots.coordinate import CoordinateView
from solomic_app.gui.plots.embedding import EmbeddingView
from solomic_app.gui.plots.inspection import Inspection, Quantity

Contents = tuple[Any, ...]  # a kind of plot, its data, and perhaps its marks


@dataclass(frozen=True)
class Choices:
    """The eigenvectors that a figure shows, numbered from 1, and the quantities that it colours by or plots against."""

    coordinates: Sequence[int] | int | None = None
    colour_by: str | None = None
    against: str | None = None

    def apply(self, figures: Sequence[Contents]) -> list[Contents]:
        """Make each choice in the figures that have it. One that none of them has is refused."""
        for choice, views, names in (
            (self.coordinates, (EmbeddingView, CoordinateView), "embedding, embedding-3d, coordinate and arccos"),
            (self.colour_by, (EmbeddingView,), "embedding and embedding-3d"),
            (self.against, (CoordinateView,), "coordinate and arccos"),
        ):
            if choice is not None and not any(isinstance(contents[1], views) for contents in figures):
                raise InputError(f"The choice of {choice} applies only to the figures {names} of positions.")
        return [(kind, self._view(view), *marks) for kind, view, *marks in figures]

    def _view(self, view: object) -> object:
        if isinstance(view, CoordinateView):
            against = _quantity(view.inspection, self.against) if self.against else view.against
            return replace(view, column=(self._columns(view.inspection) or (view.column,))[0], against=against)
        if isinstance(view, EmbeddingView):
            # Too few are filled up with the usual ones.
            chosen = self._columns(view.inspection)
            columns = tuple(dict.fromkeys([*chosen, *view.columns]))[: max(len(chosen), len(view.columns))]
            colour = _quantity(view.inspection, self.colour_by) if self.colour_by else view.colour
            return replace(view, columns=columns, colour=colour)
        return view

    def _columns(self, inspection: Inspection) -> tuple[int, ...]:
        if self.coordinates is None:
            return ()
        numbers = list(self.coordinates) if isinstance(self.coordinates, Sequence) else [self.coordinates]
        most = inspection.coordinates.shape[1]
        is_known = all(isinstance(number, Integral) and 1 <= int(number) <= most for number in numbers)
        if not is_known or not 1 <= len(set(numbers)) == len(numbers) <= 3:
            raise InputError(f"Give one to three different coordinates from 1 to {most}, such as 1,3.")
        return tuple(number - 1 for number in numbers)


def _quantity(inspection: Inspection, name: str) -> Quantity:
    quantities = inspection.plotted.quantities.values()
    for quantity in quantities:
        if name in (quantity.name, quantity.title):
            return quantity
    names = ", ".join(quantity.name for quantity in quantities)
    raise InputError(f"No quantity '{name}' varies among these takes. Choose from: {names}.")

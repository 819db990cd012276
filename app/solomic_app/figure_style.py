"""The size, font size and title of a saved figure. The command reads this before it loads Qt."""

import re
from dataclasses import dataclass

from solomic import InputError

MM_PER_INCH = 25.4
SIDE_MM = (20.0, 600.0)
FONT_POINTS = (4.0, 36.0)
LONGEST_TITLE = 200
_LABEL_PIXELS = 11  # the size of a plot's labels on screen
_SMALLEST_CANVAS = (220, 140)  # in those pixels; below it the labels leave no room for the data


@dataclass(frozen=True)
class FigureStyle:
    """The size, font size and title of a saved figure.

    A plot is laid out as on a screen, then scaled whole, so that lines and markers keep in step with the font.
    """

    width_mm: float = 170
    height_mm: float = 110
    font_points: float = 8
    title: str | None = None  # None keeps the plot's own, and "" leaves it out

    def __post_init__(self) -> None:
        size = f"{self.width_mm:g} × {self.height_mm:g} mm"
        if not all(SIDE_MM[0] <= side <= SIDE_MM[1] for side in (self.width_mm, self.height_mm)):
            raise InputError(f"The figure is {size}. Give each side from {SIDE_MM[0]:g} to {SIDE_MM[1]:g} mm.")
        if not FONT_POINTS[0] <= self.font_points <= FONT_POINTS[1]:
            raise InputError(
                f"The font size is {self.font_points:g}. Give {FONT_POINTS[0]:g} to {FONT_POINTS[1]:g} pt."
            )
        if len(self.title or "") > LONGEST_TITLE or re.search(r"[\x00-\x1f\ud800-\udfff]", self.title or ""):
            raise InputError(f"A title is one line of up to {LONGEST_TITLE} printable characters. Give a plainer one.")
        if any(side < least for side, least in zip(self.canvas, _SMALLEST_CANVAS, strict=True)):
            raise InputError(
                f"Labels of {self.font_points:g} pt leave no room in {size}. Use a larger figure or a smaller font."
            )

    @staticmethod
    def named(size: str, font_points: float | None = None, title: str | None = None) -> "FigureStyle":
        """Make a style from a size's name: one of the `PRESETS`, or millimetres as in 120x80."""
        style = PRESETS.get(size, FigureStyle())
        sides = (style.width_mm, style.height_mm)
        if typed := re.fullmatch(r"(\d+(?:\.\d+)?) ?[x×] ?(\d+(?:\.\d+)?) ?(?:mm)?", size.lower()):
            sides = (float(typed[1]), float(typed[2]))
        elif size not in PRESETS:
            raise InputError(f'"{size}" is no size. Give {", ".join(PRESETS)}, or millimetres as in 120x80.')
        return FigureStyle(*sides, style.font_points if font_points is None else font_points, title)

    @property
    def pixels_per_inch(self) -> int:
        return round(72 * _LABEL_PIXELS / self.font_points)

    @property
    def canvas(self) -> tuple[int, int]:
        """The width and height in which the plot is laid out."""
        per_mm = self.pixels_per_inch / MM_PER_INCH
        return round(self.width_mm * per_mm), round(self.height_mm * per_mm)


# The columns are those of a two-column journal page.
PRESETS = {
    "standard": FigureStyle(),
    "one-column": FigureStyle(85, 65, 7),
    "two-columns": FigureStyle(178, 90, 8),
    "slide": FigureStyle(250, 140, 16),
}

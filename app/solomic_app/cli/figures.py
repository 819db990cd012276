"""The figures of `solomic export`."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from solomic import Calibration, InputError
from solomic_app.cli.wizard import needing_qt
from solomic_app.figure_style import PRESETS, FigureStyle

FORMATS = ("pdf", "svg", "png", "csv")


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose figures and their style."""
    add = parser.add_argument_group("figures").add_argument
    add(
        "--figure",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "FILE"),
        help="one figure, such as embedding, eigenvalues or held-out (.pdf, .svg, .png, or .csv for its numbers)",
    )
    add("--figures", type=Path, metavar="FOLDER", help="every figure of the model, each in a file of its own")
    add("--format", choices=FORMATS, default="pdf", help="the file type for --figures (default: pdf)")
    add_choices(add)
    add_style(add)


def add_choices(add: Callable[..., object]) -> None:
    """Add the options that say what a figure of the embedding shows, through a parser's `add_argument`."""
    quantity = "an axis, take, pass, batch, time or error"
    add("--coordinates", type=_numbers, metavar="1,3", help="the eigenvectors to draw, numbered from 1")
    add("--colour-by", metavar="NAME", help=f"what colours the embedding: {quantity}")
    add("--against", metavar="NAME", help="what a single coordinate is plotted against; same choices as --colour-by")


def _numbers(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write them as 1,3, not '{text}'") from None


def add_style(add: Callable[..., object]) -> None:
    """Add the options for a figure's size, font size and title, through a parser's `add_argument`."""
    add("--size", default="standard", help=f"{', '.join(PRESETS)}, or millimetres as in 120x80 (default: standard)")
    add(
        "--font-size",
        type=float,
        metavar="POINTS",
        help="the size of the labels' text (default: 8, or the named size's own)",
    )
    add("--title", metavar="TEXT", help='a title to replace the usual one; "" leaves it out')


def style_from(options: argparse.Namespace) -> FigureStyle:
    """Read the style that the options of `add_style` ask for."""
    return FigureStyle.named(options.size, options.font_size, options.title)


class Figures:
    """The figures that the options ask for. All are checked before any is written."""

    def __init__(self, calibration: Calibration, options: argparse.Namespace) -> None:
        self._style, self._folder = style_from(options), options.figures
        with needing_qt():
            from solomic_app.gui.plots import export
            from solomic_app.gui.plots.catalogue import Catalogue
            from solomic_app.gui.plots.choices import Choices
        catalogue = Catalogue(calibration)
        named: Iterable[str] = catalogue.names if self._folder else ()
        wanted = [*options.figure, *((name, self._folder / f"{name}.{options.format}") for name in named)]
        self.paths = [Path(path) for _, path in wanted]
        for path in self.paths:
            export.check_name(path)
            if path.exists() and path.samefile(calibration.path):
                raise InputError(f"{path} is the project itself. Give the figure another name.")
        choices = Choices(options.coordinates, options.colour_by, options.against)
        self._contents = choices.apply([catalogue[name] for name, _ in wanted])

    def write(self) -> None:
        from solomic_app.gui.plots import export

        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
        for path, contents in zip(self.paths, self._contents, strict=True):
            export.save_unseen(contents, path, self._style)

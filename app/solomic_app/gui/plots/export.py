"""A plot as a picture on white, or as its numbers."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from solomic import InputError
from solomic.io import replacing, write_csv
from solomic_app.figure_style import MM_PER_INCH, FigureStyle
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.plots.svg import svg_of

FORMATS = {".pdf": "PDF drawing", ".svg": "SVG drawing", ".png": "PNG picture", ".csv": "CSV numbers"}
_PNG_DOTS_PER_INCH = 300
_STANDARD = FigureStyle()


def start_without_display() -> None:
    """Start Qt so that plots can be drawn with no screen.

    The platform is not set in the environment, where the programs that a notebook starts later would inherit it.
    """
    if QApplication.instance() is None:
        if sys.platform == "win32":  # There the offscreen platform knows of no fonts, and would draw boxes.
            os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
        QApplication(["solomic", "-platform", "offscreen"])
        if sys.platform == "win32":
            QApplication.setFont(QFont("Segoe UI", 9))


@contextmanager
def unseen(kind: Callable[[], Plot], data: object, marks: object = None) -> Iterator[Plot]:
    """Make a plot that is in no window, for export, and free it afterwards."""
    start_without_display()
    plot = kind()
    try:
        plot.plot(data)
        plot.mark(marks)
        yield plot
    finally:
        plot.discard()


def paint(plot: Plot, painter: QPainter, area: QRect, title: str | None = None) -> None:
    """Draw a plot in the light colours. One unit of the painter is one pixel of a screen."""
    copy = plot.on_paper(area.size(), painter.device().devicePixelRatioF(), title)
    try:
        copy.paint_on(painter, QRectF(area))
    finally:
        copy.discard()


@contextmanager
def _written_to(path: Path) -> Iterator[QBuffer]:
    """Give a buffer that is saved to `path` afterwards, since Qt's writers do not report a full disk."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    yield buffer
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())


@contextmanager
def pdf(path: Path, page: QPageSize, title: str, pixels_per_inch: int = 96) -> Iterator[tuple[QPdfWriter, QPainter]]:
    """Give a PDF writer and its painter, and save the file afterwards."""
    with _written_to(path) as buffer:
        writer = QPdfWriter(buffer)
        writer.setResolution(pixels_per_inch)
        writer.setPageSize(page)
        writer.setPageMargins(QMarginsF())
        writer.setTitle(title)
        writer.setCreator("Solomic")
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            yield writer, painter


def picture(plot: Plot, style: FigureStyle = _STANDARD, density: float = 1) -> QImage:
    """Draw a plot as an image, with `density` dots to each pixel of the style's canvas."""
    canvas = QSize(*style.canvas)
    image = QImage(canvas * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        paint(plot, painter, QRect(QPoint(), canvas), style.title)
    return image


def to_clipboard(plot: Plot, style: FigureStyle = _STANDARD) -> None:
    """Put a plot on the clipboard, as the picture that a PNG file would hold."""
    QApplication.clipboard().setImage(_for_print(plot, style))


def check_name(path: Path) -> None:
    """Refuse a file name whose suffix is no format of a figure."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"A figure cannot be saved as '{path.name}'. End its name in {', '.join(FORMATS)}.")


def save(plot: Plot, path: Path, style: FigureStyle = _STANDARD) -> None:
    """Save a plot in the format that the path's suffix names."""
    check_name(path)
    if path.suffix.lower() == ".csv":
        write_csv(path, *plot.numbers(plot.data))
    else:
        {".png": _save_png, ".svg": _save_svg, ".pdf": _save_pdf}[path.suffix.lower()](plot, path, style)


def save_unseen(contents: tuple[Any, ...], path: Path, style: FigureStyle = _STANDARD) -> None:
    """Save a figure without a window. Its `contents` are a kind of plot, its data, and perhaps its marks."""
    with unseen(*contents) as plot:
        save(plot, path, style)


def _for_print(plot: Plot, style: FigureStyle) -> QImage:
    image = picture(plot, style, _PNG_DOTS_PER_INCH / style.pixels_per_inch)
    for set_resolution in (image.setDotsPerMeterX, image.setDotsPerMeterY):
        set_resolution(round(1000 * _PNG_DOTS_PER_INCH / MM_PER_INCH))
    return image


def _save_png(plot: Plot, path: Path, style: FigureStyle) -> None:
    image = _for_print(plot, style)
    with _written_to(path) as buffer:
        image.save(buffer, "PNG")  # type: ignore[call-overload]


def _save_svg(plot: Plot, path: Path, style: FigureStyle) -> None:
    copy = plot.on_paper(QSize(*style.canvas), title=style.title)
    try:
        drawing = svg_of(copy, style.title or plot.title, style.pixels_per_inch)
    finally:
        copy.discard()
    with replacing(path) as draft:
        draft.write_bytes(drawing)


def _save_pdf(plot: Plot, path: Path, style: FigureStyle) -> None:
    size, area = QSizeF(style.width_mm, style.height_mm), QRect(0, 0, *style.canvas)
    page = QPageSize(size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
    with pdf(path, page, style.title or plot.title, style.pixels_per_inch) as (_, painter):
        painter.fillRect(area, Qt.GlobalColor.white)
        paint(plot, painter, area, style.title)

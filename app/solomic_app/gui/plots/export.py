"""A plot as a picture on white, or as its numbers."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from solomic import InputError
from solomic.exchange.writing import replacing, write_csv
from solomic_app.gui.plots.base import Plot

FORMATS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing", ".csv": "CSV numbers"}
DOTS_PER_INCH = 96
FIGURE_SIZE = QSize(640, 420)
_PNG_DENSITY = 3


def start_without_display() -> None:
    """Let a command draw plots, whether or not there is a screen."""
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication(["solomic"])


@contextmanager
def unseen(kind: Callable[[], Plot], data: object, marks: object = None) -> Iterator[Plot]:
    """A plot that exists only to be exported."""
    plot = kind()
    try:
        plot.plot(data)
        plot.mark(marks)
        yield plot
    finally:
        plot.discard()


def paint(plot: Plot, painter: QPainter, area: QRect) -> None:
    """Draw a plot in the light colours. One unit of the painter is one pixel of a screen."""
    copy = plot.on_paper(area.size(), painter.device().devicePixelRatioF())
    try:
        copy.view.scene().prepareForPaint()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        copy.view.scene().render(painter, QRectF(area), QRectF(QPointF(), QSizeF(area.size())))
        painter.restore()
    finally:
        copy.discard()


@contextmanager
def _written_to(path: Path) -> Iterator[QBuffer]:
    """Qt's writers do not report a full disk, so they write to memory."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    yield buffer
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())


@contextmanager
def pdf(path: Path, page: QPageSize, title: str) -> Iterator[tuple[QPdfWriter, QPainter]]:
    with _written_to(path) as buffer:
        writer = QPdfWriter(buffer)
        writer.setResolution(DOTS_PER_INCH)
        writer.setPageSize(page)
        writer.setPageMargins(QMarginsF())
        writer.setTitle(title)
        writer.setCreator("Solomic")
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            yield writer, painter


def picture(plot: Plot, size: QSize = FIGURE_SIZE, density: int = _PNG_DENSITY) -> QImage:
    image = QImage(size * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        paint(plot, painter, QRect(0, 0, size.width(), size.height()))
    for set_resolution in (image.setDotsPerMeterX, image.setDotsPerMeterY):
        set_resolution(round(density * DOTS_PER_INCH / 0.0254))
    return image


def save(plot: Plot, path: Path, size: QSize = FIGURE_SIZE) -> None:
    """In the format that the path's suffix names."""
    suffix, area = path.suffix.lower(), QRect(0, 0, size.width(), size.height())
    if suffix == ".csv":
        write_csv(path, *plot.numbers(plot.data))
    elif suffix == ".png":
        with _written_to(path) as buffer:
            picture(plot, size).save(buffer, "PNG")  # type: ignore[call-overload]
    elif suffix == ".svg":
        with _written_to(path) as buffer:
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            drawing.setOutputDevice(buffer)
            drawing.setResolution(DOTS_PER_INCH)
            drawing.setSize(size)
            drawing.setViewBox(area)
            drawing.setTitle(plot.title)
            drawing.setDescription("Drawn by Solomic")
            with QPainter(drawing) as painter:
                painter.fillRect(area, Qt.GlobalColor.white)
                paint(plot, painter, area)
    elif suffix == ".pdf":
        page = QPageSize(QSizeF(size) / DOTS_PER_INCH, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        with pdf(path, page, plot.title) as (_, painter):
            painter.fillRect(area, Qt.GlobalColor.white)
            paint(plot, painter, area)
    else:
        raise InputError(f"A figure cannot be saved as '{path.name}'. End its name in {', '.join(FORMATS)}.")

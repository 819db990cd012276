"""Looking at plots, and pointing at them."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from solomic import Calibration
from support.virtual_room import quick_rig
from support.window import settle

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def pixels(image):
    """(rows, columns, RGB)."""
    converted = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(converted.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def inside_axes(plot):
    """The screen's pixels there, without the axes themselves or the heading."""
    area = plot.view.mapFromScene(plot.box.sceneBoundingRect().adjusted(3, 3, -3, -3)).boundingRect()
    return pixels(plot.view.grab(area).toImage())


def colourful(rgb):
    """How many pixels are no shade of grey."""
    return int((np.ptp(rgb, axis=-1) > 60).sum())


def near(rgb, colour):
    return np.abs(rgb - QColor(colour).getRgb()[:3]).max(-1) < 30


def frame_region(plot):
    QTest.qWait(1)
    plot.view.grab()


def spot(plot, x, y):
    return plot.view.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))


def move_mouse(plot, point):
    QTest.qWait(15)  # pyqtgraph ignores moves that follow each other faster
    QTest.mouseMove(plot.view.viewport(), point)


def click_at(plot, x, y, modifier=PLAIN):
    frame_region(plot)
    QTest.mouseClick(plot.view.viewport(), LEFT, modifier, spot(plot, x, y))


def drag_through(plot, corners):
    frame_region(plot)
    points = [spot(plot, *corner) for corner in corners]
    QTest.mousePress(plot.view.viewport(), LEFT, PLAIN, points[0])
    for point in points[1:]:
        move_mouse(plot, point)
    QTest.mouseRelease(plot.view.viewport(), LEFT, PLAIN, points[-1])


def save_as(monkeypatch, path: Path):
    monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])


def show_page(qtbot, window, monkeypatch, calibration, step):
    """In a quick virtual room, and without the check of the labels, which is slow and tested elsewhere."""
    monkeypatch.setattr(Calibration, "audit", lambda *_: [])
    window.session.adopt(calibration)
    window.session.equipment.choose(window.session.equipment.preferences, quick_rig(calibration.space, seed=1))
    window.show_step(step)
    settle(qtbot, window.session)
    return window.page(step)

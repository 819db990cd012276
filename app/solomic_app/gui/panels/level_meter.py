"""The meter of the microphones' levels, in dBFS."""

import time
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from solomic import Recording
from solomic_app.gui import theme
from solomic_app.gui.wording import decibels_text

_FLOOR_DB = -90
_HOT_DB, _CLIPPING_DB = -6, -0.1
_HOLD_SECONDS = 2.0
_BARS_HEIGHT = 16
_READING_WIDTH = 84


class LevelMeter(QWidget):
    """A level meter. Each bar is a channel's RMS level, and the mark beyond it the recent peak."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Level")
        self.setFixedHeight(_BARS_HEIGHT + self.fontMetrics().height() + 4)
        self.setMinimumWidth(190)
        self.levels_db: list[float] = []
        self._peak_db, self._peak_time = float(_FLOOR_DB), 0.0

    def show_levels(self, levels_db: Sequence[float] = (), peak_db: float = _FLOOR_DB) -> None:
        """Show each channel's level in dBFS. With none, the meter is at rest."""
        self.levels_db = list(levels_db)
        if not self.levels_db or peak_db > self._peak_db or time.monotonic() > self._peak_time + _HOLD_SECONDS:
            self._peak_db, self._peak_time = peak_db, time.monotonic()
        self.update()

    def show_sound(self, sound: Recording | None) -> None:
        if sound is None:
            self.show_levels()
        else:
            self.show_levels(sound.channel_levels_db.tolist(), 20 * np.log10(np.abs(sound.samples).max() + 1e-10))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = theme.current(), self.width() - _READING_WIDTH
        clipping = self._peak_db >= _CLIPPING_DB
        ink = QColor(colours.bad if clipping else colours.warning if self._peak_db > _HOT_DB else colours.accent)

        def x(level_db: float) -> float:
            return width * min(max(1 - level_db / _FLOOR_DB, 0), 1)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.raised))
            painter.drawRoundedRect(QRectF(0, 0, width, _BARS_HEIGHT), 3, 3)
            painter.setBrush(ink)
            height = (_BARS_HEIGHT + 1) / max(len(self.levels_db), 1)
            for index, level_db in enumerate(self.levels_db):
                painter.drawRoundedRect(QRectF(0, index * height, x(level_db), height - 1), 3, 3)
            if self._peak_db > _FLOOR_DB:
                painter.drawRect(QRectF(x(self._peak_db) - 2, 0, 2, _BARS_HEIGHT))

            loudest = max(self.levels_db, default=None)
            reading = "dBFS" if loudest is None else "no signal" if loudest < -140 else decibels_text(loudest)
            painter.setPen(ink if clipping else QColor(colours.muted if loudest is None else colours.text))
            place = QRectF(width + 10, -2, _READING_WIDTH, _BARS_HEIGHT + 4)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, "clipping" if clipping else reading)
            font = painter.font()
            font.setPointSizeF(0.85 * font.pointSizeF())
            painter.setFont(font)
            painter.setPen(QColor(colours.muted))
            for tick in range(-80, 1, 20 if width > 180 else 40):
                place = QRectF(x(tick) - 20, _BARS_HEIGHT + 3, 40, self.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignHCenter, str(tick).replace("-", "−"))

"""Bars that need no plotting library: the microphones' level in dBFS, and a few labelled values."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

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


@dataclass(frozen=True)
class Bar:
    """One labelled value of a `Bars` chart."""

    name: str
    value: float
    text: str
    is_fine: bool


class Bars(QWidget):
    """A small bar chart in which the poor values stand out."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.show_bars((), "")

    def show_bars(self, bars: Sequence[Bar], caption: str) -> None:
        self.bars, self._caption = bars, caption
        self.setAccessibleName(caption)
        self.setAccessibleDescription(", ".join(f"{bar.name}: {bar.text}" for bar in bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        colours, line, centred = theme.current(), self.fontMetrics().height() + 3, Qt.AlignmentFlag.AlignCenter
        base, width = self.height() - 2 * line, self.width() / len(self.bars)
        scale = (base - line) / max(*(bar.value for bar in self.bars), 1e-9)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.border))
            painter.drawLine(QLineF(0, base, self.width(), base))
            for index, bar in enumerate(self.bars):
                left, top, thick = index * width, base - max(1, scale * bar.value), min(0.5 * width, 32)
                ink = QColor(colours.accent if bar.is_fine else colours.warning)
                painter.fillRect(QRectF(left + (width - thick) / 2, top, thick, base - top), ink)
                painter.setPen(QColor(colours.text))
                painter.drawText(QRectF(left, top - line, width, line), centred, bar.text)
                painter.setPen(QColor(colours.muted))
                painter.drawText(QRectF(left, base + 2, width, line), centred, bar.name)
            painter.drawText(QRectF(0, base + line, self.width(), line), centred, self._caption)

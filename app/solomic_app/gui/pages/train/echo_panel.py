"""The Echoes tab, which reads the spectra only once it is looked at."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from solomic import Model
from solomic.method.echoes.echo_map import EchoMap
from solomic_app.gui.jobs import Latest
from solomic_app.gui.plots.echoes import EchoPlot, RoomPlot, read_echoes, why_no_room
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import column


class EchoPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model: Model | None = None
        self._is_read = False
        self._reader = Latest(session.jobs, "Reading the echoes", self._show)
        self.echoes, self.room = EchoPlot(), RoomPlot()
        layout = column(self, spacing=8)
        layout.addWidget(self.echoes, 1)
        layout.addWidget(self.room, 1)

    def follow(self, model: Model | None) -> None:
        if model is not self._model:
            self._model, self._is_read = model, False
            self._reader.drop()
            self._read()

    def showEvent(self, event: QShowEvent) -> None:
        self._read()

    def _read(self) -> None:
        if self._is_read or not self.isVisible():
            return
        self._is_read = True
        for plot in (self.echoes, self.room):
            plot.plot(None, "Reading…" if self._model else "Drawn when you train.")
        if model := self._model:
            calibration = self._session.project
            self._reader.request(lambda job: read_echoes(calibration, model))

    def _show(self, echoes: EchoMap | None) -> None:
        unlabelled = "Drawn when takes have labels."
        self.echoes.plot(echoes, unlabelled)
        self.room.plot(echoes.room if echoes else None, why_no_room(echoes.region.space) if echoes else unlabelled)

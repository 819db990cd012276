"""The start page: the last project, and the four ways in."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QSizePolicy, QWidget

import solomic_resources
from solomic import Calibration
from solomic.io import SUFFIXES
from solomic.project import Status
from solomic_app.gui import memory, project_actions, theme
from solomic_app.gui.exchange.import_dialog import import_recordings
from solomic_app.gui.pages.base import Page
from solomic_app.gui.session import Session
from solomic_app.gui.steps import Step, is_ready
from solomic_app.gui.widgets import GAP, Card, ElidedLabel, button, column, label, link, restyle, row


class _Picture(QWidget):
    """A drawing of the resources, in the theme's colours."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._drawing = Template((solomic_resources.FOLDER / "ways" / f"{name}.svg").read_text(encoding="utf-8"))
        self.setMinimumHeight(70)

    def paintEvent(self, event: QPaintEvent) -> None:
        renderer = QSvgRenderer(self._drawing.substitute(asdict(theme.current())).encode())
        renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        with QPainter(self) as painter:
            renderer.render(painter)


class StartTile(QPushButton):
    """A large button with a picture, for one way of starting a project."""

    def __init__(self, picture: str, title: str, line: str, slot: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("way", True)
        self.setAccessibleName(title)
        self.setAccessibleDescription(line)
        self.setAutoDefault(True)
        self.setMinimumSize(150, 250)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: slot())
        layout, texts = column(self, spacing=6), (label(title, "subtitle", wrap=True), label(line, "muted", wrap=True))
        layout.setContentsMargins(10, 22, 10, 14)
        layout.addWidget(_Picture(picture), 1)
        layout.addSpacing(GAP)
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            layout.addWidget(text)
        texts[1].setFixedHeight(3 * texts[1].fontMetrics().lineSpacing())


class StartPage(Page):
    """The page that shows while no project is open."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._last: Path | None = None
        self._name, self._summary = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.listen = button("Listen", partial(self._open_last, session.listening_requested.emit), primary=True)
        self.open = button("Open", self._open_last)
        for large in (self.listen, self.open):
            large.setProperty("large", True)
        self.last_card, texts = Card(), column(spacing=2)
        texts.addWidget(self._name)
        texts.addWidget(self._summary)
        self.last_card.body.addLayout(line := row(texts, self.open, self.listen))
        line.setStretch(0, 1)

        self.positions = StartTile(
            "positions",
            "Calibrate positions",
            "Record a loudspeaker at known angles or coordinates.",
            partial(session.go_to, Step.PROJECT),
        )
        self.places = StartTile(
            "places",
            "Teach places",
            "Talk for a minute at the sofa, the desk and the door.",
            partial(project_actions.create_places, session, self),
        )
        self.recording = StartTile(
            "recording",
            "Open a recording",
            "Drop a recorded meeting here to see which seat spoke when.",
            partial(project_actions.find_places, session, self),
        )
        self.files = StartTile(
            "files",
            "Import labelled files",
            "Train on your own recordings or impulse responses.",
            partial(import_recordings, session, self),
        )
        examples = link("Try the papers ▾")
        examples.setMenu(project_actions.offer_examples(QMenu(examples), session, self))
        examples.setPopupMode(examples.ToolButtonPopupMode.InstantPopup)
        self.trials = {
            self.positions: link("Try the virtual room", partial(project_actions.open_demo, session)),
            self.places: link("Try a living room", partial(project_actions.open_example, session, "living-room")),
            self.recording: link("Try a meeting", partial(project_actions.open_example, session, "meeting")),
            self.files: examples,
        }
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP)
        for number, (tile, trial) in enumerate(self.trials.items()):
            restyle(trial, "tone", "info")
            grid.addWidget(tile, 0, number)
            grid.addWidget(trial, 1, number, Qt.AlignmentFlag.AlignHCenter)
            grid.setColumnStretch(number, 1)
            grid.setColumnMinimumWidth(number, tile.minimumWidth())
        self._heading = label(role="title")
        self.body.addStretch(2)
        self.body.addWidget(self.last_card)
        self.body.addSpacing(GAP)
        self.body.addWidget(self._heading)
        self.body.addLayout(grid)
        self.body.addStretch(3)
        self.reset()

    def reset(self) -> None:
        def look(path: Path) -> tuple[Path, Status]:
            with Calibration.open(path, read_only=True) as calibration:
                _ = calibration.status.model
                return path, calibration.status

        self.last_card.hide()
        self._heading.setText("Find where a sound comes from, with one microphone")
        if not self.session.calibration and (recent := memory.recent_projects()):
            self.session.jobs.start("Looking", lambda job: look(recent[0]), self._offer, lambda _: None, shown=False)

    def take_files(self, paths: Sequence[Path]) -> None:
        """Search one recording for places, and import many as labelled files, unless they fell on the other tile."""
        pointed = [
            tile for tile in (self.recording, self.files) if tile.rect().contains(tile.mapFromGlobal(QCursor.pos()))
        ]
        is_lone = len(paths) == 1 and paths[0].is_file() and paths[0].suffix.lower() in SUFFIXES
        if self.recording in pointed or (is_lone and not pointed):
            project_actions.find_places(self.session, self, paths)
        else:
            super().take_files(paths)

    def _offer(self, last: tuple[Path, Status]) -> None:
        self._last, status = last
        can_listen = is_ready(status)
        self._name.setText(self._last.stem)
        self._summary.setText(
            " · ".join(filter(None, ["Your last project", status.coverage, ", ".join(status.places)]))
        )
        self._heading.setText("Or start another")
        self.listen.setVisible(can_listen)
        restyle(self.open, "primary", not can_listen)
        self.last_card.show()
        (self.listen if can_listen else self.open).setFocus()

    def _open_last(self, then: Callable[[], object] | None = None) -> None:
        if self._last:
            self.session.open(self._last, then)

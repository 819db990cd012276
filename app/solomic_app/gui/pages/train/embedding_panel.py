"""The embedding with its choice of coordinates and colour, and what can be done with the selected takes."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from solomic import Evaluation
from solomic.showing import counted
from solomic_app.gui.panels.relabel import ask_relabel, toggle_excluded
from solomic_app.gui.plots.embedding import FIRST_TURN, EmbeddingPlot, EmbeddingView
from solomic_app.gui.plots.inspection import Inspection, psi
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import ComboBox, ElidedLabel, button, column, label, row


class AutoComboBox(ComboBox):
    """A combo box that follows a default, which changes with the data, until the user has chosen."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.by_user = False
        self._offered: list[tuple[str, object]] = []
        self.activated.connect(self._note_user)

    def _note_user(self) -> None:
        self.by_user = True

    def follow(self, choices: list[tuple[str, object]], default: object) -> None:
        self.by_user = self.by_user and any(value == self.value() for _, value in choices)
        chosen = self.value() if self.by_user else default
        if choices != self._offered:
            self._offered = choices
            self.offer(choices)
        self.choose(chosen)


def coordinate_choices(inspection: Inspection) -> list[tuple[str, object]]:
    """List the embedding's coordinates for a combo box, as (name, column)."""
    return [(psi(index), index) for index in range(inspection.coordinates.shape[1])]


def quantity_choices(inspection: Inspection) -> list[tuple[str, object]]:
    """List what the takes can be coloured by for a combo box, as (title, key)."""
    return [(quantity.title, key) for key, quantity in inspection.plotted.quantities.items()]


class EmbeddingPanel(QWidget):
    """The embedding's plot with its controls."""

    drawn = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._inspection: Inspection | None = None
        self._usual_columns, self._turn = (0, 1), FIRST_TURN
        self._waiting_text = ""
        self.plot = EmbeddingPlot()
        self.plot.turned.connect(self._note_turn)
        self.across, self.up = AutoComboBox("First coordinate"), AutoComboBox("Second coordinate")
        self.third, self.colour = (
            AutoComboBox("Third coordinate, for a view that can be turned"),
            AutoComboBox("Colour by"),
        )
        for choice in (self.across, self.up, self.third):
            choice.setFixedWidth(66)
        self.clouds = QCheckBox("Clouds")
        self.clouds.setToolTip("Show each take's segments, or its perturbed repeats")
        self.tested = QCheckBox("Test set")
        self.tested.setChecked(True)
        self._test_set: Evaluation | None = None
        for box in (self.clouds, self.tested):
            box.toggled.connect(self._draw)
        for choice in (self.across, self.up, self.third, self.colour):
            choice.activated.connect(self._draw)
        self._controls = QWidget()
        controls = row(self.across, self.up, self.third, None, label("Colour", "muted"), self.colour, spacing=6)
        controls.setContentsMargins(0, 0, 0, 0)
        self._controls.setLayout(controls)

        self.selected = ElidedLabel(role="muted")
        self.play = button("Play", lambda: session.play(session.selection[0]))
        self.exclude = button("Exclude", lambda: toggle_excluded(session))
        self.relabel = button("Relabel…", lambda: ask_relabel(session, self))
        actions = row(self.selected, self.play, self.exclude, self.relabel, self.tested, self.clouds, spacing=6)
        actions.setStretchFactor(self.selected, 1)
        actions.setContentsMargins(9, 2, 6, 6)
        self.selected.setMinimumHeight(self.play.sizeHint().height())
        self.plot.body.addLayout(actions)
        layout = column(self, spacing=8)
        layout.addWidget(self._controls)
        layout.addWidget(self.plot, 1)

    def inspect(
        self,
        inspection: Inspection | None,
        usual_columns: tuple[int, int],
        waiting_text: str,
        test_set: Evaluation | None,
    ) -> None:
        self._test_set = test_set
        self.tested.setVisible(test_set is not None)
        self._inspection, self._usual_columns, self._waiting_text = inspection, usual_columns, waiting_text
        self._draw()

    def _draw(self) -> None:
        inspection = self._inspection
        self._controls.setEnabled(inspection is not None)
        self.clouds.setVisible(bool(inspection and inspection.clouds))
        if inspection is None:
            for choice, text in (
                (self.across, psi(0)),
                (self.up, psi(1)),
                (self.third, "2D"),
                (self.colour, "position"),
            ):
                choice.follow([(text, text)], text)
            self.plot.plot(None, self._waiting_text)
        else:
            coordinates, quantities = coordinate_choices(inspection), inspection.plotted.quantities
            last = len(coordinates) - 1
            self.across.follow(coordinates, min(self._usual_columns[0], last))
            self.up.follow(coordinates, min(self._usual_columns[1], last))
            self.third.follow([("2D", None), *coordinates], None)
            self.colour.follow(quantity_choices(inspection), next(iter(quantities)))
            columns = tuple(one.value() for one in (self.across, self.up, self.third) if one.value() is not None)
            colour = quantities[self.colour.value()]
            tested = self._test_set if self.tested.isChecked() else None
            clouds, findings = self.clouds.isChecked(), self._session.audit.findings
            self.plot.plot(EmbeddingView(inspection, columns, colour, clouds, self._turn, tested, findings))
        self.show_selection()
        self.drawn.emit()

    def _note_turn(self, spin: float, tilt: float) -> None:
        self._turn = spin, tilt

    def show_selection(self) -> None:
        session = self._session
        takes = [session.project.take(number) for number in session.selection] if self._inspection else []
        self.play.setVisible(len(takes) == 1)
        for action in (self.exclude, self.relabel):
            action.setVisible(bool(takes))
            action.setEnabled(session.writable)
        if not takes:
            drag = (
                "Click a take, or drag around several."
                if self.third.value() is None
                else "Drag to turn. With Shift, drag to select."
            )
            self.selected.setText(drag if self._inspection else "")
            return
        self.play.setEnabled(session.project.has_audio)
        self.exclude.setText("Include" if all(take.excluded for take in takes) else "Exclude")
        one = f"Take {takes[0].id}: {session.project.space.format(takes[0].position)}"
        self.selected.setText(one if len(takes) == 1 else f"{counted(len(takes), 'take')} selected")

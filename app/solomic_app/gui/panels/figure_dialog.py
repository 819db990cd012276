"""The size, font size, title and format of a figure that is about to be saved, with a preview."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLineEdit, QWidget

from solomic import InputError
from solomic_app.figure_style import FONT_POINTS, LONGEST_TITLE, PRESETS, SIDE_MM, FigureStyle
from solomic_app.gui.plots import export
from solomic_app.gui.plots.base import Plot
from solomic_app.gui.widgets import GAP, ComboBox, Dialog, Notice, NumberBox, button, column, form, label, row

_PREVIEW = QSize(520, 340)


class FigureDialog(Dialog):
    """Asks how a plot is to be saved, and previews it.

    It keeps its size and format from one figure to the next, since a paper's figures should match.
    """

    plot: Plot  # the one last offered

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Save figure")
        self.chosen = FigureStyle()
        named = [(name.replace("-", " ").capitalize(), style) for name, style in PRESETS.items()]
        self.preset = ComboBox([*named, ("Your own", None)])
        self.width_mm = NumberBox(self.chosen.width_mm, *SIDE_MM, "mm", decimals=1)
        self.height_mm = NumberBox(self.chosen.height_mm, *SIDE_MM, "mm", decimals=1)
        self.font_points = NumberBox(self.chosen.font_points, *FONT_POINTS, "pt", decimals=1)
        self.title = QLineEdit(placeholderText="none", maxLength=LONGEST_TITLE)
        self.kind = ComboBox((text, suffix) for suffix, text in export.FORMATS.items() if suffix != ".csv")
        self.problem, self.preview = Notice(), label()
        self.preview.setFixedSize(_PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.save = button("Save…", self.accept, primary=True)

        entries, side = form(), column()
        for text, entry in (
            ("Size", self.preset),
            ("Width", self.width_mm),
            ("Height", self.height_mm),
            ("Font size", self.font_points),
            ("Title", self.title),
            ("Format", self.kind),
        ):
            entries.addRow(text, entry)
        self.title.setMinimumWidth(200)
        side.addLayout(entries)
        side.addWidget(self.problem)
        side.addStretch()
        side.addLayout(row(None, button("Cancel", self.reject), self.save))
        self.setLayout(row(self.preview, side, spacing=2 * GAP))

        self.preset.activated.connect(self._apply_preset)
        self.title.textEdited.connect(self._read)
        for box in (self.width_mm, self.height_mm, self.font_points):
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._read)

    def offer(self, plot: Plot) -> None:
        self.plot = plot
        self.title.setText(plot.heading.title)
        self._read()
        self.open()

    def _apply_preset(self) -> None:
        if style := self.preset.value():
            for name in ("width_mm", "height_mm", "font_points"):
                getattr(self, name).set_silently(getattr(style, name))
            self._read()

    def _read(self) -> None:
        numbers = self.width_mm.value(), self.height_mm.value(), self.font_points.value()
        try:
            self.chosen = FigureStyle(*numbers, self.title.text())
        except InputError as error:
            self.problem.say(str(error), "bad")
        else:
            self.problem.say("")
            self.preset.choose(FigureStyle(*numbers) if FigureStyle(*numbers) in PRESETS.values() else None)
            fit = min(
                room / side
                for room, side in zip((_PREVIEW.width(), _PREVIEW.height()), self.chosen.canvas, strict=True)
            )
            image = export.picture(self.plot, self.chosen, fit * self.devicePixelRatioF())
            image.setDevicePixelRatio(self.devicePixelRatioF())
            self.preview.setPixmap(QPixmap.fromImage(image))
        self.save.setEnabled(not self.problem.text())

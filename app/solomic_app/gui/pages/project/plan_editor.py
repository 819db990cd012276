"""The axes and the plan, with what the plan will cost."""

import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPlainTextEdit, QWidget

from solomic import InputError, Plan
from solomic.capture import EXTRA_SECONDS, Stepping
from solomic.data import MAX_TAKE_SECONDS, MIN_TAKE_SECONDS, ROOM_AXES, Axis, Space
from solomic.features import BIN_HZ, SLICES, TOP_HZ
from solomic.io import read_positions
from solomic_app.gui import memory
from solomic_app.gui.pages.project.plan_sketch import PlanSketch
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, ComboBox, Metric, Notice, NumberBox, column, label, row
from solomic_app.gui.wording import duration_text, size_text

Range = tuple[float, float, float]
# Their axes' ranges. Speech needs steps of at most 15 cm on one axis, and less on several (docs/advice.md).
LAYOUTS: dict[str, dict[str, Range]] = {
    "Arc": {"azimuth_deg": (0, 60, 2)},
    "Full circle": {"azimuth_deg": (0, 356, 4)},
    "Azimuth by elevation": {"azimuth_deg": (0, 30, 3), "elevation_deg": (0, 21, 3)},
    "Line": {"x_m": (0, 2, 0.1)},
    "Floor grid": {"x_m": (0, 1, 0.1), "y_m": (0, 1, 0.1)},
    "Volume": dict.fromkeys(("x_m", "y_m", "z_m"), (0, 0.5, 0.1)),
    "Other axes or parameters": {"azimuth_deg": (0, 60, 3), "distance_m": (1, 1.5, 0.1)},
}
_FREE_LAYOUT = list(LAYOUTS)[-1]
_SECONDS = 5


class _AxisRow:
    def __init__(self) -> None:
        self.title = label()
        self.name = ComboBox((Axis(name).label, name) for name in ROOM_AXES)
        self.name.setEditable(True)
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.name.setInsertPolicy(ComboBox.InsertPolicy.NoInsert)
        self.name.setMinimumWidth(150)
        if entry := self.name.lineEdit():
            entry.setPlaceholderText("another axis")
        self.boxes = (NumberBox(), NumberBox(), NumberBox(1, low=0))

    @property
    def axis_name(self) -> str:
        typed = self.name.currentText().strip()
        return next((name for name in ROOM_AXES if Axis(name).label == typed), typed)

    @property
    def range(self) -> Range:
        start, stop, step = (box.value() for box in self.boxes)
        return start, stop, step


class PlanEditor(QWidget):
    """Edits a plan as ranges or as a list of positions. `result` holds what the entries make."""

    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._fixed: Space | None = None
        self._filling = False
        self.result: tuple[Space, Plan] | None = None  # None while the entries make no plan

        self.layouts = ComboBox((name, name) for name in LAYOUTS)
        self.layouts.setAccessibleName("Layout")
        self.as_list = QCheckBox("List the positions")
        self.rows = [_AxisRow() for _ in range(3)]
        self.listed = QPlainTextEdit()
        self.listed.setTabChangesFocus(True)
        self.listed.setFixedHeight(96)
        self.passes = NumberBox(1, 1, 1000, decimals=0)
        self.seconds = NumberBox(_SECONDS, MIN_TAKE_SECONDS, MAX_TAKE_SECONDS, "s", decimals=3)
        self.sketch = PlanSketch()
        self.metrics = {name: Metric(name) for name in ("positions", "takes", "to record", "on disk")}
        self.problem = Notice()

        grid = QGridLayout()
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(6)
        self._captions = [label(text, "muted") for text in ("From", "To", "Step")]
        for place, caption in enumerate(self._captions, 1):
            grid.addWidget(caption, 0, place)
            grid.setColumnStretch(place, 1)
        for line, axis in enumerate(self.rows, 1):
            grid.addWidget(axis.title, line, 0)
            for place, part in enumerate((axis.name, *axis.boxes)):
                grid.addWidget(part, line, place)
        grid.addWidget(self.listed, 4, 0, 1, 4)
        for place, (text, box) in enumerate((("Passes", self.passes), ("Each take", self.seconds)), 1):
            grid.addWidget(label(text, "muted"), 5, place)
            grid.addWidget(box, 6, place)
            box.setAccessibleName(text)
        grid.setColumnMinimumWidth(0, 90)
        layout = column(self)
        layout.addLayout(row(self.layouts, None, self.as_list, spacing=GAP))
        layout.addLayout(grid)
        layout.addWidget(self.sketch, 1)
        layout.addWidget(self.problem)
        layout.addLayout(row(*self.metrics.values()))

        self.layouts.currentIndexChanged.connect(self._apply_layout)
        self.as_list.clicked.connect(self._fill_list)
        boxes = (self.passes, self.seconds, *(box for axis in self.rows for box in axis.boxes))
        for signal in (
            *(box.valueChanged for box in boxes),
            *(axis.name.currentTextChanged for axis in self.rows),
            self.listed.textChanged,
            self.as_list.toggled,
        ):
            signal.connect(self._on_edit)
        self.start_new()

    def start_new(self) -> None:
        self._fixed = None
        self._apply_layout()

    def show_plan(self, space: Space, plan: Plan) -> None:
        """Show the plan of an existing project, whose axes cannot change."""
        self._fixed = space
        ranges = ranges_of(plan, space)
        self._fill(dict(zip(space.names, ranges or [(0, 1, 1)] * len(space), strict=True)), plan)
        self._filling = True
        self.as_list.setChecked(ranges is None)
        self.listed.setPlainText("" if ranges else write_positions(plan))
        self._filling = False
        self.estimate()

    def _apply_layout(self) -> None:
        self._fill(LAYOUTS[self.layouts.value()], Plan(((0,),), 1, _SECONDS))
        self.as_list.setChecked(False)
        self._on_edit()

    def _fill(self, ranges: dict[str, Range], like: Plan) -> None:
        self._filling = True
        for axis, (name, values) in zip(self.rows, [*ranges.items(), *[("", (0, 1, 0.1))] * 2], strict=False):
            axis.name.setEditText(Axis(name).label)
            for box, value in zip(axis.boxes, values, strict=True):
                box.setValue(value)
        self.passes.setValue(like.passes)
        self.seconds.setValue(like.seconds)
        self._filling = False

    def _fill_list(self, listing: bool) -> None:
        """Start the list from the ranges, so that one can strike out what a table leg is in the way of."""
        if listing:
            with suppress(InputError):
                self.listed.setPlainText(write_positions(self._read(listed=False)[1]))

    def _on_edit(self) -> None:
        if not self._filling:
            self.estimate()
            self.edited.emit()

    def _read(self, listed: bool) -> tuple[Space, Plan]:
        rows = self.rows[: len(self._fixed)] if self._fixed else [axis for axis in self.rows if axis.axis_name]
        space = self._fixed or Space.of(axis.axis_name for axis in rows)
        passes, seconds = int(self.passes.value()), self.seconds.value()
        if listed:
            positions = read_positions(self.listed.toPlainText(), space)
            return space, Plan.listed(space, positions, passes, seconds)
        return space, Plan.grid(space, [axis.range for axis in rows], passes, seconds)

    def estimate(self) -> None:
        """Read the entries, and show the plan's size or what is wrong with it."""
        self._arrange()
        try:
            self.result = space, plan = self._read(self.as_list.isChecked())
        except InputError as error:
            self.result = None
            self.problem.say(str(error), "bad")
            self.sketch.show_positions(Space.of("x_m"), ())
            for metric in self.metrics.values():
                metric.show_value("–")
            return
        seconds, size = self._cost(plan)
        texts = (
            f"{len(plan.positions):,}",
            f"{len(plan):,}",
            duration_text(seconds),
            size_text(size),
        )
        for metric, text in zip(self.metrics.values(), texts, strict=True):
            metric.show_value(text)
        self.sketch.show_positions(space, plan.positions)
        self.problem.say(self._lack_of_space(size), "warning")

    def _cost(self, plan: Plan) -> tuple[float, float]:
        """Estimate the seconds and bytes that a plan needs. A take has its samples and its spectra, as float32."""
        chosen = self._session.equipment.preferences
        bins = min(chosen.rate / 2, TOP_HZ) / BIN_HZ
        numbers = (plan.seconds + EXTRA_SECONDS) * chosen.rate + (SLICES + 2) * bins
        return Stepping().duration(len(plan), plan.seconds), 4 * numbers * len(chosen.input_channels) * len(plan)

    def _lack_of_space(self, size: float) -> str:
        calibration = self._session.calibration
        folder: Path = calibration.path.parent if calibration else memory.usual_folder()
        with suppress(OSError):
            free = shutil.disk_usage(folder).free
            if size - (calibration.path.stat().st_size if calibration else 0) > free:
                return f"The disk has only {size_text(free)} free. Make room, or plan fewer or shorter takes."
        return ""

    def _arrange(self) -> None:
        listed = self.as_list.isChecked()
        naming = not self._fixed and self.layouts.value() == _FREE_LAYOUT
        self.layouts.setVisible(not self._fixed)
        self.listed.setVisible(listed)
        for caption in self._captions:
            caption.setVisible(not listed)
        for entry in self.rows:
            axis, used = Axis(entry.axis_name), bool(entry.axis_name)
            entry.name.setVisible(naming)
            entry.title.setVisible(used and not naming and not listed)
            entry.title.setText(axis.title.capitalize() if axis.unit and len(axis.title) > 1 else axis.title)
            for box, caption in zip(entry.boxes, self._captions, strict=True):
                box.setVisible(used and not listed)
                box.set_unit(axis.unit)
                box.setSingleStep(1 if axis.unit == "°" else 0.01)
                box.setAccessibleName(f"{axis.title} {caption.text().lower()}")
        titles = "  ".join(Axis(entry.axis_name).label for entry in self.rows if entry.axis_name)
        self.listed.setPlaceholderText(f"One position on each line:  {titles}")


def write_positions(plan: Plan) -> str:
    """Write a plan's positions one on each line, as `read_positions` reads them."""
    return "\n".join("  ".join(f"{value:z.10g}" for value in position) for position in plan.positions)


def ranges_of(plan: Plan, space: Space) -> list[Range] | None:
    """The from, to and step that give exactly this plan, if there are any."""
    columns = [list(dict.fromkeys(values)) for values in zip(*plan.positions, strict=True)]
    ranges = [(seen[0], seen[-1], round(abs(seen[1] - seen[0]), 9) if len(seen) > 1 else 1) for seen in columns]
    try:
        return ranges if Plan.grid(space, ranges, plan.passes, plan.seconds).positions == plan.positions else None
    except InputError:  # a scattered list spans a grid beyond the limits
        return None

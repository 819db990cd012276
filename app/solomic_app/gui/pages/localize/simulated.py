"""Simulated sound to localize: the virtual room's hidden source, or an example's fresh recording."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QSlider

from solomic import Calibration, Estimate, InputError, Recording
from solomic.data import Position, Region
from solomic.results import AnyModel
from solomic.simulation import FARTHEST_OFFSET_M, VirtualRig, Voice
from solomic.simulation.examples import EXAMPLES, ArmSweep, Stops
from solomic_app.gui.widgets import ComboBox, NumberBox, label, row, tooltip

_SLIDER_STEPS = 1000
# Not a round share, so that the source starts between the calibrated positions.
_START_SHARE = 0.397
_STEPS_PER_SECOND = 2.0
_SOUNDS = (("Noise", None), ("A low voice", Voice.from_seed(3)), ("A high voice", Voice.from_seed(4)))


class HiddenSource(QFrame):
    """The controls of the virtual room's source, which the model is to find."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("notice", True)
        self._rig: VirtualRig | None = None
        self._region: Region | None = None
        self._position = np.empty(0)
        self.names = [label(role="muted") for _ in range(3)]
        self.sliders = [QSlider(Qt.Orientation.Horizontal) for _ in range(3)]
        self.sounding, self.wandering = QCheckBox("Source on"), QCheckBox("Keep moving")
        self.sounding.setChecked(True)
        self.celsius = NumberBox(20, 0, 40, "°C", decimals=1)
        self.celsius.setAccessibleName("The virtual room's temperature")
        self.celsius.setKeyboardTracking(False)
        self.sound = ComboBox()
        self.sound.setAccessibleName("The hidden source's sound")
        self.sound.offer(list(_SOUNDS), None)
        self._offset_name = label("Offset", "muted")
        self.offset = NumberBox(0, 0, 100 * FARTHEST_OFFSET_M, "cm", decimals=0)
        self.offset.setAccessibleName("The hidden source's distance from the calibrated positions")
        self.offset.setToolTip(tooltip("How far the source is beside the calibrated positions, as a person would be"))
        self.offset.setSingleStep(5)
        self.offset.setKeyboardTracking(False)
        layout = row(label("Hidden source", "heading"))
        for name, slider in zip(self.names, self.sliders, strict=True):
            slider.setRange(0, _SLIDER_STEPS)
            slider.setSingleStep(_SLIDER_STEPS // 200)
            slider.setPageStep(_SLIDER_STEPS // 10)
            slider.valueChanged.connect(self._slid)
            layout.addWidget(name)
            layout.addWidget(slider, 1)
        layout.addLayout(
            row(
                self._offset_name,
                self.offset,
                self.wandering,
                self.sounding,
                self.sound,
                label("Room", "muted"),
                self.celsius,
            )
        )
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        self.sound.currentIndexChanged.connect(self._apply)
        self.offset.valueChanged.connect(self._apply)
        self.sounding.toggled.connect(self._apply)
        self.wandering.toggled.connect(self._apply)
        self.celsius.valueChanged.connect(self._warm)

    @property
    def truth(self) -> Position | None:
        return self._rig.hidden_position if self._rig else None

    def attach(self, rig: VirtualRig | None, region: Region | None) -> None:
        """Hide the source in a virtual room. With None, take it out again."""
        self.setVisible(bool(rig and region))
        if rig is self._rig and region is self._region:
            return
        self.release()
        if not rig or not region:
            return
        self._rig, self._region = rig, region
        for axis, (name, slider) in enumerate(zip(self.names, self.sliders, strict=True)):
            shown = bool(axis < len(region.space) and region.varying[axis])
            name.setVisible(shown)
            slider.setVisible(shown)
            name.setText(region.space.axes[axis].title if shown else "")
            slider.setAccessibleName(f"The hidden source's {name.text()}")
        for part in (self._offset_name, self.offset):
            part.setVisible(len(region.space) < 3)
        self.celsius.setValue(rig.celsius)
        if (
            len(self._position) != len(region.space)
            or not (region.bounds[0] <= self._position).all()
            or not (self._position <= region.bounds[1]).all()
        ):
            self._position = region.bounds[0] + _START_SHARE * (region.bounds[1] - region.bounds[0])
        self._apply()

    def release(self) -> None:
        """Take the source out of the room, so that the other steps hear the loudspeaker on the arm."""
        if self._rig:
            self._rig.hide(None)
        self._rig = self._region = None

    def move_to(self, position: Mapping[str, float]) -> None:
        """Move the source along the named axes. It may leave the calibrated region, but not the room."""
        if not self._rig:
            return
        named = self._rig.space.named(self._position) | dict(position)
        try:
            self._rig.check_reach(named)
        except InputError:
            return
        self._position = np.array(list(named.values()))
        self.wandering.setChecked(False)
        self._apply()

    def follow(self) -> None:
        """Let the sliders show where a moving source is now."""
        if self.wandering.isChecked() and (truth := self.truth):
            self._position = np.array(truth)
            self._show_position()

    def _slid(self) -> None:
        if region := self._region:
            axis = self.sliders.index(self.sender())  # type: ignore[arg-type]
            low, high = region.bounds[:, axis]
            self.move_to({region.space.names[axis]: low + (high - low) * self.sliders[axis].value() / _SLIDER_STEPS})

    def _shares(self, region: Region) -> np.ndarray:
        spans = np.where(region.varying, region.bounds[1] - region.bounds[0], 1)
        return np.clip((region.unwrap(self._position) - region.bounds[0]) / spans, 0, 1)

    def _show_position(self) -> None:
        assert self._region
        for slider, share in zip(self.sliders, self._shares(self._region), strict=False):
            with QSignalBlocker(slider):
                slider.setValue(round(share * _SLIDER_STEPS))

    def _apply(self) -> None:
        if self._rig and self._region:
            self._rig.voice, self._rig.offset_m = self.sound.value(), self.offset.value() / 100
            where = self._wander(self._region) if self.wandering.isChecked() else self._position
            try:
                self._rig.hide(where if self.sounding.isChecked() else None)
            except InputError:  # the project's positions are not the virtual room's
                self._rig.hide(None)
            self._show_position()
            self.moved.emit()

    def _wander(self, region: Region) -> Callable[[float], np.ndarray]:
        """Make a path through time that swings to and fro from here, each axis at its own pace."""
        middle, reach = region.bounds.mean(0), (region.bounds[1] - region.bounds[0]) / 2
        phase = np.arcsin(2 * self._shares(region) - 1)
        pace = _STEPS_PER_SECOND * region.steps / np.where(region.varying, reach, 1) / np.sqrt(region.varying.sum())
        pace = pace / np.sqrt(1 + np.arange(len(pace))) / region.varying.sum()
        return lambda seconds: middle + reach * np.sin(phase + pace * seconds)

    def _warm(self, celsius: float) -> None:
        if self._rig:
            self._rig.celsius = celsius


def example_stops(calibration: Calibration) -> Stops | None:
    """The simulation behind the project, if it is one of the examples."""
    experiment = example.experiment if (example := EXAMPLES.get(calibration.simulation)) else None
    if isinstance(experiment, Stops | ArmSweep) and experiment.space == calibration.space:
        return experiment if isinstance(experiment, Stops) else Stops(experiment.system, 1, seconds=2)
    return None


def locate_fresh(stops: Stops, model: AnyModel) -> tuple[Estimate, Recording]:
    """Simulate a recording that training has not heard, and return it with its estimate."""
    (query,) = stops.queries(1, stops.seconds, secrets.randbits(32))
    recording = query.load()
    truth = query.labels.position
    return replace(model.locate(recording), truth=model.space.named(truth) if truth else None), recording

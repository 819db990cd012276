"""Every training setting, and the papers' settings as presets."""

import re
from dataclasses import fields, replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from solomic import InputError, Settings
from solomic.models import CHOICES, HELP, PRESETS
from solomic_app.gui.widgets import Card, ComboBox, Notice, form, label, tooltip
from solomic_app.gui.wording import setting_text, setting_title, setting_words

_LISTS = {"band_hz": "100–2000", "eigenvectors": "1, 2"}


def _parse(name: str, text: str) -> Any:
    if not text.strip():
        return getattr(Settings, name)
    words = re.split(r"[\s,;–-]+", text.strip()) if name in _LISTS else [text.replace(",", ".")]
    try:
        numbers = tuple(int(number) if number.is_integer() else number for number in map(float, words))
    except ValueError:
        example = f"numbers, such as {_LISTS[name]}" if name in _LISTS else "a number"
        raise InputError(f"{setting_title(name)} is '{text}'. Give {example}, or leave it empty.") from None
    return numbers if name in _LISTS else numbers[0]


class SettingsForm(Card):
    """A form with an entry for each member of `Settings` that shapes the diffusion map."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__("Settings of the diffusion map")
        self._stored = Settings()
        self.preset = ComboBox([*((preset.title, preset.settings) for preset in PRESETS.values()), ("Your own", None)])
        self.preset.setAccessibleName("Preset")
        self.preset.activated.connect(self._choose_preset)
        self.problem = Notice()
        names = [field.name for field in fields(Settings) if field.name != "answer_with"]  # that is beside the verdict
        self.editors: dict[str, QWidget] = {name: self._editor(name) for name in names}
        entries = form()
        entries.setVerticalSpacing(4)
        entries.addRow("Preset", self.preset)
        for name, editor in self.editors.items():
            editor.setToolTip(tooltip(HELP[name][0].upper() + HELP[name][1:] + "."))
            entries.addRow(setting_title(name), editor)
        self.body.addWidget(label("Train again to apply them. Point at one to read what it does.", "muted", wrap=True))
        self.body.addWidget(self.problem)
        self.body.addLayout(entries)
        self.body.addStretch()
        self.body.setContentsMargins(12, 8, 10, 10)

    def _editor(self, name: str) -> QWidget:
        if name in CHOICES:
            choice = ComboBox((setting_words(name, option), option) for option in CHOICES[name])
            choice.activated.connect(self._check)
            return choice
        if isinstance(getattr(Settings, name), bool):
            box = QCheckBox()
            box.setMinimumHeight(self.preset.sizeHint().height())
            box.clicked.connect(self._check)
            return box
        line = QLineEdit()
        line.setPlaceholderText(setting_text(name, getattr(Settings, name)) or "automatic")
        line.editingFinished.connect(self._check)
        return line

    def show_settings(self, stored: Settings) -> None:
        self._stored = stored
        self._fill(stored)

    @property
    def changed(self) -> bool:
        try:
            return self._read() != self._stored
        except InputError:
            return True

    def entered(self) -> Settings | None:
        """Read the settings. If they cannot be used, show the reason and return None."""
        try:
            settings = self._read()
        except InputError as error:
            self.problem.say(str(error), "bad")
            return None
        self.problem.say("")
        self.preset.choose(None)
        self.preset.choose(replace(settings, answer_with=Settings.answer_with))
        return settings

    def _read(self) -> Settings:
        values: dict[str, Any] = {}
        for name, editor in self.editors.items():
            if isinstance(editor, ComboBox):
                values[name] = editor.value()
            elif isinstance(editor, QCheckBox):
                values[name] = editor.isChecked()
            elif isinstance(editor, QLineEdit):
                values[name] = _parse(name, editor.text())
        return replace(self._stored, **values)

    def _fill(self, settings: Settings) -> None:
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, ComboBox):
                editor.choose(value)
            elif isinstance(editor, QCheckBox):
                editor.setChecked(value)
            elif isinstance(editor, QLineEdit):
                editor.setText(setting_text(name, value))
        self.entered()

    def _choose_preset(self) -> None:
        if settings := self.preset.value():
            self._fill(settings)
            self.edited.emit()

    def _check(self) -> None:
        self.entered()
        self.edited.emit()

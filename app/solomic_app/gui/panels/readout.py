"""The answer in large type, with what qualifies it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from solomic import Estimate, Model
from solomic.data import Region
from solomic.messages import MODEL_NAMES
from solomic.models import DIFFUSION_MAP
from solomic_app.caveats import map_caveat
from solomic_app.gui.plots.answers import NamedPosition, coordinate_text, decimals, margins_text, position_text
from solomic_app.gui.widgets import Card, ElidedLabel, LargeType, column, label, row

_INKS = {"ok": "accent", "unknown": "warning", "error": "bad", "quiet": "muted"}
_FACTS = "90% interval", "Diffusion map", "Temperature change", "True position", "Off by"
_MIRRORED = "Front and back sound alike. If nothing is behind the microphones, say so in the Project step."


class Readout(Card):
    """A card that shows one estimate in large type, with its interval or the reason for "unknown"."""

    def __init__(self) -> None:
        super().__init__()
        self.by_map, self._map_caveat = False, ""
        self.source, self.model_name = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.model_name.hide()
        self.large = LargeType()
        self.large.setMaximumHeight(150)
        self.reason = label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        self.reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.facts = {name: ElidedLabel() for name in _FACTS}
        self._details = QWidget()
        self._captions = [label(name, "muted") for name in self.facts]
        lines = column(self._details, spacing=6)
        for caption, fact in zip(self._captions, self.facts.values(), strict=True):
            fact.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            lines.addLayout(line := row(caption, fact))
            line.setStretchFactor(fact, 1)
        self.offset = label(role="muted", wrap=True)
        self.offset.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        self.offset.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        lines.addWidget(self.offset, 1)
        self.body.setContentsMargins(12, 10, 12, 12)
        self.body.addLayout(heading := column(spacing=0))
        heading.addWidget(self.source)
        heading.addWidget(self.model_name)
        self.body.addWidget(self.large, 3)
        self.body.addWidget(self.reason, 2)
        self.body.addWidget(self._details, 4)

    def name_model(self, model: Model) -> None:
        """Say which of the two models of positions gives the answers."""
        self.by_map, self._map_caveat = model.answers_with == DIFFUSION_MAP, map_caveat(model)
        scale = f", at ε = {model.diffusion.epsilon:.3g}" * self.by_map
        self.model_name.setText(f"The {MODEL_NAMES[model.answers_with]} answers{scale}")
        self.model_name.setVisible(model.region is not None)

    def fade(self, source: str) -> None:
        """Grey the answer out, since it is no longer the present one."""
        self.source.setText(source)
        self.large.say(self.large.lines, "disabled")

    def show_answer(self, region: Region | None, answer: Estimate | None, source: str, hint: str = "") -> None:
        self.source.setText(source)
        located = bool(region and answer and answer.position)
        self.reason.setVisible(not located)
        self._details.setVisible(located)
        if not (region and answer and answer.position):
            ink = _INKS[answer.state] if answer else "disabled"
            self.large.say([("", _without_position(answer) if answer else "–")], ink)
            sure = f"{answer.probability:.0%} probable" if answer and answer.probability else ""
            self.reason.setText((answer.reason or sure) if answer else hint)
            return
        space, axes = region.space, np.flatnonzero(region.varying).tolist()
        names = [space.axes[axis].title if len(axes) > 1 or not space.is_room else "" for axis in axes]
        both: list[NamedPosition] = [one for one in (answer.position, answer.mirror) if one]
        values = [
            " or ".join(dict.fromkeys(coordinate_text(region, axis, one[space.names[axis]]) for one in both))
            for axis in axes
        ]
        self.large.say(list(zip(names, values, strict=True)), "accent")
        warmer = answer.temperature_change_c
        texts = (
            margins_text(region, answer) or "–",
            "" if self.by_map else position_text(region, answer.diffusion_position) or "–",
            "" if not space.is_room else "not known" if warmer is None else f"{warmer:+z.1f} °C".replace("-", "−"),
            position_text(region, answer.truth),
            _error(region, both, answer.truth) if answer.truth else "",
        )
        for caption, fact, text in zip(self._captions, self.facts.values(), texts, strict=True):
            caption.setVisible(bool(text))
            fact.setVisible(bool(text))
            fact.setText(text)
        remarks = (_MIRRORED if answer.mirror else answer.offset_remark, self._map_caveat)
        self.offset.setText("\n".join(filter(None, remarks)))


def _without_position(answer: Estimate) -> str:
    if answer.failed:
        return "Unreadable" if answer.file else "No input"
    return answer.place or answer.state.capitalize()


def _error(region: Region, positions: list[NamedPosition], truth: NamedPosition) -> str:
    """Write the distance from the truth to the nearer of an answer and its mirror."""
    space = region.space
    distance = min(float(space.distance(space.position(one), space.position(truth))) for one in positions)
    return space.format_distance(round(distance, decimals(region.spacing)))

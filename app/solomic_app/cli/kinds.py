"""How the commands differ between a project of positions and one of places. `kind_of` alone chooses.

What records or simulates is imported where it is used, so that `train` and `info` start without it.
"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from solomic import Calibration, Grade, Model, PlaceModel, Verdict
from solomic.data import Region, Space
from solomic.messages import caveat_text
from solomic.project import ListeningOptions
from solomic.results import AnyModel, Limit
from solomic_app.caveats import map_caveat
from solomic_app.cli.places import confusion_lines, place_lines, places_json

if TYPE_CHECKING:
    from solomic.capture import Rig


class ProjectKind(Protocol):
    """What the commands do or print for one kind of project."""

    is_checked_by_verdict: bool  # `solomic check` passes only a good model, and prints its figures

    def record(self, options: argparse.Namespace) -> int:
        """Run `solomic record`, and return its exit status."""

    def morning_check(self, calibration: Calibration, options: argparse.Namespace) -> int:
        """Run `solomic check --morning`, and return its exit status."""

    def hidden_source(self, space: Space, options: argparse.Namespace) -> "Rig":
        """Make the simulated rig that `solomic listen --hidden` listens to."""

    def label_lines(self, calibration: Calibration) -> list[str]:
        """Sum up where the takes are, for `solomic info`."""

    def places_json(self, calibration: Calibration) -> object:
        """Give the value of "places" in the JSON of `solomic info`."""

    def model_details(self, model: Any, verdict: Verdict) -> list[str]:
        """Describe a model of this kind, beyond its verdict and its held-out figures."""

    def way_to_try(self, project: Path, model: AnyModel) -> str:
        """Name the command with which to try a usable model, or "" if there is none."""

    def listening_lines(self, chosen: ListeningOptions) -> list[str]:
        """List those options of listening that apply."""


def kind_of(space: Space) -> ProjectKind:
    """Choose the kind by a project's labels."""
    return Places() if space.is_places else Positions()


class Positions:
    """A project whose labels are coordinates."""

    is_checked_by_verdict = False

    def record(self, options: argparse.Namespace) -> int:
        from solomic_app.cli import record_positions

        return record_positions.run(options)

    def morning_check(self, calibration: Calibration, options: argparse.Namespace) -> int:
        from solomic_app.cli import morning_check

        return morning_check.at_positions(calibration, options)

    def hidden_source(self, space: Space, options: argparse.Namespace) -> "Rig":
        from solomic_app.cli import equipment

        return equipment.source_at_position(space, options)

    def label_lines(self, calibration: Calibration) -> list[str]:
        space = calibration.space
        if not (labels := [take.position for take in calibration.status.usable if take.position]):
            return [f"Axis: {name}" for name in space.names]
        bounds = Region(space, space.group(labels)[0]).bounds.T
        return [
            f"Axis: {axis.name}, from {axis.format(low)} to {axis.format(high)}"
            for axis, (low, high) in zip(space.axes, bounds, strict=True)
        ]

    def places_json(self, calibration: Calibration) -> object:
        return None

    def model_details(self, model: Model, verdict: Verdict) -> list[str]:
        diffusion, (low, high) = model.diffusion, model.diffusion.band_hz
        if verdict.grade is Grade.NOT_USABLE and verdict.cause is not Limit.DIFFUSION_MAP:
            return [caveat_text(diffusion.caveat)] if diffusion.caveat else []
        leading = diffusion.embedding.eigenvalues[1:7]
        decimals = max(3, -math.floor(math.log10(max(1 - leading[0], 1e-6))))  # enough to tell the first from 1
        eigenvalues = ", ".join(f"{value:.{decimals}f}" for value in leading)
        gap = f"; the gap comes after {diffusion.embedding.gap}" if diffusion.embedding.gap else "; there is no gap"
        return [
            f"Diffusion map: ε {diffusion.epsilon:.3g}, "
            f"{diffusion.feature_kind} features from {low:.0f} to {high:.0f} Hz.",
            f"Eigenvalues: {eigenvalues}{gap}.",
            *filter(None, [map_caveat(model)]),
        ]

    def way_to_try(self, project: Path, model: AnyModel) -> str:
        return f"To try it: solomic locate {project} FILE" if model.region else ""

    def listening_lines(self, chosen: ListeningOptions) -> list[str]:
        return []


class Places:
    """A project whose labels are named places."""

    is_checked_by_verdict = True

    def record(self, options: argparse.Namespace) -> int:
        from solomic_app.cli import record_places

        return record_places.run(options)

    def morning_check(self, calibration: Calibration, options: argparse.Namespace) -> int:
        from solomic_app.cli import morning_check

        return morning_check.at_places(calibration, options)

    def hidden_source(self, space: Space, options: argparse.Namespace) -> "Rig":
        from solomic_app.cli import equipment

        return equipment.talker_at_place(options)

    def label_lines(self, calibration: Calibration) -> list[str]:
        return place_lines(calibration)

    def places_json(self, calibration: Calibration) -> object:
        return places_json(calibration)

    def model_details(self, model: PlaceModel, verdict: Verdict) -> list[str]:
        return confusion_lines(model.validation.confusion)

    def way_to_try(self, project: Path, model: AnyModel) -> str:
        return (
            f"To try another person or posture: solomic check {project} --other-person\n"
            f"To listen: solomic listen {project}"
        )

    def listening_lines(self, chosen: ListeningOptions) -> list[str]:
        return [f"Follows: {'any sound' if chosen.any_sound else 'speech'}", f"Hold: {chosen.hold_seconds:g} s"]

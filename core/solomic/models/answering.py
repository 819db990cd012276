"""Asking any model about a recording."""

from dataclasses import replace

from solomic.data.take import Recording
from solomic.models.estimate import Estimate
from solomic.models.model import AnyModel


def locate_recording(model: AnyModel, recording: Recording) -> Estimate:
    """Locate the recording's source, and add to the answer what was wrong with its file."""
    estimate = model.locate(recording)
    return replace(estimate, remark=" ".join(filter(None, [recording.remark, estimate.remark])) or None)

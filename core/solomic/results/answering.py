"""Asking any model about a recording."""

from dataclasses import replace

from solomic.data.take import Recording
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel


def locate_recording(model: AnyModel, recording: Recording) -> Estimate:
    """Locate the recording's source, and add to the answer what was wrong with its file."""
    estimate = model.locate(recording)
    return replace(estimate, remark=" ".join(filter(None, [recording.remark, estimate.remark])) or None)

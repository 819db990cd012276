"""Asks a model about audio files."""

from dataclasses import replace

from solomic.errors import InputError
from solomic.exchange.audio import Audio, Channels, read_audio
from solomic.method.estimate import Estimate
from solomic.method.training import AnyModel
from solomic.take import Recording


def locate_recording(model: AnyModel, recording: Recording) -> Estimate:
    """The answer carries what was wrong with the recording's file."""
    estimate = model.locate(recording)
    return replace(estimate, remark=" ".join(filter(None, [recording.remark, estimate.remark])) or None)


def locate_file(model: AnyModel, audio: Audio, name: str, channels: Channels = None) -> Estimate:
    """A file that cannot be used gives a failed estimate, so that the others are still answered."""
    try:
        return replace(locate_recording(model, read_audio(audio, channels)), file=name)
    except InputError as error:
        return Estimate(reason=str(error), failed=True, file=name)

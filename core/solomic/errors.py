"""Every error a user can cause. Its message names the cause and the remedy."""


class SolomicError(Exception):
    """The base class: show the message, not a traceback."""


class InputError(SolomicError):
    """A recording, file, position or setting cannot be used."""


class ProjectError(SolomicError):
    """The project file cannot be read or written."""


class ModelError(SolomicError):
    """There is no model that matches the takes, or none can be trained."""


class DeviceError(SolomicError):
    """A sound device or turntable is missing or has stopped working."""


class Cancelled(SolomicError):
    """The user stopped a long job."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)

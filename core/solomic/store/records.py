"""What a project remembers of how its model fared."""

from dataclasses import dataclass

from solomic.batches import local


@dataclass(frozen=True)
class CheckRecord:
    """A morning check."""

    time: str  # ISO 8601
    model_digest: str
    passed: bool
    verdict: str

    def dated(self, model_digest: str | None) -> str:
        """With a mark unless the project's model is still the one that was checked."""
        mark = "" if model_digest == self.model_digest else " (the model has changed since)"
        return f"{local(self.time):%Y-%m-%d %H:%M}{mark}"

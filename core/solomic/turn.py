"""A timeline's unit: a span of time in which sound came from one place."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Turn:
    start: float  # in seconds: from the start of its file, or without one from the start of the timeline
    end: float
    place: str | None  # None for sound that fits no place. A pause is no turn.
    file: str = ""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def to_json(self) -> dict[str, object]:
        return {"file": self.file, "start_s": round(self.start, 2), "end_s": round(self.end, 2), "place": self.place}

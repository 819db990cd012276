"""A timeline's unit: a span of time in which sound came from one place."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Turn:
    start: float  # in seconds: from the start of its file, or without one from the start of the timeline
    end: float
    place: str | None  # None for sound that fits no place. A pause is no turn.
    file: str = ""  # as it opens from the current folder
    position: dict[str, float] | None = None  # in a project of positions

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def label(self) -> str:
        """The place, or a position such as 'x_m=1.2,y_m=0.4'. Empty if there is neither."""
        return self.place or ",".join(f"{name}={value:.6g}" for name, value in (self.position or {}).items())

    def to_json(self) -> dict[str, object]:
        label = {"place": self.place, **({"position": self.position} if self.position else {})}
        return {"file": self.file, "start_s": round(self.start, 2), "end_s": round(self.end, 2), **label}

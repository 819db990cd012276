"""The unit of a timeline: a span of time in which sound came from one place."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Turn:
    """A span of time in which sound came from one place or position. Turns may overlap, and a pause is no turn.

    Parameters
    ----------
    start, end : float
        In seconds, on the clock that a player shows for its file. Without a file, from the start of the timeline.
    place : str or None
        The place's name. None for sound that fits no place, and for a position.
    file : str, optional
        The recording, as it opens from the current folder.
    position : dict of str to float, optional
        In a project of positions: a value for each axis, in degrees or metres.

    Examples
    --------
    >>> turn = Turn(1.5, 4.0, "Anna", "meeting.wav")
    >>> turn.seconds, turn.label
    (2.5, 'Anna')
    """

    start: float
    end: float
    place: str | None
    file: str = ""
    position: dict[str, float] | None = None

    @property
    def seconds(self) -> float:
        """Its length."""
        return self.end - self.start

    @property
    def label(self) -> str:
        """The place, or a position such as 'x_m=1.2,y_m=0.4'. Empty if there is neither."""
        return self.place or ",".join(f"{name}={value:.6g}" for name, value in (self.position or {}).items())

    def to_json(self) -> dict[str, object]:
        """Return it as `--json` prints it, with times rounded to 10 ms."""
        label = {"place": self.place, **({"position": self.position} if self.position else {})}
        return {"file": self.file, "start_s": round(self.start, 2), "end_s": round(self.end, 2), **label}

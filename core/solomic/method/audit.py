"""Finds takes whose sound contradicts their label."""

from dataclasses import dataclass

from solomic.space import Position


@dataclass(frozen=True)
class Finding:
    """One wrong label, or a run of them after a skipped step, with the correction."""

    message: str  # "Take 44 is labelled 43°, sounds like 34°."
    take_ids: tuple[int, ...]
    positions: tuple[Position, ...]  # what each of those takes should be labelled


def audit(model: object, data: object, progress: object) -> list[Finding]:
    raise NotImplementedError

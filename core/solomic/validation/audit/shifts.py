"""Finds runs of takes whose labels are all one stop off, after a step was skipped or repeated."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solomic.progress import Progress, between
from solomic.validation.audit.labels import LabelAudit, single_labels
from solomic.validation.findings import Mislabel, Mistake
from solomic.validation.positions import Fitted

_WILD_STEPS, _SLIP_STEPS = 1.6, 0.6
_SHORTEST_RUN = 3
# A shift must remove this share of the misfit that it touches, and this many times the usual squared residual.
_CURED_SHARE = 0.5
_SIGNIFICANCE = 40
# In a single pass, a stride must stand out by this many standard deviations from the strides around it.
_STRIDE_SIGNIFICANCE = 5.5
_STRIDES_AROUND = 5


class _Run(NamedTuple):
    takes: np.ndarray
    labels: np.ndarray  # corrected
    direction: int  # 1 if the source was a stop ahead of its labels


def wrong_labels(fitted: Fitted, progress: Progress) -> tuple[Mislabel, ...]:
    """Find all wrong labels, single ones and runs.

    Wild labels go first, since they would pass for the start of a run; a run's takes would each pass for a slip.
    """
    audit = LabelAudit(fitted)
    findings = [
        *single_labels(audit, _WILD_STEPS, between(progress, 0, 0.5)),
        *_shifted_runs(audit),
        *single_labels(audit, _SLIP_STEPS, between(progress, 0.5, 1)),
    ]
    return tuple(sorted(findings, key=lambda finding: finding.take_ids))


def _shifted_runs(audit: LabelAudit) -> Iterator[Mislabel]:
    for _ in range(2 * len(audit.passes)):
        run = _against_other_passes(audit) if len(audit.passes) > 1 else _odd_stride(audit, audit.passes[0])
        if run is None:
            return
        mislabel = Mislabel(
            Mistake.SKIPPED_STEP if run.direction > 0 else Mistake.REPEATED_STEP,
            take_ids=tuple(audit.ids[run.takes].tolist()),
            labelled=tuple(audit.labels[run.takes[0]].tolist()),
            positions=tuple(map(tuple, run.labels.tolist())),
            pass_number=int(audit.pass_of[run.takes[0]]),
            is_certain=len(audit.passes) > 1,
        )
        audit.labels[run.takes] = run.labels
        audit.learn_rule()
        yield mislabel


def _against_other_passes(audit: LabelAudit) -> _Run | None:
    """The stretch that gains most from a shift."""
    candidates = []
    for takes in (takes for takes in audit.passes if _SHORTEST_RUN < len(takes) <= len(audit.references)):
        others = np.r_[takes, np.setdiff1d(audit.references, takes)]
        now = audit.misfit(takes, audit.labels[takes], others)
        for direction in (1, -1):
            shifted = _shifted(audit, takes, direction)
            gains = now - audit.misfit(takes, shifted, others)
            run, gain = _best_stretch(gains)
            elsewhere = gains[run, len(takes) :]
            close = audit.apart(audit.labels[takes[run]], others[len(takes) :]) <= 4.5
            cured = elsewhere[close].sum() > _CURED_SHARE * now[run, len(takes) :][close].sum()
            if not cured or elsewhere.sum() < _SIGNIFICANCE * audit.usual:
                continue
            # Of two passes, a skip in one looks like a repeat in the other. A repeat leaves two takes at one place.
            repeats = run.start > 0 and audit.sound_like_one_place(takes[run.start - 1], takes[run.start])
            if len(audit.passes) > 2 or (run.start > 0 and repeats == (direction < 0)):
                candidates.append(
                    ((repeats and len(audit.passes) == 2, gain), _Run(takes[run], shifted[run], direction))
                )
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _best_stretch(gains: np.ndarray) -> tuple[slice, float]:
    """The rows whose gains against every take outside them sum highest. The first columns are the rows' takes."""
    count = len(gains)
    rows = np.r_[0, gains.sum(1).cumsum()]
    subband = np.pad(gains[:, :count].cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    within = np.diag(subband)[:, None] + np.diag(subband) - subband - subband.T
    totals = np.where(np.tri(count + 1, k=_SHORTEST_RUN - 1, dtype=bool), -np.inf, rows - rows[:, None] - within)
    start, stop = np.unravel_index(totals.argmax(), totals.shape)
    return slice(start, stop), float(totals.max())


def _odd_stride(audit: LabelAudit, takes: np.ndarray) -> _Run | None:
    """Find a step that sounds like two, or like none, among the even steps of the only pass along a line."""
    if (
        not audit.localizer.ripple
        or audit.region.varying.sum() > 1
        or not 3 * _STRIDES_AROUND < len(takes) <= len(audit.references)
    ):
        return None
    similarity = audit.similarity(takes, takes)
    one, two = np.diagonal(similarity, 1), np.diagonal(similarity, 2)
    around = [slice(max(0, gap - _STRIDES_AROUND), gap + _STRIDES_AROUND + 1) for gap in range(len(one))]
    usual_one, usual_two = (np.array([np.median(values[near]) for near in around]) for values in (one, two))
    extra = (usual_one - one) / np.maximum(usual_one - usual_two, 1e-3)  # 1 for two steps, below 0 for none
    strides = np.abs(audit.region.in_steps(audit.labels[takes[1:]], audit.labels[takes[:-1]]))[:, 0]
    even = np.array([np.all(np.abs(strides[max(0, gap - 1) : gap + 2] - 1) < 0.1) for gap in range(len(one))])
    even[-_SHORTEST_RUN + 1 :] = False
    evident = _STRIDE_SIGNIFICANCE * 1.48 * np.median(np.abs(extra))
    skipped = even & (extra > max(0.9, evident))
    repeated = even & (-extra > evident) & (1 - one < 0.25 * (1 - usual_one))
    if not (skipped | repeated).any():
        return None
    gap = int(np.argmax(np.abs(extra) * (skipped | repeated)))
    direction = 1 if skipped[gap] else -1
    return _Run(takes[gap + 1 :], _shifted(audit, takes, direction)[gap + 1 :], direction)


def _shifted(audit: LabelAudit, takes: np.ndarray, direction: int) -> np.ndarray:
    """Each take's label, had the source been one stop ahead or behind."""
    labels = audit.labels[takes]
    moves = audit.region.space.difference(labels[1:], labels[:-1])
    if audit.region.varying.sum() == 1:
        return audit.region.as_labelled(labels + direction * np.median(moves, axis=0)).round(9)
    return np.r_[labels[1:], labels[-1:] + moves[-1]] if direction > 0 else np.r_[labels[:1] - moves[0], labels[:-1]]

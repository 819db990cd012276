"""The set-up test: the noise floor, a burst that ramps up, a trial take, and a verdict in words."""

from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from solomic.capture import checks
from solomic.capture.excitation import faded
from solomic.capture.input_buffer import START_UP_SECONDS, WAKE_SECONDS, Arrival, InputBuffer
from solomic.capture.measures import HOP_SECONDS, band_powers, decibels, slip
from solomic.capture.rig import Rig
from solomic.capture.taking import CheckedTake, record_take
from solomic.data.faults import Fault, FaultKind, SetupGrade, SetupIssue, SetupRemark
from solomic.features.spectra import USABLE_SHARE
from solomic.messages.recording import setup_remark_text, setup_verdict_text
from solomic.progress import Progress, silent

_FLOOR_SECONDS = 1.2
_RAMP_SECONDS = 2.0
_HOLD_SECONDS = 2.5
_RAMP_DB = 20.0
# The ramp is judged from here on.
_RAMP_START_SECONDS = 0.3
_TRIAL_SECONDS = 2.0
_OCTAVES_HZ = (125, 250, 500, 1_000, 2_000, 4_000, 8_000)
_GOOD_SNR_DB = 20.0
_GOOD_HEADROOM_DB = 4.0
_GAIN_DRIFT_DB = 2.5
_COMPARED_FRAMES = 16


@dataclass(frozen=True)
class SetupReport:
    """The outcome of the set-up test. With several microphones, each figure is the worst one's."""

    grade: SetupGrade
    verdict: str
    remarks: tuple[str, ...]  # what the verdict leaves unsaid, the gravest first
    level_db: float
    headroom_db: float
    floor_db: float | None = None  # None where the source cannot be switched off
    bands_hz: tuple[float, ...] = ()  # the centres of octaves
    snr_db: tuple[float, ...] = ()
    findings: tuple[SetupRemark, ...] = ()  # behind the verdict and the remarks, the gravest first
    take: CheckedTake | None = field(default=None, repr=False, compare=False)  # the last that the test recorded


@dataclass(frozen=True, eq=False)
class _Channel:
    remarks: list[SetupRemark]
    level_db: float
    headroom_db: float
    floor_db: float | None = None
    snr_db: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class _Burst:
    sound: np.ndarray
    soft_seconds: float  # of soft noise before the ramp
    buffer: InputBuffer
    arrival: Arrival | None


def try_setup(rig: Rig, progress: Progress = silent) -> SetupReport:
    """Measure the background, play a rising burst, record a trial take, and grade the set-up."""
    bands = tuple(hz for hz in _OCTAVES_HZ if hz < USABLE_SHARE * rig.rate)
    if rig.excitation.kind == "external":
        take = record_take(rig, _HOLD_SECONDS, lambda share, _: progress("Listening to the source", share))
        channels = [_external(samples) for samples in take.recording.part(*take.steady or (0, 0)).samples.T]
        remark = SetupRemark(SetupGrade.GOOD, SetupIssue.EXTERNAL_SOURCE)
        if take.fault:
            remark = SetupRemark(SetupGrade.BAD, SetupIssue.FAULT, fault=take.fault)
        return replace(_report(channels, bands, [remark]), take=take)
    burst = _play_burst(rig, 0, progress)
    if burst.arrival and burst.arrival.mute > _RAMP_START_SECONDS / 2 * rig.rate:
        # An output that wakes slowly would pass for a noise gate.
        burst = _play_burst(rig, WAKE_SECONDS, progress)
    heard = burst.buffer.until(burst.buffer.frames)
    channels = [_played(samples, burst, bands) for samples in heard.samples.T]
    report = _report(channels, bands, [])
    if report.grade is SetupGrade.BAD:
        return replace(report, take=CheckedTake(heard, None, None))
    take, remarks = _trial(rig, progress)
    return replace(_report(channels, bands, remarks), take=take)


def _play_burst(rig: Rig, soft_seconds: float, progress: Progress) -> _Burst:
    noise, lead = (
        rig.excitation.noise(soft_seconds + _RAMP_SECONDS + _HOLD_SECONDS, rig.rate, rig.rng),
        round(_FLOOR_SECONDS * rig.rate),
    )
    gain_db = np.interp(np.arange(len(noise)) / rig.rate - soft_seconds, [0, _RAMP_SECONDS], [-_RAMP_DB, 0])
    sound = np.pad(faded(noise * 10 ** (gain_db / 20), rig.rate), (lead, 0))

    def meter(share: float, _: float) -> None:
        progress("Measuring the background" if share < lead / len(sound) else "Playing the burst", share)

    with closing(rig.play(sound)) as blocks:
        buffer = InputBuffer(blocks, rig.rate, meter)
        buffer.expected = len(sound)
        if arrival := buffer.find(sound, lead, len(sound), len(sound)):
            buffer.until(len(sound) + arrival.delay)
    return _Burst(sound, soft_seconds, buffer, arrival)


def _trial(rig: Rig, progress: Progress) -> tuple[CheckedTake, list[SetupRemark]]:
    """Record a trial take, and a second if that is refused, since one may be unlucky."""
    faults: list[Fault] = []
    for _ in range(2):
        take = record_take(rig, _TRIAL_SECONDS, lambda share, _: progress("Recording a trial take", share))
        if not take.fault:
            return take, [SetupRemark(SetupGrade.FAIR, SetupIssue.TRIAL_REFUSED_ONCE, fault=fault) for fault in faults]
        faults.append(take.fault)
    return take, [SetupRemark(SetupGrade.BAD, SetupIssue.TRIAL_REFUSED_TWICE, fault=faults[-1])]


def _external(samples: np.ndarray) -> _Channel:
    return _Channel(_headroom_remarks(_headroom(samples)), float(decibels(samples.var())), _headroom(samples))


def _played(samples: np.ndarray, burst: _Burst, bands: tuple[int, ...]) -> _Channel:
    rate, delay, sound = burst.buffer.rate, burst.arrival.delay if burst.arrival else 0, burst.sound

    def span(start: float, stop: float) -> slice:
        return slice(round(start * rate), round(stop * rate))

    quiet, foot = span(START_UP_SECONDS, _FLOOR_SECONDS - 0.05), _FLOOR_SECONDS + burst.soft_seconds
    rise = foot + _RAMP_SECONDS
    ramp, hold = span(foot + _RAMP_START_SECONDS, rise), span(rise + 0.2, rise + _HOLD_SECONDS - 0.15)
    aligned, edges = samples[delay:], np.append(bands, 2 * bands[-1]) / 2**0.5
    floor = np.median(band_powers(samples[quiet], rate, edges), axis=0)
    snr = np.minimum(decibels(band_powers(aligned[hold], rate, edges).mean(0)) - decibels(floor), 99)
    headroom, floor_db = _headroom(samples[quiet.start :]), float(decibels(samples[quiet].var()))

    remarks: list[SetupRemark]
    if fault := checks.signal_fault(aligned[quiet.start : hold.stop]):
        remarks = [SetupRemark(SetupGrade.BAD, SetupIssue.FAULT, fault=fault)]
    elif not burst.arrival:
        remarks = [SetupRemark(SetupGrade.BAD, SetupIssue.FAULT, fault=Fault(FaultKind.NOT_HEARD))]
    else:
        ramp_gain, hold_gain = (_gains(sound[part], aligned[part], samples[quiet], rate) for part in (ramp, hold))
        remarks = [*_processing_remarks(ramp_gain, hold_gain), *_snr_remarks(bands, snr), *_headroom_remarks(headroom)]
        if floor_db < -120:
            remarks.append(SetupRemark(SetupGrade.FAIR, SetupIssue.SILENT_BACKGROUND))
        if burst.buffer.is_broken(ramp.start, len(samples)) or slip(sound[hold], aligned[hold], rate) is not None:
            remarks.append(SetupRemark(SetupGrade.FAIR, SetupIssue.LOST_SAMPLES))
    return _Channel(remarks, float(decibels(aligned[hold].var())), headroom, floor_db, snr)


def _gains(played: np.ndarray, heard: np.ndarray, background: np.ndarray, rate: int) -> np.ndarray:
    """Measure the gain from output to input in dB, in each frame that should stand clear of the background."""
    sent, got, floor = (band_powers(part, rate, (350, 4_000))[:, 0] for part in (played, heard, background))
    noise = np.median(floor)
    clear = sent * np.median((got / sent)[-_COMPARED_FRAMES:]) > 4 * noise
    return (decibels(np.maximum(got - noise, 0.1 * got)) - decibels(sent))[clear]


def _processing_remarks(ramp: np.ndarray, hold: np.ndarray) -> list[SetupRemark]:
    """Find automatic gain and noise suppression. A plain input has one gain at any level and any time."""
    if min(len(ramp), len(hold)) < _COMPARED_FRAMES:
        return []
    soft, loud, late = (float(np.median(part[:_COMPARED_FRAMES])) for part in (ramp, hold, hold[::-1]))
    if soft - loud > _GAIN_DRIFT_DB:
        return [SetupRemark(SetupGrade.BAD, SetupIssue.COMPRESSION, (soft - loud,))]
    if loud - soft > 2 * _GAIN_DRIFT_DB:  # A live room alone lags a few dB behind the ramp.
        return [SetupRemark(SetupGrade.BAD, SetupIssue.EXPANSION, (loud - soft,))]
    if abs(late - loud) > _GAIN_DRIFT_DB:
        return [SetupRemark(SetupGrade.BAD, SetupIssue.GAIN_DRIFT, (late - loud, len(hold) * HOP_SECONDS))]
    return []


def _snr_remarks(bands: tuple[int, ...], snr: np.ndarray) -> list[SetupRemark]:
    if (usual := _usual_snr(bands, snr)) < _GOOD_SNR_DB:
        # Within 3 dB of the limit, some takes would fall below it.
        grade = SetupGrade.BAD if usual < checks.LEAST_SNR_DB + 3 else SetupGrade.FAIR
        return [SetupRemark(grade, SetupIssue.LOW_SNR, (usual,))]
    weak = tuple(hz for hz, value in zip(bands, snr, strict=True) if value < checks.LEAST_SNR_DB)
    return [SetupRemark(SetupGrade.FAIR, SetupIssue.WEAK_OCTAVES, weak)] if weak else []


def _usual_snr(bands: tuple[int, ...], snr: np.ndarray) -> float:
    return float(np.median([value for hz, value in zip(bands, snr, strict=True) if 250 <= hz <= 4_000]))


def _headroom(samples: np.ndarray) -> float:
    return float(-decibels(np.abs(samples).max() ** 2))


def _headroom_remarks(headroom: float) -> list[SetupRemark]:
    if headroom >= _GOOD_HEADROOM_DB:
        return []
    return [SetupRemark(SetupGrade.FAIR, SetupIssue.LOW_HEADROOM, (headroom,))]


def _report(channels: list[_Channel], bands: tuple[int, ...], of_all: list[SetupRemark]) -> SetupReport:
    findings = of_all + [
        replace(remark, microphone=number if len(channels) > 1 else None)
        for number, channel in enumerate(channels, 1)
        for remark in channel.remarks
    ]
    findings.sort(key=lambda remark: list(SetupGrade).index(remark.grade), reverse=True)
    grade = findings[0].grade if findings else SetupGrade.GOOD
    level, headroom = min(one.level_db for one in channels), min(one.headroom_db for one in channels)
    floor = max((one.floor_db for one in channels if one.floor_db is not None), default=None)
    snr = [] if floor is None else np.min([one.snr_db for one in channels if one.snr_db is not None], axis=0).tolist()
    gravest = None if grade is SetupGrade.GOOD else findings[0]
    verdict = setup_verdict_text(gravest, _usual_snr(bands, np.array(snr)) if snr else None, level, headroom)
    remarks = tuple(setup_remark_text(remark) for remark in findings if remark is not gravest)
    return SetupReport(grade, verdict, remarks, level, headroom, floor, bands[: len(snr)], tuple(snr), tuple(findings))

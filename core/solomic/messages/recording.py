"""The sentences for a take's faults, the set-up test's remarks, and a failed morning check."""

from solomic.data.faults import DriftCause, Fault, FaultKind, SetupGrade, SetupIssue, SetupRemark

_PROCESSING_OFF = "Switch off every enhancement of the input in the system's sound settings."
_FAULTS = {
    FaultKind.SILENCE: "Silence: the input delivers nothing. "
    "Check the cable, the channel and the permission to record.",
    FaultKind.OVERLOAD: "Clipping: the input is overloaded. Turn the microphone's gain or the level down.",
    FaultKind.FLAT_TOPS: "Clipping: the peaks are cut off before the converter. Turn the preamplifier's gain down.",
    FaultKind.MISSING_SAMPLES: "Dropout: {milliseconds:.0f} ms are missing {when}. Check the cables.",
    FaultKind.BREAK: "Dropout: the sound breaks off {when}. Check the cables.",
    FaultKind.SLIP: "Dropout: samples were lost {when}. Close programs that keep the computer busy.",
    FaultKind.DEVICE_OVERRUN: "Dropout: the device lost samples. Close programs that keep it busy.",
    FaultKind.NOT_HEARD: "Too little signal: the loudspeaker is not heard. "
    "Check its cable, its volume and the output channel.",
    FaultKind.LOW_LEVEL: "Too little signal: only {size:.0f} dBFS. Check the cables, or turn the gain up.",
    FaultKind.LOW_SNR: "Too little signal: {size:z.0f} dB above the background. "
    "Turn the level up, or quieten the room.",
    FaultKind.BANG: "Bang: {size:.0f} dB above the rest {when}. Keep the room quiet.",
    FaultKind.LEVEL_STEP: "Level jump: {size:+.0f} dB {when}. "
    "Check the cables and the gain, and listen for other sounds.",
    FaultKind.LEVEL_JUMP: "Level jump: {size:+.0f} dB against take {take}. Check the gain, the volume and the cables.",
    FaultKind.UNLIKE_REPEATS: "Disturbance: the file's repeats do not sound alike. "
    "Check the cables, and keep the room quiet.",
}
_SETUP_ISSUES = {
    SetupIssue.FAULT: "{fault}",
    SetupIssue.TRIAL_REFUSED_ONCE: "One of two trial takes was refused. {fault}",
    SetupIssue.TRIAL_REFUSED_TWICE: "Two trial takes were refused. {fault}",
    SetupIssue.EXTERNAL_SOURCE: "With an external source, the background and automatic gain cannot be measured.",
    SetupIssue.COMPRESSION: "The gain fell by {0:.0f} dB as the sound grew, a sign of automatic gain or a limiter. "
    + _PROCESSING_OFF,
    SetupIssue.EXPANSION: "Soft sound comes through {0:.0f} dB too weak, a sign of noise suppression. "
    + _PROCESSING_OFF,
    SetupIssue.GAIN_DRIFT: "Steady noise changed by {0:+.0f} dB in {1:.0f} s, a sign of {processing}. "
    + _PROCESSING_OFF,
    SetupIssue.SILENT_BACKGROUND: "The background is perfectly silent, as behind a noise gate. " + _PROCESSING_OFF,
    SetupIssue.LOST_SAMPLES: "Samples were lost during the test. Close programs that keep the computer busy.",
    SetupIssue.LOW_SNR: "From 250 Hz to 4 kHz, the test noise is only {0:z.0f} dB above the noise floor. "
    "Turn the level up, or quieten the room.",
    SetupIssue.WEAK_OCTAVES: "The octave at {octaves} is weak. Try pink noise or a better loudspeaker.",
    SetupIssue.LOW_HEADROOM: "Only {0:.1f} dB of headroom are left, so takes may clip. Turn the gain down.",
}
_SETUP_GRADES = {
    SetupGrade.GOOD: "Ready to record.",
    SetupGrade.FAIR: "Usable, but it could be better.",
    SetupGrade.BAD: "Do not record yet.",
}
_DRIFT_CAUSES = {
    DriftCause.MICROPHONE_MOVED: "The microphone has probably moved, by about {centimetres:.0f} cm, or the "
    "loudspeaker's height or distance has changed. Put it back and check again. A top-up pass would mix two set-ups.",
    DriftCause.ZERO_SLIPPED: "All answers are off the same way: the scale's zero has slipped, or the microphone has "
    "moved sideways. Put that right and check again, before any top-up pass.",
    DriftCause.ROOM_CHANGED: "The microphone or something in the room has moved. Put it back, or if the microphone is "
    "in its place, record a top-up pass and train again.",
}


def fault_text(fault: Fault) -> str:
    """Name a take's fault and its remedy."""
    facts = {"size": fault.size, "milliseconds": 1000 * fault.size, "take": fault.against_take}
    return _FAULTS[fault.kind].format(when=f"at {fault.at_seconds:.1f} s", **facts) + _microphone(fault.microphone)


def setup_remark_text(remark: SetupRemark) -> str:
    """Name what the set-up test has found, and its remedy."""
    text = _SETUP_ISSUES[remark.issue].format(
        *remark.values,
        fault=remark.fault and fault_text(remark.fault),
        octaves=" and ".join(f"{hz:g} Hz" for hz in remark.values),
        processing="noise suppression" if remark.values and remark.values[0] < 0 else "automatic gain",
    )
    return text + _microphone(remark.microphone)


def setup_verdict_text(gravest: SetupRemark | None, snr_db: float | None, level_db: float, headroom_db: float) -> str:
    """Sum up the set-up test: by its gravest remark, or by its figures where nothing is wrong."""
    if gravest:
        return f"{_SETUP_GRADES[gravest.grade]} {setup_remark_text(gravest)}"
    heard = f"The source is heard at {level_db:.0f} dBFS"
    if snr_db is not None:
        heard = f"From 250 Hz to 4 kHz, the test noise is {snr_db:.0f} dB above the noise floor"
    return f"{_SETUP_GRADES[SetupGrade.GOOD]} {heard}, with {headroom_db:.0f} dB of headroom."


def drift_cause_text(cause: DriftCause, offset_m: float) -> str:
    """Name why a morning check has probably failed, and the remedy."""
    return _DRIFT_CAUSES[cause].format(centimetres=100 * offset_m)


def _microphone(number: int | None) -> str:
    return f" (Microphone {number}.)" if number else ""

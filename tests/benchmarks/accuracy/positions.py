"""The families with coordinates. Each draws a room, calibrates it, and asks on another day, up to 3 °C off."""

import numpy as np

from solomic import Recording
from solomic.simulation.furnished import LEVEL, RATE, FurnishedRoom

AZIMUTH, FLOOR = ["azimuth_deg"], ["x_m", "y_m"]


class Arm:
    """A loudspeaker that turns about the microphone."""

    def __init__(self, trial, microphones):
        self.trial, self.room = trial, FurnishedRoom(trial.rng, microphones, clearance=1.7)
        self.zero, self.length = trial.rng.uniform(0, 360), trial.rng.uniform(1.0, 1.4)

    def play(self, sound, degrees, beside=0.0):
        way = self.trial.rng.uniform(0, 2 * np.pi)
        source = self.room.around(self.zero + degrees, self.length + beside * np.cos(way), beside * np.sin(way))
        return self.room.play(sound, source)[: len(sound)]

    def calibrate(self, angles, tolerance, besides=lambda angle: 0):
        trial, room = self.trial, self.room
        heard = (self.play(trial.sounds.noise(4), trial.rng.normal(angle, 0.1)) + besides(angle) for angle in angles)
        trial.calibrate(AZIMUTH, zip(map(room.record, heard), angles, strict=True), tolerance)
        room.celsius += trial.rng.uniform(-3, 3)

    def ask(self, group, sound, angles, beside=0.0):
        for angle in angles:
            self.trial.ask(group, self.room.record(self.play(sound(3), angle, beside)), angle)


def arcs(trial):
    """60° in steps of 2° to 4°, with one microphone or two. Right is within 3°."""
    rng, sounds, microphones = trial.rng, trial.sounds, 1 + trial.seed % 2
    arm = Arm(trial, microphones)
    arm.calibrate(np.arange(0, 61.0, rng.integers(2, 5)), 3)
    arm.ask("noise", sounds.noise, rng.uniform(3, 57, 10))
    arm.ask("speech", sounds.speech, rng.uniform(3, 57, 10))
    arm.ask("speech, 10 cm beside", sounds.speech, rng.uniform(3, 57, 10), 0.1)
    for sound in (sounds.noise, sounds.speech):
        arm.ask(f"elsewhere, {microphones} mic", sound, rng.uniform(80, 340, 6))
    if microphones == 2:
        axis = np.degrees(np.arctan2(*arm.room.capsules[0, 1::-1])) - arm.zero
        arm.ask("behind the pair", sounds.speech, (2 * axis - rng.uniform(3, 57, 8)) % 360)
    buzz = np.sign(np.sin(2 * np.pi * 50 * (np.arange(2 * RATE) + 0.5) / RATE))
    for shared in (sounds.noise(2), sounds.noise(2), buzz + 0.3 * sounds.noise(2)):
        own = rng.normal(0, 0.5, (len(shared), microphones))
        trial.ask("hiss and buzz", Recording(LEVEL / 20 * (shared[:, None] + own), RATE), None)
    trial.judge("noise")


def coarse(trial):
    """180° in steps of 10°, 15° or 30°. Right is within a third of a step."""
    rng, sounds, step = trial.rng, trial.sounds, (10, 15, 30)[trial.seed % 3]
    arm, stops = Arm(trial, 1 + trial.seed % 2), np.arange(0, 181.0, step)
    arm.calibrate(stops, step / 3)
    for sound in (sounds.noise, sounds.speech):
        arm.ask(f"{sound.__name__} at a stop", sound, rng.choice(stops, 6))
        arm.ask(f"{sound.__name__} between", sound, rng.choice(stops[1:], 8) - step * rng.uniform(0.2, 0.8, 8))
        arm.ask("elsewhere", sound, rng.uniform(210, 330, 5))
    trial.judge("noise at a stop")


def fridge(trial):
    """A fridge ran, 6 dB down, during 4 of 21 stops. Later it runs alone."""
    arm, first = Arm(trial, 1), 3 * trial.rng.integers(18)
    corner = arm.room.spot([arm.room.around(arm.zero + angle, arm.length) for angle in (0, 30, 60)], 1.2)

    def running(seconds):
        return arm.room.play(trial.sounds.machine(seconds), corner)[: seconds * RATE]

    arm.calibrate(np.arange(0, 61.0, 3), 3, lambda angle: 0.5 * running(4) if first <= angle < first + 12 else 0)
    for _ in range(6):
        trial.ask("the fridge alone", arm.room.record(running(3)), None)
    arm.ask("speech at those stops", trial.sounds.speech, trial.rng.uniform(first, first + 9, 8))


def spots(trial):
    """Far-apart spots: sweeps on a grid in a bare, symmetric room, or claps, noise or talk around the microphone."""
    rng, sounds, kind = trial.rng, trial.sounds, ("claps", "sweeps", "noise", "talk")[trial.seed % 4]
    if kind == "sweeps":
        room, axes, tolerance, passes = FurnishedRoom(rng, bare=True), FLOOR, 0.25, 1
        across = (np.linspace(0.7, side - 0.7, 4) for side in room.size[:2])
        sources = [np.array([x, y, 1.3]) for x, y in np.reshape(np.meshgrid(*across), (2, -1)).T]
        others = [np.append(room.spot(sources, 0.35)[:2], 1.3) for _ in range(8)]
        known, between = ([(source, source[:2]) for source in some] for some in (sources, others))
    else:
        room, axes, tolerance, passes = FurnishedRoom(rng, rng.choice([1, 1, 2, 3]), clearance=1.6), AZIMUTH, 10, 3
        step, radius = 360 / rng.integers(3, 9), rng.uniform(0.8, 1.3)
        angles = np.round([rng.normal(angle, 4) for angle in np.arange(15, 374, step)])
        others = rng.choice(angles, 8) + step * rng.uniform(0.35, 0.65, 8)
        known, between = ([(room.around(angle, radius, 0.2), angle) for angle in some] for some in (angles, others))
    gain = rng.choice([1, 10]) if kind == "claps" else 1  # which clips

    def heard(source, talker=None):
        if kind == "talk":
            return room.record(room.play(sounds.speech(3, talker), source, 0.03))
        sound = {"claps": sounds.clap, "sweeps": sounds.sweep, "noise": sounds.noise}[kind]
        return room.record(gain * room.play(sound(3 if kind == "sweeps" else 1), source, 0.02 * (kind == "claps")))

    trial.calibrate(axes, [(heard(source, 0), label) for source, label in known * passes], tolerance)
    for group, asked in ((kind, (known * 6)[:16]), ("between", between)):
        for source, label in asked:
            trial.ask(group, heard(source), label)
    trial.judge(kind)


def floor(trial):
    """A patch of 7 × 7 positions, 10 cm apart. Right is within 10 cm."""
    rng, sounds, room = trial.rng, trial.sounds, FurnishedRoom(trial.rng, 1 + trial.seed % 2)
    middle = np.clip(room.spot([room.microphone], 1.3), 0.7, room.size - 0.7)

    def heard(sound, where, up=0.0):
        return room.record(room.play(sound, np.append(where, middle[2] + up))[: len(sound)])

    grid = middle[:2].round(2) + 0.1 * (np.indices((7, 7)).reshape(2, -1).T - 3)
    trial.calibrate(FLOOR, ((heard(sounds.noise(3), where), where) for where in grid), 0.1)
    room.celsius += rng.uniform(-3, 3)
    for group, sound, up in (
        ("noise", sounds.noise, 0),
        ("speech", sounds.speech, 0),
        ("speech, 10 cm above", sounds.speech, 0.1),
    ):
        for where in rng.uniform(grid[0], grid[-1], (8, 2)):
            trial.ask(group, heard(sound(3), where, up), where)
    for _ in range(8):
        where = room.spot([middle], 1.0)[:2]
        trial.ask("elsewhere", heard(sounds.speech(3), where), where)
    trial.judge("noise")

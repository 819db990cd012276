"""The families with named places."""

from furnished import HEAD, Room

import solomic

NAMES = ("sofa", "desk", "table", "armchair", "door")
# In metres, RMS along each axis of the floor: how far a head is from where it was taught.
AS_TAUGHT, ANY_POSTURE = 0.05, 0.13


class Home:
    """Five places, each taught by one talker in one sitting. The `background` sounds 10 dB down during the first."""

    def __init__(self, trial, background=None):
        self.trial, self.room = trial, Room(trial.rng)
        self.seats = dict(zip(NAMES, self.room.seats(len(NAMES), 1.0), strict=True))
        self.corner = self.room.spot(self.seats.values())
        heard = [self.room.play(trial.sounds.speech(48, 0), seat, AS_TAUGHT) for seat in self.seats.values()]
        if background:
            heard[0] += 0.316 * self.room.play(background(48), self.corner)
        trial.calibrate(solomic.PLACES, zip(map(self.room.record, heard), NAMES, strict=True))
        self.room.celsius += trial.rng.uniform(-3, 3)

    def head(self, name, posture=ANY_POSTURE):
        """At a place, or with None away from them all."""
        if name is None:
            return self.room.spot(self.seats.values(), 0.7)
        return self.trial.rng.normal(self.seats[name], posture * HEAD)

    def sitting(self, name, sound, posture=ANY_POSTURE):
        return self.room.record(self.room.play(sound, self.head(name, posture), 0.03))

    def ask(self, prefix=""):
        trial, sounds = self.trial, self.trial.sounds
        for name in NAMES * 4:
            trial.ask(prefix + "as taught", self.sitting(name, sounds.speech(3), AS_TAUGHT), name)
            trial.ask(prefix + "any posture", self.sitting(name, sounds.speech(3)), name)
            trial.ask(prefix + "talk elsewhere", self.sitting(None, sounds.speech(3)), None)
        for sound in (sounds.clatter, sounds.machine) * 4:
            trial.ask(prefix + "other sound elsewhere", self.sitting(None, sound(3)), None)


def seats(trial):
    """Five taught places, and other talkers."""
    Home(trial).ask()
    trial.judge("as taught")


def backgrounds(trial):
    """A television or a fan ran while the sofa was taught. Later it runs alone."""
    name, sound = (("television", trial.sounds.speech), ("fan", trial.sounds.machine))[trial.seed % 2]
    home = Home(trial, sound)
    for _ in range(10):
        trial.ask(f"the {name} alone", home.room.record(home.room.play(sound(3), home.corner)), None)
        trial.ask("the sofa", home.sitting("sofa", trial.sounds.speech(3), AS_TAUGHT), "sofa")

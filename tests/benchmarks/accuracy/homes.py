"""The families with named places."""

from datetime import datetime, timedelta

import numpy as np

import solomic
from solomic.simulation.furnished import HEAD, RATE, FurnishedRoom

NAMES = ("sofa", "desk", "table", "armchair", "door")
# In metres, RMS along each axis of the floor: how far a head is from where it was taught.
AS_TAUGHT, ANY_POSTURE = 0.05, 0.13


class Home:
    """Five places, each taught by one talker in one posture. The `background` sounds 10 dB down during the first."""

    def __init__(self, trial, background=None):
        self.trial, self.room = trial, FurnishedRoom(trial.rng)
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

    def utterance(self, name, sound, posture=ANY_POSTURE):
        return self.room.record(self.room.play(sound, self.head(name, posture), 0.03))

    def ask(self, prefix=""):
        trial, sounds = self.trial, self.trial.sounds
        for name in NAMES * 4:
            trial.ask(prefix + "as taught", self.utterance(name, sounds.speech(3), AS_TAUGHT), name)
            trial.ask(prefix + "any posture", self.utterance(name, sounds.speech(3)), name)
            trial.ask(prefix + "talk elsewhere", self.utterance(None, sounds.speech(3)), None)
        for sound in (sounds.clatter, sounds.machine) * 4:
            trial.ask(prefix + "other sound elsewhere", self.utterance(None, sound(3)), None)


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
        trial.ask("the sofa", home.utterance("sofa", trial.sounds.speech(3), AS_TAUGHT), "sofa")


def evening(trial):
    """The same after `discover` has heard 100 utterances of 10 s, a fifth of them away from every place."""
    home, overheard = Home(trial), trial.sounds.set_aside()
    pause = home.room.record(np.zeros((2 * RATE, 1))).samples
    utterances = (
        home.utterance(name, overheard.speech(10)).samples
        for name in trial.rng.permutation([*NAMES * 4, *[None] * 5] * 4)
    )
    trial.project.discover(
        solomic.Recording(np.concatenate([part for one in utterances for part in (one, pause)]), RATE)
    )
    home.ask()


def month(trial):
    """30 days of learning from 16 bits of talk each. A quarter walk between the places, and as many stop on the way.

    Counted: the one spot that was used and not taught is offered, and no other. Growth: of the file, from day 20 on.
    """
    home, rng, sounds, project = Home(trial), trial.rng, trial.sounds, trial.project
    overheard = sounds.set_aside()
    room, morning, sizes, at_the_spot = home.room, datetime(2025, 3, 1, 8).astimezone(), [], set()

    def way():
        return [home.head(name) for name in rng.choice(NAMES, 2, replace=False)]

    def talk(kind, when):
        speech = overheard.speech(rng.uniform(4, 8))
        if kind == "place":
            return home.utterance(rng.choice(NAMES), speech)
        if kind == "spot":
            at_the_spot.add(when)
            return room.record(room.play(speech, rng.normal(home.corner, AS_TAUGHT * HEAD), 0.03))
        start, goal = way()
        if kind == "stop":
            return room.record(room.play(speech, start + rng.random() * (goal - start), 0.03))
        return room.record(room.play(speech, start, to=start + rng.uniform(0.2, 1) * (goal - start)))

    for day in range(30):
        room.celsius = 20 + rng.uniform(-3, 3)
        kinds = rng.permutation(["place"] * 7 + ["spot"] + ["walk", "stop"] * 4)
        times = [morning + timedelta(days=day, minutes=45 * number) for number in range(len(kinds))]
        project.learn(map(talk, kinds, times), times)
        sizes.append(project.path.stat().st_size)
    home.ask()
    for name in NAMES:
        answers = [project.locate(home.utterance(name, sounds.speech(3), AS_TAUGHT)).place for _ in range(5)]
        trial.note("a place is swallowed", wrong=sum(answer not in (name, None) for answer in answers) > 1)
    for start, goal in (way() for _ in range(40)):
        head = start + rng.random() * (goal - start)
        if min(np.linalg.norm(head - seat) for seat in home.seats.values()) > 0.6:
            trial.ask("on the way, over 60 cm off", room.record(room.play(sounds.speech(3), head, 0.03)), None)
    offered = [np.mean([time in at_the_spot for time in offer.times]) > 0.5 for offer in project.offers]
    trial.note("the project", counted=offered == [True], growth=sizes[-1] / sizes[19] - 1)
    trial.note("the spot is offered", right=any(offered))

"""Guides a technician through a recording run on the terminal, for `record` and `check`."""

import argparse
import math
import sys
from contextlib import nullcontext
from datetime import timedelta

from solomic import Calibration, Cancelled, InputError, Take
from solomic.capture import Rig, Run, RunEnding, RunState, Stepping, next_trajectory, redo_take, skip_stop
from solomic.data import Space, Stop
from solomic.io import read_position
from solomic_app.cli import console, prompts

_KEYS = "Enter records, s skips, r redoes the last take, q quits; or type a position to record there."
_REMEDIES = {"faults": "Then run the command again.", "waiting": "", "paused": "To accept it, add --other-microphone."}
_LINE_WIDTH = 79


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose the stepping."""
    group = parser.add_argument_group("stepping")
    mode = group.add_mutually_exclusive_group()
    mode.add_argument("--key", action="store_true", help="start each take with Enter (the default with real devices)")
    mode.add_argument(
        "--wait", type=float, metavar="SECONDS", help="wait this long for you to move the source, then record"
    )
    mode.add_argument(
        "--turntable", action="store_true", help="move the source with the turntable saved by `solomic devices`"
    )
    group.add_argument(
        "--delay", type=float, metavar="SECONDS", help="wait this long before the first take (default: as --wait)"
    )
    group.add_argument(
        "--reconnect",
        type=float,
        default=0,
        metavar="SECONDS",
        help="wait this long for an unplugged device to return (default: 0)",
    )


def stepping_from(options: argparse.Namespace) -> Stepping:
    """Give the stepping that the options choose."""
    if options.wait is not None:
        return Stepping("timer", options.wait, options.wait if options.delay is None else options.delay)
    if options.turntable or (options.virtual and not options.key):
        return Stepping("turntable", delay=options.delay or 0)
    if not prompts.can_ask():
        raise InputError(
            "There is no terminal in which to press Enter for each take. Add --wait SECONDS or --turntable."
        )
    return Stepping("key")


def take_json(space: Space, take: Take) -> dict[str, object]:
    """Give a take as `record --json` prints it."""
    position = take.position and space.named(take.position)
    return {
        "id": take.id,
        "position": position,
        "place": take.place or None,
        "pass": take.pass_number,
        "excluded": take.excluded,
        "reason": take.reason or None,
    }


def _read_key(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    # Read as an empty line, a closed input would record the whole plan at one position.
    if not line or line.strip().lower() == "q":
        raise Cancelled
    return line.strip().lower()


class Terminal:
    """Tells the technician what to do on standard error, and records until the plan is complete."""

    def __init__(
        self,
        calibration: Calibration,
        rig: Rig,
        options: argparse.Namespace,
        json: bool = False,
        stepping: Stepping | None = None,
    ) -> None:
        self.run = Run(calibration, rig, self._watch, options.reconnect)
        self._calibration, self._stepping, self._json = calibration, stepping or stepping_from(options), json
        self._said: object = None

    def record(self) -> None:
        by_key = self._stepping.mode == "key"
        if by_key:
            console.remark(_KEYS)
        elif self._stepping.mode == "turntable":
            self._ask_for_hands()
        while self._calibration.status.remaining:
            at = self._ask() if by_key else None
            if at is None and not self._calibration.status.remaining:
                break
            ending = self.run.record(self._stepping, at)
            if ending.kind == "finished" or (by_key and ending.kind == "waiting"):
                continue
            self._interrupt(ending)

    def _interrupt(self, ending: RunEnding) -> None:
        if not prompts.can_ask():
            raise InputError(f"{ending.message} {_REMEDIES[ending.kind]}".strip())
        console.remark(ending.message)
        if self._stepping.mode != "key" and not prompts.confirm("Go on?"):
            raise Cancelled

    def _ask_for_hands(self) -> None:
        calibration, moves = self._calibration, self.run.rig.moves
        if moves and set(moves) < set(calibration.space.names) and calibration.status.remaining:
            console.remark(f"First: {self._name(calibration.status.remaining[0])}. The table turns the azimuth only.")
            if prompts.can_ask() and not prompts.confirm("Is the rest set by hand?"):
                raise Cancelled

    def _ask(self) -> Stop | None:
        """Wait for the user, and return the stop that they chose, or None for the next one."""
        calibration = self._calibration
        while remaining := calibration.status.remaining:
            try:
                answer = _read_key(f"Next: {self._name(remaining[0])} > ")
                if answer == "s":
                    skip_stop(calibration)
                elif answer == "r":
                    stop = redo_take(calibration)
                    _read_key(f"Again: {self._name(stop)} > ")
                    return stop
                else:
                    return Stop(read_position(answer, calibration.space), 0) if answer else None
            except InputError as error:
                console.remark(f"{error} {_KEYS}")
        return None

    def _name(self, stop: Stop) -> str:
        return self._calibration.space.format(stop.position) + f", pass {stop.pass_number}" * bool(stop.pass_number)

    def _watch(self, state: RunState) -> None:
        if take := state.take:
            left = (
                f"{len(self._calibration.status.remaining)} to go, {timedelta(seconds=math.ceil(state.seconds_left))}"
            )
            verdict = f"Excluded. {take.reason}" if take.excluded else f"{state.message} ({left})"
            console.remark(f"Take {take.id} at {self._name(state.stop)}: {verdict}")
            if self._json:
                console.print_json(take_json(self._calibration.space, take))
        elif self._said != (state.phase, state.stop):
            if state.phase == "countdown":
                console.remark(f"Next: {self._name(state.stop)}. {state.message}.")
            elif state.phase in ("reconnecting", "saving"):
                console.remark(state.message)
        self._said = (state.phase, state.stop)


class MotionTerminal(Terminal):
    """Shows a recording in motion on one line, which has the next mark or the turntable's angle."""

    def record(self) -> None:
        calibration, by_hand = self._calibration, self._stepping.by_marks
        while trajectory := next_trajectory(calibration, self._stepping):
            start, end = (calibration.space.format(trajectory.at(share)) for share in (0, 1))
            task = f"Pass {trajectory.pass_number}: from {start} to {end} in about {trajectory.seconds:.0f} s."
            if by_hand:
                _read_key(f"{task} Put the source at {start}, press Enter, and wait for the first mark > ")
            else:
                console.remark(task)
            try:
                with prompts.on_space(self.run.mark) if by_hand else nullcontext():
                    ending = self.run.record(self._stepping)
            finally:
                self._show("")
            if ending.kind in ("faults", "paused"):
                self._interrupt(ending)
            elif not ending.routine:
                console.remark(ending.message)

    def _watch(self, state: RunState) -> None:
        space = self._calibration.space
        if state.take and self._json:
            self._show("")
            console.print_json(take_json(space, state.take))
        elif state.phase == "recording":
            self._show(f"{state.message}:  {space.format(state.stop.position)}")
        elif not state.take:
            self._show(state.message)

    def _show(self, line: str) -> None:
        if line != self._said and sys.stderr.isatty():
            print(f"\r{console.printable(line)[:_LINE_WIDTH]:{_LINE_WIDTH}}\r", end="", file=sys.stderr, flush=True)
        self._said = line

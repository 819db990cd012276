"""A run in motion on the terminal."""

import sys
from contextlib import nullcontext

from solomic.capture.run import RunState
from solomic.capture.stepping import next_way
from solomic_app.cli import console, equipment, prompts
from solomic_app.cli.recording import Terminal, read_key, take_json

_LINE_WIDTH = 79


class MotionTerminal(Terminal):
    """One line shows the next mark or the turntable's angle, and is written over as that changes."""

    def record(self) -> None:
        calibration, by_hand = self._calibration, self._stepping.by_marks
        while way := next_way(calibration, self._stepping):
            start, end = (calibration.space.format(way.at(share)) for share in (0, 1))
            task = f"Pass {way.pass_number}: from {start} to {end} in about {way.seconds:.0f} s."
            if by_hand:
                read_key(f"{task} Put the source at {start}, press Enter, and wait for the first mark > ")
            else:
                equipment.remark(task)
            try:
                with prompts.on_space(self.run.mark) if by_hand else nullcontext():
                    ending = self.run.record(self._stepping)
            finally:
                self._show("")
            if ending.kind in ("faults", "paused"):
                self._interrupt(ending)
            elif not ending.routine:
                equipment.remark(ending.message)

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

"""The sentences on diarized recordings: why one is refused, and why its timeline is in doubt."""

from collections.abc import Sequence

from solomic.data.timeline import Doubt, Remark, SoundFile
from solomic.models.diarization import Obstacle, Refusal
from solomic.showing import clock_text, counted


def files_text(files: Sequence[SoundFile]) -> str:
    """Name a recording, as 'a.wav' or 'a.wav and 2 more'."""
    return files[0].name + (f" and {len(files) - 1:,} more" if len(files) > 1 else "")


def refusal_text(refusal: Refusal) -> str:
    """Say why a recording cannot be diarized, and what to do instead."""
    files = refusal.files
    match refusal.obstacle:
        case Obstacle.TOO_LITTLE_TALK:
            return (
                f"{files_text(files)} holds too little talk to find places in. Silence, noise and music make none. "
                "Use a recording with a few seconds of talk from each seat, and preferably a minute."
            )
        case Obstacle.NO_ROOM:
            return (
                f"{files_text(files)} holds no room, so it has no places: its sound lacks the echoes by which they are "
                "told apart. That is so with headsets, video calls and noise suppression. Use a recording from a "
                "microphone that lay in the room."
            )
        case Obstacle.NOBODY_STILL:
            return (
                f"{files_text(files)} holds a room, but nobody in it keeps still: its echoes change from one second to "
                "the next. That is so if the talker walks or the microphone is carried. Use a recording in which "
                "people sit, and the microphone lies still."
            )
        case Obstacle.SEVERAL_ROOMS:
            return (
                f"{files[0].name} and {files[1].name} do not sound like one room with one microphone: they share no "
                "place, and their pauses differ. Give each a project of its own, or discover them one after the other "
                "if you know better."
            )


def remark_text(remark: Remark) -> str:
    """Say why a timeline is in doubt, and what to do about it."""
    numbers, names = remark.numbers, remark.names
    match remark.kind:
        case Doubt.QUOTED:
            return ": ".join(names)
        case Doubt.NO_KNOWN_PLACE:
            return "None of it came from a known place. If it is from another room or microphone, undo this."
        case Doubt.FEWER_SEATS:
            return f"Only {counted(round(numbers[0]), 'place')} could be told apart, and not {round(numbers[1])}."
        case Doubt.MICROPHONE_MOVED:
            return (
                f"The microphone seems to have moved at {clock_text(numbers[0])}, and seats that still sound alike "
                "were joined across that. Listen to each before and after, and merge any that have two names."
            )
        case Doubt.SEATS_ALIKE:
            return (
                f"The seats are not well apart: “{names[0]}” and “{names[1]}” sound alike. Listen to both, and merge "
                "them if they are one."
            )
        case Doubt.SEAT_UNRECOGNISED:
            return (
                f"The seats are not well apart: “{names[0]}” has too little talk, or talk from too many spots, to be "
                "told from the others. Listen to its turns."
            )
        case Doubt.SEAT_MIXED:
            return (
                f"The seats are not well apart: the talk of “{names[0]}” at {clock_text(numbers[0])} sounds like "
                "another seat. Listen to it, and correct it if so."
            )

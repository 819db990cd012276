"""What is left of a project's contents after erasing, and in a small copy."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from solomic.data.take import SILENCE_DB, Exclusion, Take
from solomic.project.contents import Contents


def without_audio(contents: Contents, take_ids: Collection[int]) -> Contents:
    """Drop the audio of these takes. Their spectra stay, and so the model stays up to date."""
    takes = (
        replace(take, has_audio=False, audio_erased=True) if take.id in take_ids and take.has_audio else take
        for take in contents.takes
    )
    return replace(contents, takes=tuple(takes))


def without_takes(contents: Contents, take_ids: Collection[int]) -> Contents:
    """Blank these takes, and the names of the imports and the ignored places that have no others."""
    takes = tuple(_blank(take) if take.id in take_ids else take for take in contents.takes)
    imports = (
        replace(one, source="", time=_today(), undone=True)
        if all(take.erased for take in one.takes_among(takes))
        else one
        for one in contents.imports
    )
    names = {take.place for take in takes}
    ignored = tuple(name for name in contents.ignored_places if name in names)
    return replace(contents, takes=takes, imports=tuple(imports), ignored_places=ignored)


def for_small_copy(contents: Contents) -> Contents:
    """Drop the audio, the attachments, and the names of files and folders. Of places, drop when anyone talked, too.

    A model of positions needs the takes' times, to tell one session's temperature from another's.
    """

    def when(time: str) -> str:
        return _today() if contents.space.is_places else time

    # A stretch is named after its file.
    named = dict.fromkeys(take.stretch for take in contents.takes if take.stretch)
    stretches = {"": "", **{name: f"stretch {number}" for number, name in enumerate(named, 1)}}
    takes = (
        replace(take, source="", noise="", stretch=stretches[take.stretch], time=when(take.time))
        for take in contents.takes
    )
    return replace(
        contents,
        forgotten_at=0.0,
        has_audio=False,
        attachments={},
        takes=tuple(takes),
        imports=tuple(replace(one, source="", time=when(one.time)) for one in contents.imports),
        runs=tuple(replace(run, time=when(run.time)) for run in contents.runs),
        checks=tuple(replace(check, time=when(check.time)) for check in contents.checks),
    )


def _blank(take: Take) -> Take:
    return Take(
        id=take.id,
        batch=take.batch,
        position=None,
        time=_today(),
        rate=take.rate,
        channels=take.channels,
        frames=0,
        level_db=SILENCE_DB,
        peak=0.0,
        digest="",
        exclusions=Exclusion.WITHDRAWN,
        own_reason="it was erased",
        has_audio=False,
        erased=True,
    )


def _today() -> str:
    return date.today().isoformat()

"""The recordings that a project keeps timelines of: listing them, reading their sound, and correcting them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace

import numpy as np

from solomic import limits
from solomic.data.take import Exclusion, Recording
from solomic.data.timeline import Doubt, Remark, SoundFile, TalkEmbedding
from solomic.data.turn import Turn
from solomic.data.turn_algebra import TINY_SECONDS, consolidated
from solomic.discovering import takes
from solomic.discovering.discovery import Discovery
from solomic.discovering.turn_edits import Correction
from solomic.errors import InputError
from solomic.io.long_recordings import LongRecordings, where_now
from solomic.project import timelines
from solomic.project.project import Project
from solomic.project.timelines import TimelineRecord
from solomic.results.model import PlaceModel


class Archive:
    """A project's timelines. They hold the names of their places, so a rename has to go through here."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._listed: tuple[object, tuple[Discovery, ...]] = (None, ())  # a status, and the discoveries at that time
        self._samples: tuple[str, Recording | None] = ("", None)  # the latest that were given without a file, by digest

    @property
    def discoveries(self) -> tuple[Discovery, ...]:
        """Oldest first, without those whose import was undone. One that has not changed stays the same object."""
        listed_at, listed = self._listed
        if listed_at is not (status := self.project.status):
            before = {one.number: one for one in listed}
            now = (self._as_shown(number, *stored) for number, stored in self._standing().items())
            listed = tuple(old if (old := before.get(one.number)) and _is_unchanged(old, one) else one for one in now)
            self._listed = (status, listed)
        return listed

    def get(self, number: int | None) -> Discovery:
        """The recording of that number, or with None the latest."""
        if not (listed := self.discoveries):
            raise InputError(f"{self.project.path.name} has no discovered recording. Discover one first.")
        if found := [one for one in listed if number in (None, one.number)]:
            return found[-1]
        has = "; ".join(f"{one.number}, {one.name}" for one in listed)
        raise InputError(f"There is no recording {number}. The project has: {has}.")

    def holding(self, turn: Turn, number: int | None) -> Discovery:
        """The recording of that number, or with None the latest that has this turn."""
        having = (one for one in reversed(self.discoveries) if turn in one.turns or turn in one.timeline)
        return (next(having, None) if number is None else None) or self.get(number)

    def of_same_sound(self, files: Sequence[SoundFile]) -> Discovery | None:
        """The latest recording that consists of just these files."""
        return next((one for one in reversed(self.discoveries) if one.is_same_sound(files)), None)

    def record(self, found: Discovery) -> TimelineRecord:
        """What is stored of a recording. Once its audio has been erased, it keeps no more."""
        return replace(timelines.read(self.project)[found.number][0], keeps_audio=found.keeps_audio)

    def sound_of(self, found: Discovery) -> LongRecordings:
        """A reader of the original files, which may now lie beside the project."""
        digest, samples = self._samples
        return LongRecordings(
            found.files, samples if digest == found.files[0].digest else None, self.project.path.parent
        )

    def hold_samples(self, sound: LongRecordings) -> None:
        """Keep a recording that has no file in memory, to be played and corrected until the next such one comes."""
        if sound.samples:
            self._samples = (sound.files[0].digest, sound.samples)

    @property
    def names(self) -> set[str]:
        """Every name that a take or a timeline has."""
        in_timelines = (name for record, _ in self._standing().values() for name in record.places)
        return {*in_timelines, *(take.place for take in self.project.status.present)}

    def rename_place(self, name: str, new_name: str) -> None:
        """Rename or merge a place in the takes and in every timeline. A seat may have turns and no takes."""
        project = self.project
        affected = {number: stored for number, stored in self._standing().items() if name in stored[0].places}
        with project.one_act(act := "Merge places" if new_name in self.names else "Rename place"):
            if not affected or any(take.place == name for take in project.status.present):
                project.rename_place(name, new_name)
            for number, (record, embedding) in affected.items() if name != new_name else ():
                turns = [replace(turn, place=new_name) if turn.place == name else turn for turn in record.turns]
                timelines.write(project, number, record.with_turns(turns), embedding, act)

    def correct(self, found: Discovery, correction: Correction) -> None:
        """Store a correction and let the takes follow it, as one act."""
        if correction.removed == correction.added:
            self.project.edit(correction.act)
            return
        project, record = self.project, self.record(found)
        kept = _without(record.turns, correction.removed, self._removed_places())
        record = replace(record.with_turns([*kept, *correction.added]), is_corrected=True)
        after = self._timeline(record)
        limits.check_places(len({*project.status.places, *record.places}))
        with project.one_act(correction.act):
            takes.follow(project, record, found.timeline, after)
            touched = dict.fromkeys(turn.place for turn in (*correction.added, *correction.removed) if turn.place)
            is_left_out = any(Exclusion.BATCH in project.take(cut.id).exclusions for cut in record.takes)
            if not (is_left_out or record.is_superseded):
                with suppress(InputError):  # The timeline can be corrected even if its recording is gone.
                    record = takes.top_up(project, record, after, self.sound_of(found), touched)
            timelines.write(project, found.number, record, found.embedding, correction.act)

    def _standing(self) -> dict[int, tuple[TimelineRecord, TalkEmbedding]]:
        return {
            number: (record, embedding)
            for number, (record, embedding) in timelines.read(self.project).items()
            if record.is_superseded or not (record.batch and self.project.batch(record.batch).withdrawn)
        }

    def _removed_places(self) -> set[str]:
        status = self.project.status
        return {take.place for take in status.present if Exclusion.PLACE in take.exclusions} - status.places.keys()

    def _timeline(self, record: TimelineRecord) -> tuple[Turn, ...]:
        """The stored turns, with those of a removed place as talk from no seat."""
        removed = self._removed_places()
        return consolidated(replace(turn, place=None) if turn.place in removed else turn for turn in record.turns)

    def _as_shown(self, number: int, record: TimelineRecord, embedding: TalkEmbedding) -> Discovery:
        timeline, places = self._timeline(record), self.project.status.places
        heard = dict.fromkeys(turn.place for turn in timeline if turn.place)
        new = tuple(
            name for name in heard if name in places and {t.batch for t in places[name].takes} == {record.batch}
        )
        model = self.project.stored_model
        of_model = _doubts_of_model(model, record, list(heard)) if isinstance(model, PlaceModel) else ()
        return Discovery(
            number=number,
            files=tuple(where_now(file, self.project.path.parent) for file in record.files),
            timeline=timeline,
            embedding=embedding,
            doubts=(*record.remarks, *of_model),
            new=new,
            count=record.count,
            batch=record.batch,
            keeps_audio=record.keeps_audio and any(self.project.take(cut.id).has_audio for cut in record.takes),
            is_corrected=record.is_corrected,
        )


def _doubts_of_model(model: PlaceModel, record: TimelineRecord, heard: Sequence[str]) -> Iterator[Remark]:
    """What the model's test on held-out talk says against a recording's seats. A correction can put it right."""
    tested, starts = model.validation, {cut.id: cut.start for cut in record.takes}
    if (pair := tested.confused_pair) and set(pair) & set(heard):
        yield Remark(Doubt.SEATS_ALIKE, names=pair)
    elif stray := next((one for one in tested.strays if one.take_id in starts), None):
        yield Remark(Doubt.SEAT_MIXED, (starts[stray.take_id],), (model.places[stray.place],))
    elif tested.weakest and tested.weakest in heard:
        yield Remark(Doubt.SEAT_UNRECOGNISED, names=(tested.weakest,))


def _without(stored: Sequence[Turn], shown: Sequence[Turn], removed_places: set[str]) -> list[Turn]:
    """Drop the stored turns that make up the `shown` ones, each of which may join several."""
    starts, ends = np.array([(turn.start, turn.end) for turn in stored]).T
    places = np.array([None if turn.place in removed_places else turn.place for turn in stored], object)
    is_part = np.zeros(len(stored), bool)
    for turn in shown:
        is_part |= (starts >= turn.start - TINY_SECONDS) & (ends <= turn.end + TINY_SECONDS) & (places == turn.place)
    return [turn for turn, is_dropped in zip(stored, is_part, strict=True) if not is_dropped]


def _is_unchanged(old: Discovery, new: Discovery) -> bool:
    return all(getattr(old, field.name) == getattr(new, field.name) for field in fields(Discovery))

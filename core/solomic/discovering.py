"""Finds the places in unlabelled recordings, and keeps a project's takes in step with what was found."""

import statistics
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import compress

import numpy as np

from solomic import limits
from solomic.data.take import SILENCE_DB, Incoming, Labels, Recording
from solomic.errors import InputError
from solomic.features.channels import Channels
from solomic.features.spectra import Spectra, analyse
from solomic.io.long_recordings import LongRecordings
from solomic.models.diarization import naming, rooms
from solomic.models.diarization.discovery import Discovery
from solomic.models.diarization.groups import find_groups
from solomic.models.diarization.windows import BLOCK_SECONDS, STEP_SECONDS, Block, Windows
from solomic.models.places.growth import ANCHOR_ONCE, as_segment, from_one_spot, grow
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between, silent
from solomic.project.project import Project
from solomic.results.model import PlaceModel
from solomic.showing import counted

ATTACHMENT = "discovery"
_LEAST_SOUND_SECONDS = 5.0
# A new place keeps so many stretches. A taught one keeps so few in all that they never crowd out what was taught.
_NEW_TAKES, _LEARNED_TAKES = 16, 20
# Cost: so many stretches are compared with the taught places. The rest go with their groups.
_MOST_EXAMINED = 200
_FEWEST_WINDOWS = 3
_SPLIT = "its stretch was split or left unnamed"


def for_model(recordings: LongRecordings, model: PlaceModel | None) -> LongRecordings:
    """With as many channels as the model has. One microphone that was saved as stereo is one."""
    if not model or (count := _first_sound(recordings).channels) == model.channels:
        return recordings
    used = Channels.of(analyse(_first_sound(recordings))).used
    if len(used) != model.channels:
        raise InputError(
            f"{recordings.name} has {counted(count, 'channel')}, and the project has {model.channels}. Choose the "
            "channels of the project's microphones, or start a new project."
        )
    return recordings.select(used)


@single_threaded()
def find(recordings: LongRecordings, count: int | None, progress: Progress) -> Discovery:
    """The groups of the sound, which have no names yet. Raises if it holds no room, or several."""
    files, channels = recordings.files, Channels.of(analyse(_first_sound(recordings))).used
    total, blocks, remarks = files[-1].start + files[-1].seconds, list[list[Block]](), []
    with closing(Windows(channels)) as windows:
        for file in files:
            before, remark = len(windows.blocks), ""
            for number, block in enumerate(recordings.blocks(file, BLOCK_SECONDS)):
                progress("Listening through", 0.8 * (start := file.start + number * BLOCK_SECONDS) / total)
                windows.add(block, start)
                remark = block.remark
            blocks.append(windows.blocks[before:])
            remarks += [f"{file.name}: {remark}"] * bool(remark)
            if rooms.lacks_room(blocks[-1], sigmas=2):
                raise _no_room(file.name)
        if STEP_SECONDS * len(windows.starts) < _LEAST_SOUND_SECONDS:
            raise _too_little(recordings.name)
        if rooms.lacks_room(windows.blocks):
            raise _no_room(recordings.name)
        grouping = find_groups(windows, count, between(progress, 0.8, 1))
        sizes = np.array([sum(len(block.starts) for block in own) for own in blocks])
        heard, groups = np.flatnonzero(sizes), np.split(grouping.groups, sizes.cumsum())
        if len(heard) > 1:
            room = rooms.rooms([blocks[index] for index in heard], [groups[index] for index in heard])
            if room.any():
                raise InputError(
                    f"{files[heard[0]].name} and {files[heard[room.argmax()]].name} do not sound like one room with "
                    "one microphone: they share no place, and their pauses differ. Give each a project of its own, or "
                    "discover them one after the other if you know better."
                )
        return Discovery(files, windows.starts, grouping, (), remarks=tuple(remarks))


@single_threaded()
def name(
    project: Project,
    model: PlaceModel | None,
    found: Discovery,
    recordings: LongRecordings,
    count: int | None,
    progress: Progress,
) -> tuple[Discovery, list[slice]]:
    """With the project's places and new ones, and the stretches that join the former."""
    groups, names, joined = found.grouping.groups, np.full(len(found.starts), None), []
    stretches = [rows for rows in found.stretches() if rows.stop - rows.start >= _FEWEST_WINDOWS]
    if model and stretches:
        examined, segments = [stretches[index] for index in evenly(len(stretches), _MOST_EXAMINED)], list[Spectra]()
        for rows in examined:
            progress("Comparing with the known places", len(segments) / len(examined))
            segments.append(model.inputs.select(as_segment(analyse(_sound(found, recordings, rows)))))
        growth = grow(model.recogniser, segments, ANCHOR_ONCE)
        sites, groups = naming.known_sites(
            groups, examined, growth, from_one_spot(model.recogniser.similarity, segments)
        )
        names, joined = np.array([*model.places, None], object)[sites], list(compress(examined, growth.joined >= 0))
    known = set(names) - {None}
    most = min(limits.MAX_PLACES - len(project.status.places), (count or limits.MAX_PLACES) - len(known))
    numbered = naming.new_names(groups, most, bool(count), {take.place for take in project.status.present})
    found = found.named(np.where(names.astype(bool), names, numbered))
    if not found.places:
        raise _too_little(recordings.name)
    remarks = list(found.remarks)
    if model and not known:
        remarks.append("None of it came from a known place. If the room or the microphone is another, undo this.")
    if count and len(found.places) < count:
        remarks.append(f"Only {counted(len(found.places), 'place')} could be told apart, and not {count}.")
    return replace(found, remarks=tuple(remarks)), joined


def keep(project: Project, found: Discovery, recordings: LongRecordings, joined: list[slice], simulation: str) -> None:
    """Store some stretches of each place as one batch, and the timeline with them."""
    learned, taught = list[slice](), list[slice]()
    for place in found.places:
        if known := project.status.places.get(place):
            own = [rows for rows in joined if found.window_names[rows.start] == place]
            learned += _best(own, _LEARNED_TAKES - sum(take.learned for take in known.takes))
        else:
            taught += _best([rows for rows in found.stretches() if found.window_names[rows.start] == place], _NEW_TAKES)
    _store(project, found, recordings, taught, learned, simulation)


def name_points(
    project: Project, before: Discovery, recordings: LongRecordings, points: np.ndarray, place: str | None
) -> None:
    """A take follows its windows if nearly all have one name. A place that is left with few gets more."""
    found, changed, used = before.with_points_named(points, place), [], np.zeros(len(before.starts), bool)
    for number, first, stop in found.takes:
        take, names = project.take(number), found.window_names[first:stop]
        if not take.excluded and (names != before.window_names[first:stop]).any():
            main = statistics.mode(names)
            is_whole = main and np.mean(names == main) >= 0.8
            relabelled = replace(take, place=main, learned=take.learned and main == take.place)
            changed.append(take := relabelled if is_whole else replace(take, excluded=True, reason=_SPLIT))
        used[first:stop] |= not take.excluded
    limits.check_places(len({*project.status.places, *found.places}))
    project.edit("", changed)
    wanted = list[slice]()
    for own in {*found.window_names[found.window_names != before.window_names], *(t.place for t in changed)} - {None}:
        free = [rows for rows in found.stretches() if found.window_names[rows.start] == own and not used[rows].any()]
        has = project.status.places.get(own)
        wanted += _best(free, _NEW_TAKES // 2 - (len(has.takes) if has else 0))
    _store(project, found, recordings, wanted, [], project.simulation)


def current(project: Project, earlier: Discovery | None) -> Discovery | None:
    """The latest discovery under the names that its takes have now, unless its batch was undone.

    That is the `earlier` object if nothing has changed.
    """
    stored = project.attachment(ATTACHMENT, Discovery)
    if not stored or (stored.batch and project.batch(stored.batch).withdrawn):
        return None
    places = ([take.place for take in map(project.take, ids) if not take.excluded] for ids in stored.anchors)
    names = tuple(statistics.mode(own) if own else None for own in places)
    new = tuple(
        name for name, place in project.status.places.items() if {t.batch for t in place.takes} == {stored.batch}
    )
    if earlier and earlier.grouping is stored.grouping and (earlier.names, earlier.new) == (names, new):
        return earlier
    return replace(stored, names=names, new=new)


def _store(
    project: Project,
    found: Discovery,
    recordings: LongRecordings,
    taught: list[slice],
    learned: list[slice],
    simulation: str,
) -> None:
    stored, incoming, spans = {take.digest for take in project.status.present}, [], {}
    for rows in sorted([*taught, *learned], key=lambda rows: rows.start):
        if (digest := _sound(found, recordings, rows).digest()) not in stored and digest not in spans:
            spans[digest] = rows
            labels = replace(_labels(found, rows), learned=rows in learned)
            incoming.append(Incoming(labels, partial(_sound, found, recordings, rows)))
    source = "" if found.batch else recordings.name
    added = project.store_all(incoming, silent, simulation, source, found.batch).added
    takes = (*found.takes, *((take.id, spans[take.digest].start, spans[take.digest].stop) for take in added))
    places = project.status.places
    anchors = tuple(tuple(take.id for take in places[own].takes) if own in places else () for own in found.names)
    batch = added[0].batch if added else found.batch
    project.attach(ATTACHMENT, Discovery, replace(found, batch=batch, takes=takes, anchors=anchors), "Discover")


def _labels(found: Discovery, rows: slice) -> Labels:
    start, end = found.span(rows)
    file = found.file_at(start)
    time = datetime.fromisoformat(file.time) - timedelta(seconds=file.start + file.seconds - start)
    return Labels(
        position=None,
        place=found.window_names[rows.start],
        time=time.isoformat(timespec="milliseconds"),
        source=f"{file.name}, {start - file.start:.1f} to {end - file.start:.1f} s",
    )


def _sound(found: Discovery, recordings: LongRecordings, rows: slice) -> Recording:
    start, end = found.span(rows)
    return recordings.read(found.file_at(start), start, end)


def _best(stretches: Sequence[slice], most: int) -> list[slice]:
    """From all over the recording, and none much shorter than there is need for."""
    if most <= 0 or not stretches:
        return []
    lengths = sorted((rows.stop - rows.start for rows in stretches), reverse=True)
    shortest = min(max(lengths[:most][-1], min(2 * _FEWEST_WINDOWS, lengths[0])), 4 * _FEWEST_WINDOWS)
    long = [rows for rows in stretches if rows.stop - rows.start >= shortest]
    return [long[index] for index in evenly(len(long), most)]


def _first_sound(recordings: LongRecordings) -> Recording:
    for file in recordings.files:
        for block in recordings.blocks(file, BLOCK_SECONDS):
            if block.seconds >= limits.MIN_SECONDS and block.level_db > SILENCE_DB:
                return block
    raise _too_little(recordings.name)


def _no_room(name: str) -> InputError:
    return InputError(
        f"{name} holds no room, so it has no places: its sound lacks the echoes by which they are told apart. That is "
        "so with headsets, video calls and noise suppression. Use a recording from a microphone that lay in the room."
    )


def _too_little(name: str) -> InputError:
    return InputError(
        f"{name} holds too little talk to find places in. Silence, steady noise and whoever keeps moving make none. "
        "Use a recording with a few seconds of talk from each seat, and preferably a minute."
    )

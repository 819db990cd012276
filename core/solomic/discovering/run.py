"""One run of discovery, from audio files to a stored timeline and a trained model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from solomic.data.take import Take
from solomic.data.timeline import SeatCount
from solomic.discovering import finding, takes
from solomic.discovering.archive import Archive
from solomic.discovering.discovery import Discovery
from solomic.io.long_recordings import LongRecordings
from solomic.progress import Progress, between
from solomic.project import timelines
from solomic.project.project import Project
from solomic.project.timelines import TimelineRecord
from solomic.results.model import PlaceModel

_ACT = "Discover"


@dataclass(frozen=True)
class Request:
    """What the user asks of a run. `Calibration.discover` describes each."""

    count: SeatCount
    keep_audio: bool
    anew: bool
    simulation: str


def discover(
    archive: Archive,
    sound: LongRecordings,
    request: Request,
    model_of: Callable[[tuple[Take, ...]], PlaceModel],
    train: Callable[[Progress], object],
    progress: Progress,
) -> Discovery:
    """Diarize a recording, store its timeline and some takes, and train, all as one act.

    `model_of` gives the model of some takes, and `train` trains the project's own. A recording that the project has
    already is analysed again only if that is asked for, and then as if its earlier analysis had never been.
    """
    project = archive.project
    sound = finding.with_channels_of(project, sound)
    earlier = archive.of_same_sound(sound.files)
    archive.hold_samples(sound)
    if earlier and not _asks_for_more(request, archive.record(earlier)):
        with project.one_act(_ACT):
            return _recall(archive, earlier, sound, train, progress)

    others = _takes_apart_from(project, earlier)
    known = model_of(others) if others else None
    known_names, taken = known.places if known else (), archive.names
    found = finding.find_seats(sound, request.count, known, taken, between(progress, 0, 0.92))
    if earlier:
        offered = [name for name in earlier.places if name not in known_names]
        found = finding.with_earlier_names(found, earlier.timeline, offered, taken)

    record = TimelineRecord(sound.files, found.remarks, request.count, request.keep_audio).with_turns(found.turns)
    with project.one_act(_ACT):
        number = _make_way(archive, earlier) if earlier else timelines.next_number(project)
        record = takes.store_first(project, record, found, sound, known_names, request.simulation)
        timelines.write(project, number, record, found.embedding, _ACT)
        train(between(progress, 0.95, 1))
    return archive.get(number)


def _asks_for_more(request: Request, stored: TimelineRecord) -> bool:
    is_other_count = request.count.is_given and request.count != stored.count
    return request.anew or is_other_count or (request.keep_audio and not stored.keeps_audio)


def _recall(
    archive: Archive, earlier: Discovery, sound: LongRecordings, train: Callable[[Progress], object], progress: Progress
) -> Discovery:
    """Give the stored timeline with its corrections, and note where its files lie now."""
    project = archive.project
    if [file.paths for file in sound.files] != [file.paths for file in earlier.files]:
        record = replace(archive.record(earlier), files=sound.files)
        timelines.write(project, earlier.number, record, earlier.embedding, _ACT)
    if project.status.places and project.status.model != "current":
        train(progress)
    return archive.get(earlier.number)


def _takes_apart_from(project: Project, earlier: Discovery | None) -> tuple[Take, ...]:
    """The usable takes, without an earlier analysis's and without the places that only it has taught."""
    others = [take for take in project.status.usable if not (earlier and take.batch == earlier.batch)]
    taught = {take.place for take in others if not take.learned}
    return tuple(take for take in others if not earlier or take.place in taught)


def _make_way(archive: Archive, earlier: Discovery) -> int:
    """Withdraw an earlier analysis's takes, and give the number for the new one. A corrected timeline stays listed."""
    project, record = archive.project, archive.record(earlier)
    if earlier.batch and not project.batch(earlier.batch).withdrawn:
        project.undo_import(earlier.batch)
    if not earlier.is_corrected:
        return earlier.number
    timelines.write(project, earlier.number, replace(record, is_superseded=True, takes=()), earlier.embedding, _ACT)
    return timelines.next_number(project)

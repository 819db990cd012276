"""Another project's takes, as recordings to import."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from solomic.data.take import Incoming, Recording, Take
from solomic.errors import InputError
from solomic.io.dataset import Dataset
from solomic.io.options import ImportOptions
from solomic.project.project import Project
from solomic.showing import counted

PROJECT_SUFFIXES = (".h5", ".hdf5")


def read_project(path: Path, options: ImportOptions) -> Dataset:
    """Read another project's takes, with their labels, notes, exclusions and batches. It is not changed."""
    with Project.open(path, read_only=True) as project:
        takes = [take for take in project.status.present if take.has_audio]
    if not project.has_audio:
        raise InputError(f"{path} is a copy without audio. Import the full project instead.")
    if not takes:
        raise InputError(f"{path} has no takes with audio. Choose another project.")
    if options.axes and set(options.axes) != set(project.space.names):
        raise InputError(f"The axes of {path} are {', '.join(project.space.names)}, and cannot be chosen anew.")

    def load(take: Take) -> Recording:
        recording, channels = project.audio(take), options.channels
        if not channels:
            return recording
        if max(channels) > take.channels:
            raise InputError(f"Take {take.id} of {path} has {counted(take.channels, 'channel')}. Choose among those.")
        return Recording(recording.samples[:, [channel - 1 for channel in channels]], take.rate)

    items = tuple(Incoming(take, partial(load, take)) for take in takes)
    remark = "Only its takes are read, and not its plan, settings or model."
    if soundless := len(project.status.present) - len(takes):
        remark += f" Left out: {counted(soundless, 'take')} without audio."
    return Dataset(project.space, items, (remark,), simulation=project.simulation)


def beside(items: Sequence[Incoming], own: Sequence[Take]) -> Sequence[Incoming]:
    """Give another project's takes other passes and cloud names where a project's `own` takes use theirs."""
    theirs = [item.labels for item in items if isinstance(item.labels, Take)]
    if not theirs:
        return items
    sounds = {take.digest for take in own}
    new, shared = [t for t in theirs if t.digest not in sounds], {t.cloud for t in theirs if t.digest in sounds}
    stops = {(take.position, take.pass_number) for take in own if not take.excluded}
    clash = [take for take in new if not take.excluded and (take.position, take.pass_number) in stops]
    later = max(number for _, number in stops) + 1 - min(take.pass_number for take in new) if clash else 0
    taken = {take.cloud for take in own if take.cloud} - shared

    def renamed(item: Incoming) -> Incoming:
        cloud = f"{item.labels.cloud} ({len(own) + 1})" if item.labels.cloud in taken else item.labels.cloud
        return replace(item, labels=replace(item.labels, pass_number=item.labels.pass_number + later, cloud=cloud))

    return list(map(renamed, items))

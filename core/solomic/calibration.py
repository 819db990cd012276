"""What one does with a project: add takes, train, and locate."""

from pathlib import Path
from typing import Self

import numpy as np

from solomic.errors import ModelError
from solomic.exchange.audio import Audio, read_audio
from solomic.exchange.importing import Files, read_source
from solomic.exchange.locating import locate_recording
from solomic.exchange.source import ImportOptions
from solomic.method.audit import Finding, audit
from solomic.method.estimate import Estimate
from solomic.method.model import Model
from solomic.method.settings import Settings
from solomic.method.training import Watch, train
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, silent
from solomic.space import PositionLike
from solomic.store.project import Imported, Project
from solomic.take import Incoming, Labels, Recording, Take


class Calibration(Project):
    """A room's takes and the model trained on them, kept in one project file."""

    @classmethod
    def from_files(
        cls, path: str | Path, files: Files, options: ImportOptions | None = None, progress: Progress = silent
    ) -> Self:
        """Import into the project at `path`, and give it open. It is created if it is missing and the import works."""
        is_new = not Path(path).exists()
        if is_new:
            files = read_source(files, options)
            calibration = cls.create(path, files.space.names)
        else:
            calibration = cls.open(path)
        try:
            calibration.import_files(files, options, progress)
        except BaseException:
            calibration.close()
            if is_new:
                Path(path).unlink(missing_ok=True)
            raise
        return calibration

    def import_files(self, files: Files, options: ImportOptions | None = None, progress: Progress = silent) -> Imported:
        """Add all of a manifest, a folder, a SOFA file or a list of audio files, or nothing."""
        return self.store_all(read_source(files, options, self.space).items, progress)

    def add(self, recording: Recording, position: PositionLike | None, *, is_response: bool = False) -> None:
        """Store a recording made at a known position, or with None an unlabelled one."""
        label = None if position is None else self.space.position(position)
        self.store_all([Incoming(Labels(position=label, is_response=is_response), lambda: recording)])

    def train(self, settings: Settings | None = None, progress: Progress = silent, watch: Watch | None = None) -> Model:
        """Train on every take that is not excluded, with the stored settings unless others are given."""
        takes = self.status.usable
        model = train(self.training_set(takes), settings or self.settings, progress, watch)
        self.set_model(model, takes)
        return model

    def locate(self, sound: Recording | Audio) -> Estimate:
        return locate_recording(self.model, sound if isinstance(sound, Recording) else read_audio(sound))

    def audit(self, progress: Progress = silent) -> list[Finding]:
        """The takes whose sound contradicts their label. `correct` applies a finding."""
        return audit(self.model, self.training_set(self.status.usable), progress)

    def correct(self, finding: Finding) -> None:
        self.relabel(dict(zip(finding.take_ids, finding.positions, strict=True)))

    def training_set(self, takes: tuple[Take, ...]) -> TrainingSet:
        if not takes:
            raise ModelError("The project has no usable takes. Record or import some first.")
        if len({take.channels for take in takes}) > 1:
            raise ModelError("The takes differ in their number of channels. Exclude those that do not belong.")
        self._check_apart(takes)
        first_of_cloud: dict[str, int] = {}
        return TrainingSet(
            space=self.space,
            ids=np.array([take.id for take in takes]),
            positions=np.array([take.position or (np.nan,) * len(self.space) for take in takes]),
            passes=np.array([take.pass_number for take in takes]),
            clouds=np.array(
                [first_of_cloud.setdefault(take.cloud, row) if take.cloud else row for row, take in enumerate(takes)]
            ),
            rate=min(take.rate for take in takes),
            read=lambda bins: self.spectra(takes, bins),
        )

    def _check_apart(self, takes: tuple[Take, ...]) -> None:
        labels = np.array([take.position for take in takes if take.position])
        if len(self.space) > 1 and len(labels) and self.space.named(np.abs(labels).max(0)).get("distance_m") == 0:
            raise ModelError(
                "Every take is labelled with a distance of 0 m, which is the microphone's own place. Relabel them "
                "with the true distance, or import them into a new project without that axis."
            )

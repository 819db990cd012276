"""A project's contents for other programs. Nothing that exists is replaced unless `overwrite` says so."""

import io
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from solomic.calibration import Calibration
from solomic.data.take import Take
from solomic.errors import InputError, ProjectError
from solomic.io.embedding_tables import write_table
from solomic.io.tables.manifest import EXPORTED_NAME
from solomic.io.writing import replacing, unwritable, write_csv
from solomic.progress import Progress, silent
from solomic.project.project import Project
from solomic.results.model import PlaceModel


def files_in_the_way(calibration: Calibration, folder: Path) -> list[Path]:
    """List the files that `export_takes` would replace."""
    project = calibration.project
    paths = [folder / name for name in (EXPORTED_NAME, *map(_wav_name, project.status.present))]
    return [path for path in paths if path.exists()]


def export_takes(
    calibration: Calibration, folder: str | Path, overwrite: bool = False, progress: Progress = silent
) -> Path:
    """Save every take that has audio as a float WAV, bit for bit, with a manifest that imports them again.

    Withdrawn takes are left out, since their labels may contradict the others'.

    Parameters
    ----------
    calibration : Calibration
    folder : str or Path
        It is made if it is missing.
    overwrite : bool, default False
        Replace files of the same names.
    progress : callable, optional
        Called with a stage's name and the share done. It may raise `Cancelled`.

    Returns
    -------
    Path
        The manifest.

    Raises
    ------
    InputError
        If no take has audio, or a file exists or cannot be written.
    ProjectError
        If the project is a small copy, or a take is damaged.

    Examples
    --------
    >>> manifest = solomic.export_takes(room, "takes")
    >>> len(solomic.Calibration.from_files(None, manifest).takes)
    8
    """
    project = calibration.project
    folder, takes = Path(folder), [take for take in project.status.present if take.has_audio]
    if not takes:
        raise InputError(f"{project.path} has no takes with audio to export. Record or import some first.")
    is_new = not folder.exists()
    for path in files_in_the_way(calibration, folder):
        _check_target(project, path, overwrite)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Moved into place at the end, so that a cancelled export does not mix with an earlier one.
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as drafts:
            for done, take in enumerate(takes):
                progress("Exporting", done / len(takes))
                wav = io.BytesIO()
                soundfile.write(wav, project.audio(take).samples, take.rate, "FLOAT", format="WAV")
                Path(drafts, _wav_name(take)).write_bytes(wav.getbuffer())
            _write_manifest(project, takes, Path(drafts, EXPORTED_NAME))
            for name in (*map(_wav_name, takes), EXPORTED_NAME):
                Path(drafts, name).replace(folder / name)
    except OSError as error:
        raise unwritable(folder, error) from None
    finally:
        if is_new:
            with suppress(OSError):  # It goes only if it is still empty.
                folder.rmdir()
    return folder / EXPORTED_NAME


def export_features(calibration: Calibration, path: str | Path, overwrite: bool = False) -> None:
    """Save the features that the diffusion map was computed from, with a row for each embedded take.

    Parameters
    ----------
    calibration : Calibration
    path : str or Path
        Ends in .csv or .mat.
    overwrite : bool, default False
        Replace an existing file. A project with takes is never replaced.

    Raises
    ------
    InputError
        If the file exists or cannot be written.
    ModelError
        If there is no model, or it is stale.

    Examples
    --------
    >>> solomic.export_features(room, "features.csv")
    """
    project = calibration.project
    figures = calibration.model.to_json()
    facts = {"kind": figures["features"], "band_hz": np.array(figures["band_hz"], float)}
    _check_target(project, Path(path), overwrite)
    write_table(
        project, calibration.model, Path(path), "features", "feature", calibration.model.embedded_features, facts
    )


def export_embedding(calibration: Calibration, path: str | Path, overwrite: bool = False) -> None:
    """Save the diffusion coordinates ψ1, ψ2, … of each embedded take. A MAT file gets the eigenvalues and ε too.

    Parameters
    ----------
    calibration : Calibration
    path : str or Path
        Ends in .csv or .mat.
    overwrite : bool, default False
        Replace an existing file. A project with takes is never replaced.

    Raises
    ------
    InputError
        If the file exists or cannot be written.
    ModelError
        If there is no model, or it is stale.

    Examples
    --------
    >>> solomic.export_embedding(room, "embedding.mat")
    """
    project = calibration.project
    model = calibration.model
    embedding = model.embedding
    facts = {"eigenvalues": embedding.eigenvalues, "epsilon": embedding.epsilon}
    if not isinstance(model, PlaceModel):
        facts["used"] = np.add(model.embedding.used, 1.0)
    _check_target(project, Path(path), overwrite)
    write_table(project, calibration.model, Path(path), "embedding", "psi", embedding.coordinates, facts)


def export_copy(
    calibration: Calibration, path: str | Path, overwrite: bool = False, progress: Progress = silent
) -> None:
    """Save the whole project as a backup, which is sound even if takes are being recorded meanwhile.

    Parameters
    ----------
    calibration : Calibration
    path : str or Path
        The new project file.
    overwrite : bool, default False
        Replace an existing file. A project with takes is never replaced.
    progress : callable, optional
        Called with a stage's name and the share done. It may raise `Cancelled`.

    Raises
    ------
    InputError
        If the file exists or cannot be written.
    ProjectError
        If a take is damaged.

    Examples
    --------
    >>> solomic.export_copy(room, "backup.h5")
    """
    project = calibration.project
    _check_target(project, Path(path), overwrite)
    with replacing(Path(path)) as draft:
        project.save_copy(draft, progress=progress)


def export_small_copy(calibration: Calibration, path: str | Path, overwrite: bool = False) -> None:
    """Save a project to hand on, which answers and can be trained.

    It has no audio, learned talk, timelines, withdrawn takes, or names of files and folders. A project of places
    keeps the dates of its takes, and not their times.

    Parameters
    ----------
    calibration : Calibration
    path : str or Path
        The new project file.
    overwrite : bool, default False
        Replace an existing file. A project with takes is never replaced.

    Raises
    ------
    InputError
        If the file exists or cannot be written.

    Examples
    --------
    >>> solomic.export_small_copy(room, "small.h5")
    >>> solomic.Calibration.open("small.h5", read_only=True).status.model
    'current'
    """
    project = calibration.project
    _check_target(project, Path(path), overwrite)
    with replacing(Path(path)) as draft:
        project.save_small_copy(draft)


def _wav_name(take: Take) -> str:
    return f"take-{take.id:05}.wav"


def _check_target(project: Project, path: Path, overwrite: bool) -> None:
    if not path.exists():
        return
    if not overwrite:
        raise InputError(f"{path} exists already. Choose another name, or pass overwrite=True.")
    with suppress(ProjectError), Project.open(path, read_only=True) as other:
        if (other.has_audio and other.takes) or (project.path.exists() and path.samefile(project.path)):
            raise InputError(f"{path} is a project with takes, which an export never replaces. Choose another name.")


def _write_manifest(project: Project, takes: Sequence[Take], path: Path) -> None:
    space = project.space
    own_axes = {"axes": ",".join(map(_quoted, space.names))} if space.has_parameters else {}
    moved = any(take.stretch or take.label_spread for take in takes)
    played = any(take.noise for take in takes)
    batched = len({take.batch for take in takes}) > 1
    rows = [
        {
            "pass": take.pass_number,
            "time": take.time,
            "response": "yes" if take.is_response else "no",
            "excluded": "yes" if take.excluded else "no",
            "reason": take.reason,
            "steady_from": take.steady and take.steady[0],
            "steady_to": take.steady and take.steady[1],
            "cloud": take.cloud,
            **(
                {"stretch": take.stretch, "take_travel": take.travel, "label_spread": take.label_spread}
                if moved
                else {}
            ),
            "source": take.source,
            "note": take.note,
            **({"batch": take.batch} if batched else {}),
            **({"noise_recipe": take.noise} if played else {}),
            **own_axes,
        }
        for take in takes
    ]
    lines = ([_wav_name(take), *take.cells(space), *row.values()] for take, row in zip(takes, rows, strict=True))
    write_csv(path, ["file", *space.names, *rows[0]], lines)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name

"""Hands a scene to the peers. They run in an environment of their own, since datafold needs an older numpy."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from answers import Answers

from solomic.features.graph_features import GraphRequest
from solomic.features.graph_sites import Sites
from solomic.features.spectra import BIN_HZ
from solomic.features.table import FeatureTable
from solomic.models import diffusion
from solomic.models.diffusion.band_kernel import BandKernel
from solomic.models.diffusion.criteria import CrossValidator
from solomic.models.diffusion.tuning import Candidates
from solomic.models.settings import Settings

HERE = Path(__file__).parent
PACKAGES = ["datafold==2.0.2", "pydiffmap==0.2.0.1"]


def environment(folder: Path) -> Path:
    """Its Python. The environment is made if it is missing."""
    python = folder / "bin" / "python"
    if not python.exists():
        print(f"Installing {', '.join(PACKAGES)} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
    return python


def _log_spectra(all_spectra, band):
    logs = np.log([spectra.power[:, round(band[0] / BIN_HZ) : round(band[1] / BIN_HZ) + 1] for spectra in all_spectra])
    return (logs - logs.mean(-1, keepdims=True)).reshape(len(logs), -1)


def _own_sweep_seconds(data, fitted):
    """From one band's readings to the held-out error at every ε."""
    settings, band, kind = Settings(), fitted.band_hz, fitted.feature_kind
    sites, extractor = (
        Sites.of(data, settings.references),
        Candidates({band: (kind,)}, band).extractors(settings, data.channels),
    )
    readings = FeatureTable.read(data, graph=GraphRequest(sites, extractor), labelled=False).graph[kind]
    validator = CrossValidator(sites, sites.of_take[readings.query_rows], settings)
    start = time.process_time()
    tried = BandKernel.of(band, kind, readings, sites, settings)
    distances = validator.distances(tried.embedder.kernel, tried.queries)
    for epsilon in fitted.sweep.epsilons:
        validator.error(tried, distances, tried.embedder.at(epsilon))
    return time.process_time() - start


def compare(scene, python):
    """Each peer's answers, and the seconds that one sweep over ε takes Solomic and datafold."""
    fitted = diffusion.fit(scene.plain, Settings())
    if fitted.feature_kind == "ripple":  # The peers get log spectra, so they get the band that suits those.
        fitted = diffusion.fit(scene.plain, Settings(features="spectrum"))
    wide = (100, min(8000, 0.45 * scene.stops.rate))
    with tempfile.TemporaryDirectory() as scratch:
        problem = Path(scratch) / "problem.npz"
        np.savez(
            problem,
            tuned=_log_spectra(scene.originals, fitted.band_hz),
            tuned_asked=_log_spectra(scene.asked, fitted.band_hz),
            wide=_log_spectra(scene.originals, wide),
            wide_asked=_log_spectra(scene.asked, wide),
            positions=scene.plain.positions,
            epsilons=fitted.sweep.epsilons,
        )
        output = subprocess.run([python, HERE / "peer_methods.py", problem], check=True, stdout=subprocess.PIPE).stdout
    results = json.loads(output)
    seconds = {"Solomic": _own_sweep_seconds(scene.plain, fitted), **results["sweeps"]}
    return {name: Answers(np.array(found), *rest) for name, (found, *rest) in results["answers"].items()}, seconds

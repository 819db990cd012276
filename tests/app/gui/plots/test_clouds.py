import numpy as np

from solomic import Calibration, Recording
from solomic.simulation.acoustics import Room
from solomic_app.gui.plots.inspection import Inspection


def test_takes_have_clouds_and_impulse_responses_have_none(trained_project, tmp_path):
    assert Inspection.of_model(trained_project, trained_project.model).clouds
    with Calibration.create(tmp_path / "responses.h5", "x_m") as responses:
        for x in np.linspace(4, 4.4, 11):
            responses.add(Recording(Room().response((x, 2, 1.4), 16_000), 16_000), x, is_response=True)
        assert Inspection.of_model(responses, responses.train()).clouds is None

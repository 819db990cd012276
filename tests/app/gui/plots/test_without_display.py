import os
import subprocess
import sys

import pytest

DRAW = """
import os
from solomic_app.gui.plots import export, levels
with export.unseen(levels.LevelPlot, None) as plot:
    print(export.picture(plot).width() > 0, os.environ.get("QT_QPA_PLATFORM"))
"""


@pytest.mark.parametrize("platform", [None, "wayland"])
def test_drawing_a_figure_leaves_the_users_qt_platform_alone(platform):
    environment = {name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM"}
    environment |= {"QT_QPA_PLATFORM": platform} if platform else {}
    done = subprocess.run([sys.executable, "-c", DRAW], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", str(platform)]

"""The project file: what it holds, how it is changed safely, and undo.

From the disk upwards: `system` has locks and syncs, `journal` makes a change atomic, `container` opens and replaces the
file, and `project_file` knows its layout, with `migrations` for older formats. `state` holds the open `contents` and
the undo history, from which `status` follows, and `project` has the edits that a user makes.
"""

from solomic.project.intake import why_unusable
from solomic.project.project import Project
from solomic.project.records import LONGEST_HOLD_SECONDS, ListeningOptions
from solomic.project.runs import MOST_RUNS, TrainingRun
from solomic.project.status import Status

__all__ = ["LONGEST_HOLD_SECONDS", "MOST_RUNS", "ListeningOptions", "Project", "Status", "TrainingRun", "why_unusable"]

"""Discovery: diarizing unlabelled recordings into a project, and keeping their timelines and takes in step.

`run.discover` has the steps. The algorithm is in `solomic.models.diarization`, and what is stored is in
`solomic.project.timelines`.
"""

from solomic.discovering.archive import Archive
from solomic.discovering.discovery import Discovery
from solomic.discovering.run import Request, discover

__all__ = ["Archive", "Discovery", "Request", "discover"]

"""Step 1: start, open or describe a project."""

from solomic_app.gui.pages.project.page import ProjectPage

__all__ = ["ProjectPage"]

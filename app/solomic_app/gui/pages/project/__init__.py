"""Step 1: the axes, the plan, and what is known of the rig."""

from solomic_app.gui.pages.project.page import ProjectPage

__all__ = ["ProjectPage"]

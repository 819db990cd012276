"""A step."""

from solomic_app.gui.page import Page


class ProjectPage(Page):
    pass

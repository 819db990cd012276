"""Step 4: train the model, and look into it."""

from solomic_app.gui.pages.train.page import TrainPage

__all__ = ["TrainPage"]

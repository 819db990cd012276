"""When the diffusion map should not be taken at face value, for the window, the report and the command alike."""

from solomic import Model
from solomic.messages import caveat_text
from solomic.validation import USABLE_SHARE


def map_caveat(model: Model) -> str:
    """Word the warning that goes with the diffusion map's estimate, or "" if it holds for any sound."""
    error, tested = model.diffusion.held_out_rmse, model.validation
    if model.embedding.connected and tested and error and error >= USABLE_SHARE * tested.chance_rmse:
        return f"The diffusion map is only a guess: it was {model.space.format_distance(error)} off in training."
    return caveat_text(model.diffusion.caveat)

"""The sentences about a trained model: what it found in the takes, its held-out figures, and what would help."""

from collections.abc import Mapping, Sequence

from solomic.features.channels import Channels
from solomic.messages.answers import unused_channels
from solomic.models.settings import DIFFUSION_MAP, GAUSSIAN_PROCESS
from solomic.validation.metrics import ENOUGH_ANSWERED, CalibrationDefect, PlaceProblem, PlaceValidation, Validation

MODEL_NAMES = {GAUSSIAN_PROCESS: "Gaussian process", DIFFUSION_MAP: "diffusion map"}
HELD_OUT_ERROR = "Held-out error"
DEFECTS = {
    CalibrationDefect.NO_SOUND: (
        "The positions all sound alike, and the takes hold no echoes of a room: the microphone seems to have heard "
        "only hum or hiss. Check the loudspeaker, the cable and the input, and record again."
    ),
    CalibrationDefect.NO_MOVEMENT: (
        "The positions all sound alike: the source seems not to have moved. Check that the turntable turns, "
        "and record again."
    ),
    CalibrationDefect.SHUFFLED: (
        "Takes that sound alike have labels far apart: the labels seem to be shuffled. Check how the files were "
        "matched to their positions, and correct the labels."
    ),
}


def remarks(channels: Channels, disturbed: Sequence[str]) -> list[str]:
    """What training found about the takes, and put right. `disturbed` names the sites with another source."""
    said = []
    if unused := unused_channels(channels):
        used = ", ".join(str(channel + 1) for channel in channels.used)
        said.append(f"In the takes, {unused}. Solomic uses only channel {used}.")
    if disturbed:
        where = ", ".join(disturbed) if len(disturbed) < 5 else f"{disturbed[0]} to {disturbed[-1]}"
        said.append(
            f"Something else seems to have been sounding during the takes at {where}, such as a fan or a "
            "television. Solomic allows for it, but takes without it would be better."
        )
    return said


def position_headline(tested: Validation, rmse: float) -> list[tuple[str, str]]:
    """The main held-out figures of positions, each under its caption. `rmse` is that of the model that answers."""
    own = [("Positions recognised", "{} of {}".format(*tested.recognised))] if tested.recognised else []
    if not tested.interpolates:
        return [*own, ("Between positions", "unknown")]
    return [*own, (HELD_OUT_ERROR, tested.space.format_distance(rmse)), ("Answered", f"{tested.answered:.0%}")]


def position_figures(tested: Validation | None, errors: Mapping[str, float], answering: str) -> list[str]:
    """Both models' held-out errors, and how to read them. Nothing where no source is found between the positions."""
    if not tested or tested.defect or not tested.interpolates:
        return []
    show = tested.space.format_distance
    share = (
        f"{tested.answered:.0%} answered" + ", counting its best guess where it answers unknown" * tested.counts_guesses
    )
    others = [f"{MODEL_NAMES[name]} {show(error)}" for name, error in errors.items() if name != answering]
    compared = ", ".join([*others, f"nearest neighbours {show(tested.neighbours_rmse)}"])
    return [
        f"Held-out error: {show(errors[answering])} by the {MODEL_NAMES[answering]}, which answers ({share}). "
        f"For comparison: {compared}.",
        held_out_gap(tested),
    ]


def held_out_gap(tested: Validation) -> str:
    """Why the held-out error is cautious. Empty where there is no such error to tell."""
    if tested.defect or not tested.interpolates:
        return ""
    gap = "a whole stretch leaves a wide gap" if tested.in_motion else "a whole position doubles the gap around it"
    return f"Holding out {gap}, so fresh recordings usually do better."


def position_advice(tested: Validation | None) -> str:
    """What the model does at its positions and between them, and what would help unless it is good."""
    if not tested:
        return "Too few takes have labels to measure an error. The embedding can be inspected."
    if tested.defect:
        return DEFECTS[tested.defect]
    if tested.is_good:
        return "It finds a source at its positions and between them."
    return f"{_at_positions(tested)} {_between_positions(tested)} {_remedy(tested)}"


def _at_positions(tested: Validation) -> str:
    if not tested.recognised:
        return "A second take at each position would show how reliably it recognises them."
    known, asked = tested.recognised
    longer = " Longer takes, or more of them, would help." * (known < ENOUGH_ANSWERED * asked)
    return f"Of its own positions it recognised {known} of {asked}, on held-out audio.{longer}"


def _between_positions(tested: Validation) -> str:
    if not tested.interpolates:
        return "A source between them mostly comes out as unknown."
    if tested.answered < ENOUGH_ANSWERED:
        return "It finds a source between them too, but short or faint sounds there may come out as unknown."
    return f"It finds a source between them to about {tested.space.format_distance(tested.rmse)}."


def _remedy(tested: Validation) -> str:
    if tested.is_few_labels:
        return "More labels, or more exact ones, would help most."
    finer = f"A finer step than {tested.space.format_distance(tested.spacing)}"
    return f"{'Moving more slowly' if tested.in_motion else finer} would help there."


def place_headline(tested: PlaceValidation) -> list[tuple[str, str]]:
    """The main held-out figures of places, each under its caption."""
    table = tested.confusion
    shares = {"Right": table.right, "Wrong": table.wrong, "Unknown": table.unknown}
    return [(caption, f"{share:.0%}") for caption, share in shares.items() if share is not None]


def place_figures(tested: PlaceValidation) -> list[str]:
    """How often held-out sound was named rightly, and how to read that."""
    table = tested.confusion
    if table.right is None:
        return ["No place has enough sound to hold some of it out."]
    shares = f"{table.right:.0%} right, {table.wrong:.0%} wrong, {table.unknown:.0%} unknown"
    return [f"Held out: {shares}, of {table.asked:,} segments.", place_caution(tested)]


def place_caution(tested: PlaceValidation) -> str:
    """Why everyday use does worse than the held-out figures."""
    more = " A second take of each place, by someone else, helps." * bool(tested.single_takes)
    return f"Other voices, other postures and short phrases are named less often than that.{more}"


def place_advice(tested: PlaceValidation) -> str:
    """The remedy for the model's `PlaceProblem`, or that it has none."""
    match tested.problem:
        case PlaceProblem.STRAYS:
            return "Some takes sound like another place than their own. Move or exclude them."
        case PlaceProblem.CONFUSED:
            pair = " and ".join(map(quoted, tested.confused_pair or ()))
            return (
                f"{pair} sound alike. Merge them if they are under half a metre apart. Otherwise top both up, or move "
                "the microphone off the room's middle lines and teach every place again."
            )
        case PlaceProblem.NO_ECHOES:
            return (
                "Hardly anything is recognised: the takes seem to lack a room's echoes. Listen to one. Check that the "
                "microphone is the right one and stays where it is, and turn its noise suppression off."
            )
        case PlaceProblem.UNTESTED:
            return f"“{tested.weakest}” has too little sound to be tested. Top it up to about a minute."
        case PlaceProblem.WEAK:
            return (
                f"“{tested.weakest}” is often not recognised. Top it up, and stay within about 20 cm of one spot while "
                "you talk. A larger area needs a place for each seat."
            )
    well = "The places are told apart well" if len(tested.names) > 1 else "The place is recognised well"
    return f"{well}, with the voice and posture of the takes. No other was tested."


def quoted(place: str) -> str:
    """A place's name as it stands in a sentence."""
    return f"“{place}”"

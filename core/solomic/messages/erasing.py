"""What the user is asked before something is erased for good."""

from collections.abc import Sequence

from solomic.data.batches import Batch
from solomic.data.take import Take
from solomic.messages.takes import batch_name
from solomic.showing import counted

_FOR_GOOD = "This cannot be undone, and clears the undo history. Copies and the original files are not touched."
FORGET_QUESTION = f"Forget all that was learned while listening? What you taught stays. {_FOR_GOOD}"


def erase_audio_question(takes: Sequence[Take]) -> str:
    """Ask whether to erase the audio that these takes have."""
    seconds = [take.seconds for take in takes if take.has_audio]
    return (
        f"Erase the audio of {counted(len(seconds), 'take')}, {sum(seconds):,.0f} s in all? The project goes on "
        f"answering and can be trained, but these takes can no longer be played or exported. {_FOR_GOOD}"
    )


def erase_batch_question(batch: Batch) -> str:
    """Ask whether to erase a whole batch."""
    return (
        f"{batch_name(batch)}: erase its {counted(len(batch.takes), 'take')}, with their audio, spectra and "
        f"labels, and any timeline? The model is trained again without them. {_FOR_GOOD}"
    )

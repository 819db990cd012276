"""The sentences about the diffusion map: its spectral gap, its limits, and how it does as the model that answers."""

from solomic.models.diffusion import Caveat, Embedding

FALLEN_APART = "The graph has fallen apart, so the embedding and its gap mean nothing. It needs a larger ε."
_CAVEATS = {
    None: "",
    Caveat.FALLEN_APART: FALLEN_APART,
    Caveat.SPEECH_LESS_EXACT: "The diffusion map is less exact for speech than for the calibration's own sound.",
    Caveat.OWN_SOUND_ONLY: "The diffusion map holds only for the calibration's own sound, and not for speech.",
}


def caveat_text(caveat: Caveat | None) -> str:
    """Say why the map should not be taken at face value; empty without a caveat."""
    return _CAVEATS[caveat]


def no_gap(embedding: Embedding) -> str:
    """Say why the eigenvalues suggest no number of dimensions; empty if they have a gap."""
    if embedding.gap:
        return ""
    if not embedding.connected:
        return FALLEN_APART
    if embedding.is_blurred:
        return "All eigenvalues are small, so there is no gap: at this ε the takes are all about equally alike."
    return "The eigenvalues fall evenly, so there is no gap, and they suggest no number of dimensions."


def map_advice(error: str, is_usable: bool) -> str:
    """Give the remedy for a diffusion map that answers, and is less exact than the takes allow."""
    does = f"finds a source only to about {error}" if is_usable else "hardly does better than guessing"
    return f"The diffusion map {does}. Try another ε or band, or let the Gaussian process answer."

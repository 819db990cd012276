"""The numbers of this estimator that neither physics nor the calibration gives, each with its origin."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # A head moves by about 10 cm, which leaves little above 1 kHz. What the lowest sample rate holds is then enough.
    rate: int = 8_000
    # A piece needs a few dozen syllables to show the room and not the vowel. Cost: more pieces than these add little.
    piece_seconds: float = 4.0
    most_pieces: int = 30
    # Of a take's usual piece. One with less sound is a pause.
    least_share: float = 0.3
    # In metres, equally likely: how far a head is from the middle of its place, and from where it was in one piece.
    offsets_m: tuple[float, ...] = (0.04, 0.07, 0.11, 0.16)
    piece_offset_m: float = 0.07
    # The share of the ripple that speech by another voice keeps, at the very same spot.
    gain: float = 0.65
    # Elsewhere, as offsets and gains: unrelated; half a metre off; or sharing some echoes, as a mirror image does.
    elsewhere: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.5, 0.7), (0.12, 0.25))
    # Before anything is heard, elsewhere is as likely as this many places, or as this share of them if that is more.
    elsewhere_places: float = 2.0
    elsewhere_share: float = 0.4
    # In °C: a home's changes, with their spread. Below 1 kHz this step moves no echo by a tenth of a period.
    warmer_c: tuple[float, ...] = (-9.0, -6.0, -3.0, 0.0, 3.0, 6.0, 9.0)
    warmer_spread_c: float = 4.0
    # In standard deviations of the room's ripple. A coefficient beyond this is the voice's pitch, and is limited.
    limit: float = 2.5
    # Blocks are not independent: sound from elsewhere scatters this much more than their sizes say.
    softening: float = 1.5
    # Convention: a weak prior, worth this many coefficients, on a block's noise.
    degrees_of_freedom: float = 5.0
    # From place to place a band's ripple is this much shallower than usual, with nothing missing from the sound.
    shallow: float = 0.75
    # In nats: how much likelier than the next place an answer must be.
    lead: float = 1.0
    # In nats: just above the evidence of a sound with no ripple, which is zero.
    leaning: float = 0.2


EMPIRICAL = Constants()

"""The numbers of this estimator that neither physics nor the calibration gives, each with its origin."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # Cost: more calibrated positions than these, for one, two and three axes, no longer change a prediction.
    neighbours: tuple[int, ...] = (10, 24, 40)
    # Cost: points along each axis of one grid of the search, and how many seeds a term proposes.
    grid_points: tuple[int, ...] = (41, 13, 7)
    seeds: int = 3
    # A quarter of the ripple of a room with a reverberation time of 0.2 s. Below it, a room counts as dry.
    dry_variance: float = 0.1
    # A block is informative if this share of its variance over the positions is not noise.
    informative_share: float = 0.3
    # Convention: a weak prior, worth this many coefficients, on a block's noise.
    degrees_of_freedom: float = 5.0
    # The scatter of steady noise is better known, so what is left unexplained tells the offset too.
    steady_degrees_of_freedom: float = 12.0
    # Blocks are not independent and the fitted process is not the truth: held-out errors show twice the variance.
    softening: float = 2.0
    # In simulated and measured rooms, a block's gain strays this far from a smooth profile.
    gain_spread: float = 0.2
    # And this far in a changed room, since absorbers work on some bands more than on others.
    changed_gain_spread: float = 0.35
    # In nats, beyond the logarithm of the number of positions: what sound from elsewhere reaches a few times in 100.
    least_evidence: float = 3.0
    # In nats. Noise from anywhere near the calibrated positions has evidence to spare, and speech has not.
    more_for_noise: float = 2.0
    # Of the other terms' evidence. Sound from another room fits two or three tracks of a floor now and then.
    most_corroboration: float = 1.5
    # In metres: beyond this, only the lowest bands tie a source to a calibrated position.
    recognised_m: float = 0.12
    # In nats: how much likelier than any other place, or than a mirror image, an answer must be.
    lead: float = 2.5
    # Prior log odds. A loudspeaker on the arm passes through the mirror images, and a mouth seldom comes so close.
    noise_at_mirror: float = 1.0
    talker_at_mirror: float = -2.0
    # In nats: the prior against a source a step outside the calibrated region, where no ripple speaks against it.
    outside: float = 6.0
    # In steps: how far beyond the outermost positions a prediction still holds.
    overhang: float = 0.4
    # A move of the microphone in a random direction on the floor has this share along one axis, RMS.
    offset_share: float = 0.5
    # In metres, for each share of the gain that is lost. An offset in height leaves the walls' echoes alone, and
    # passes for a weaker source: 5 cm cost about half.
    hidden_offset_m: float = 0.08
    # In metres: where the shift levels off, since no one moves a microphone far without noticing. A talker's offset
    # is mostly the talker's own.
    largest_shift_m: float = 0.3
    largest_talker_shift_m: float = 0.14
    # In steps: at most this much of the held-out error is put down to inexact stops.
    largest_floor: float = 0.12
    # Of the posterior's spread: what held-out positions may set, and what is used if too few of them were found.
    inflation_range: tuple[float, float] = (1.2, 4.0)
    unmeasured_inflation: float = 2.0
    # In metres: how exactly a source is put on a mark by hand.
    unmeasured_floor_m: float = 0.01


EMPIRICAL = Constants()

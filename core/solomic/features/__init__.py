"""Sound in, arrays out.

`spectra` turns a recording into power spectra, `cepstrum` sorts their pattern by echo delay, and `ripple` leaves the
part that belongs to one site. `table` reads a `training_set` once into the features that every model is fitted to,
`folds` says what to hold out of them, and a `query` is a new recording in the same terms.
"""

from solomic.features.alignment import prepared
from solomic.features.channels import Channels
from solomic.features.echogram import DELAYS_S, SHORTEST_S, STEP_S
from solomic.features.spectra import BIN_HZ, SLICES, TOP_HZ, USABLE_SHARE

__all__ = ["BIN_HZ", "DELAYS_S", "SHORTEST_S", "SLICES", "STEP_S", "TOP_HZ", "USABLE_SHARE", "Channels", "prepared"]

"""A broker's password: in memory, in the system's keyring, or in the environment, and never in a file of Solomic's."""

import os
from typing import TYPE_CHECKING

from solomic.errors import InputError
from solomic.outputs.settings import Address

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

MQTT_PASSWORD_VARIABLE = "SOLOMIC_MQTT_PASSWORD"
PASSWORD_NOT_KEPT = (
    "The password is not saved, because this system has no unlocked keyring. "
    f"It holds until Solomic ends; for later runs, enter it again or set {MQTT_PASSWORD_VARIABLE}."
)
_SERVICE = "Solomic MQTT"
# By address, so that a password goes to no other broker than the one it was typed for.
_typed: dict[Address, str] = {}


def require_user(broker: Address | None) -> Address:
    """Give the broker's address, or raise if it names no user to whom a password could belong."""
    if not broker or not broker.user:
        raise InputError("A password needs a user. Give the broker's address as USER@HOST.")
    return broker


def use_password(broker: Address, password: str) -> None:
    """Use a password for a broker until the program ends."""
    _typed[broker] = password


def keep_password(broker: Address) -> bool:
    """Put the password in use into the keyring, and say whether that worked. The keyring may first ask its user."""
    try:
        _keyring().set_password(_SERVICE, str(broker), _typed[broker])
    except Exception:  # Each system's keyring has errors of its own.
        return False
    return True


def find_password(broker: Address) -> str | None:
    """Give a broker's password: the one typed, that in the environment, or that in the keyring."""
    if password := _typed.get(broker) or os.environ.get(MQTT_PASSWORD_VARIABLE):
        return password
    try:
        return _keyring().get_password(_SERVICE, str(broker))
    except Exception:  # The broker then refuses the login, which is reported.
        return None


def _keyring() -> "KeyringBackend":
    """Choose the system's keyring. Add-ons that write plain files rank below 1, and are passed over."""
    import keyring
    from keyring.backends import fail

    chosen = keyring.get_keyring()
    return next((one for one in getattr(chosen, "backends", [chosen]) if one.priority >= 1), fail.Keyring())

from types import SimpleNamespace

import pytest

from solomic import InputError
from solomic.outputs import Address, OutputSettings, passwords


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" hub ", Address("hub", 1883)),
        ("mqtt://anna@hub:1884/", Address("hub", 1884, "anna")),
        ("mqtts://anna@example.org@[::1]", Address("::1", 8883, "anna@example.org", tls=True)),
        ("hub:8883", Address("hub", 8883, tls=True)),
    ],
)
def test_an_address_reads_back_as_it_is_shown(typed, address):
    assert Address.of_mqtt(typed) == address == Address.of_mqtt(str(address))


@pytest.mark.parametrize("typed", ["", "9000", "hub", "hub:0", "hub:70000", "hub:x", "a b:1", "a..b:1", "tcp://hub:1"])
def test_a_mistyped_osc_address_shows_the_form(typed):
    with pytest.raises(InputError, match="host and port"):
        Address.of_osc(typed)


@pytest.mark.parametrize(
    "typed", ["anna:s3cret@hub", "mqtt://anna:s3cret/@hub", "anna:s3cret#@hub", "anna:12#s3cret@hub", "anna:s3cret"]
)
def test_a_password_in_an_address_is_refused_and_not_repeated(typed):
    with pytest.raises(InputError) as refusal:
        Address.of_mqtt(typed)
    assert "s3cret" not in str(refusal.value)


def test_nothing_is_switched_on_until_it_is_saved():
    assert not OutputSettings.load().summary
    chosen = OutputSettings(Address("hub", 4001), 2, True, Address("hub", 1883, "anna"), "Küche")
    chosen.save()
    assert OutputSettings.load() == chosen


def test_a_password_goes_only_to_its_own_broker(kept_passwords):
    own = Address("hub", 1883, "anna")
    passwords.use_password(own, "s3cret")
    assert passwords.keep_password(own) and kept_passwords == {"anna@hub:1883": "s3cret"}
    assert passwords.find_password(own) == "s3cret" and passwords.find_password(Address("other", 1883, "anna")) is None


def test_a_keyring_of_plain_files_is_not_used(kept_passwords, monkeypatch):
    written, broker = [], Address("hub", 1883, "anna")
    plain = SimpleNamespace(priority=0.5, set_password=lambda *entry: written.append(entry))
    monkeypatch.setattr("keyring.get_keyring", lambda: SimpleNamespace(priority=10, backends=[plain]))
    passwords.use_password(broker, "s3cret")
    assert not passwords.keep_password(broker) and not written and passwords.find_password(broker) == "s3cret"

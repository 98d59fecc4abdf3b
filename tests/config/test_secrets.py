import keyring
import pytest
from keyring.backends import fail

from overland.config.secrets import VARIABLE, store_password, stored_password
from overland.rules.errors import InputError


@pytest.fixture(autouse=True)
def _no_variable(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


def test_a_password_is_kept_by_account_and_the_environment_comes_first(monkeypatch):
    kept = {}
    monkeypatch.setattr(keyring, "set_password", lambda *key: kept.update({key[:2]: key[2]}))
    monkeypatch.setattr(keyring, "get_password", lambda *key: kept.get(key))
    store_password("Overland at home", "hunter2")
    assert (stored_password("Overland at home"), stored_password("Sam")) == ("hunter2", None)
    monkeypatch.setenv(VARIABLE, "")
    assert stored_password("Overland at home") == ""


def test_a_computer_with_no_keyring_is_told_about_the_variable(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    assert stored_password("Overland at home") is None
    with pytest.raises(InputError, match=VARIABLE):
        store_password("Overland at home", "hunter2")

import os
import threading

import pytest

from kernelviz import i18n

os.environ["LANGUAGE"] = "en"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the user's preferences or language, and none leaves a thread behind."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    yield home
    i18n.set_language("en")
    for thread in threading.enumerate():
        if thread.name.startswith("kernelviz"):
            thread.join(20)
            assert not thread.is_alive(), f"{thread.name} is still running"

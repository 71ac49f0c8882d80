import pytest

from support import Repo


@pytest.fixture
def shop(tmp_path):
    return Repo.sample("shop", tmp_path)


@pytest.fixture
def fleet(tmp_path):
    return Repo.sample("fleet", tmp_path)


@pytest.fixture(autouse=True)
def no_system_clipboard(monkeypatch):
    monkeypatch.setattr("recall_workbench.clipboard._PROGRAMS", ())

"""Each folder here is a release, as `tools/record_release.py` recorded it. Never edit one."""

import pytest

from release.user import RELEASES, User, read_json


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def promised(release):
    """The release's public surface, by section."""
    return read_json(release / "surface.json")


@pytest.fixture
def answers(release):
    """What the release itself read from all that it stored."""
    return read_json(release / "answers.json")


@pytest.fixture
def newcomer(tmp_path):
    """A user who has stored nothing."""
    with User(tmp_path).at_work() as user:
        yield user


@pytest.fixture
def user(newcomer, release):
    """A user with all that the release stored."""
    newcomer.restore(release)
    return newcomer

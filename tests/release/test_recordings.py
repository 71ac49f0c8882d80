"""The other tests prove nothing if a recording is missing, or was changed along with the code."""

from release.user import RELEASES, checksums, read_json


def test_the_first_release_is_recorded():
    assert "d2024ad" in [folder.name for folder in RELEASES]


def test_no_recorded_file_was_edited(release):
    """If this fails, restore the files from git. A formatter or a rename must leave them alone."""
    assert checksums(release) == read_json(release / "checksums.json")

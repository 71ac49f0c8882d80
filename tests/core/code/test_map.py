import pytest

from support import Repo


@pytest.fixture
def shop(tmp_path):
    return Repo.sample("shop", tmp_path)


def test_the_state_of_the_index(shop):
    assert "of them in the map\n  python" in shop.run("map").out
    assert shop.run("map", "--json").json["languages"]["python"] > 10


def test_a_file_or_a_folder_from_anywhere(shop):
    text = shop.run("map", "src/shop/billing/ledger.py").out
    assert "def append(self, entry: Entry) -> Entry" in text
    assert shop.run("map", "ledger.py").out == text
    assert text in shop.run("map", ".", cwd="src/shop/billing").out
    (file,) = shop.run("map", "ledger.py", "--json").json["files"]
    assert "Ledger.append" in [found["symbol"] for found in file["definitions"]]


def test_a_symbol_and_its_callers(shop):
    text = shop.run("map", "Ledger.append").out
    assert text.startswith("Ledger.append  src/shop/billing/ledger.py:")
    assert "\nCallers\n  src/shop/billing/payments.py:" in text
    report = shop.run("map", "ledger.py::append", "--json", cwd="src/shop/billing").json
    assert report["target"]["resolved"] == "Ledger.append"
    assert report["callers"][0]["state"] == "verified"


def test_secrets_are_masked(repo):
    token = "ghp_" + "a1B2" * 9
    repo.write("a.js", f"function go(t = '{token}') {{}}\nit('{token}', () => go());")
    for words in (["a.js"], ["go"], ["a.js", "--json"], ["go", "--json"]):
        text = repo.run("map", *words).out
        assert "[secret masked]" in text
        assert token not in text


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("README.md", "no language"),
        ("src/shop/billing/leger.py", "Did you mean src/shop/billing/ledger.py?"),
        ("__init__.py", "files end with"),
        ("Ledger.apend", "Ledger.append"),
        ("../elsewhere.py", "outside the repository"),
        ("a\0b", "Error"),
        ("\udcff", "Error"),
        ("x" * 5000, "not defined"),
        ('"*(', "not defined"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_bad_subjects(shop, subject, message):
    result = shop.run("map", subject)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_an_empty_repository(repo):
    assert repo.run("map").out.startswith("0 files indexed")
    assert repo.run("map", ".").status == 1

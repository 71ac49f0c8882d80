"""Keys are made up, and joined here so that no scanner takes this file for a leak."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.text.secrets import MASK, find_secret, mask, mask_all
from support import LEARNING

NOISE = "q7Zp2Lx9" + "Vb4Kd8Wm" + "3Hs6Tn1R" + "c5Yf0Gj2" + "Ua7Ek4Bo"
TOKEN = "gh" + "p_" + NOISE[:36]
KEY = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{NOISE}\n{NOISE}\n-----END RSA PRIVATE" + " KEY-----"
STARTS = dict.fromkeys(("gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk_live_"), 40)
STARTS |= dict.fromkeys(("rk_test_", "whsec_", "pypi-AgE", "hf_", "ya29.", "GOCSPX-"), 40)
STARTS |= {"AIza": 35, "npm_": 36}


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("use {} here", TOKEN),
        ("{}", KEY),
        ("id {}", "AK" + "IA" + NOISE[:16].upper()),
        ("{}", "sk" + "-proj-" + NOISE),
        ("{}", "xo" + "xb-123456-" + NOISE),
        ("{}", "ey" + "J" + NOISE + ".ey" + "J" + NOISE + "." + NOISE),
        *(("{}", start + NOISE[:size]) for start, size in STARTS.items()),
        ("{}", "AS" + "IA" + NOISE[:16].upper()),
        ("{}", "hooks.slack.com/" + "services/T01/B02/" + NOISE),
        ("{}", "SG" + f".{NOISE[:22]}.{NOISE}"),
        ("password={}", "hunter2"),
        ("password={}", "secret"),
        ("password={}", "my_s3cr3t"),
        ("db_password={} make", "swordfish"),
        ("DB_PASS={}", NOISE[:10]),
        ("GITHUB_TOKEN={}", NOISE),
        ("BOT_TOKEN={}", f"{NOISE[:24]}.Cl2FMQ.{NOISE[10:]}"),
        ("AWS_SECRET_ACCESS_KEY={}", "/" + NOISE[:39]),
        ("SECRET_KEY_BASE={}", NOISE * 20),
        ('{{"password": "{}"}}', "correct horse battery"),
        ('{{\\"api_key\\": \\"{}\\"}}', NOISE[:12]),
        ("Authorization: Bearer {}", NOISE),
        ("Authorization: token {}", NOISE),
        ("postgres://app:{}@db/shop", NOISE[:9]),
        ("curl -s -u app:{} db", NOISE[:9]),
        ("deploy --api-key {} now", NOISE[:12]),
        ("/logo?token={}&size=64", NOISE[:20]),
    ],
    ids=lambda text: text[:20],
)
def test_a_secret_is_masked_whole_and_nothing_else_is(template, value):
    assert value not in find_secret(template.format(value)).description
    assert mask(template.format(value)) == template.format(MASK)
    assert mask_all({"a": "", "b": template.format(value)})["b"] == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "next token: identifier",
        "The password: required for every login.",
        "Bearer authentication is used.",
        "password=<value> API_KEY=your-key-here TOKEN=$CI_TOKEN secret: ${{ secrets.NPM }}",
        'API_KEY="not-usually-required" --env API_KEY=secret',
        "token = request.headers.get('x'); password = os.environ['P']",
        "def check(credentials: HTTPAuthorizationCredentials, private_key: Ed25519PrivateKey):",
        "const sessionToken = credentials.__resolvedSessionToken;",
        "(credentials: AWSCredentials): string",
        "password=None max_token=4096 first_pass=complete",
        "postgres://postgres:postgres@localhost/db http://localhost:3000@evil",
        "private_key: /etc/keys/id_rsa2",
        "pass --token followed by its value, or --password prompt",
        "'/set-password': 'Reset a user password'",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b in task-management-overview-document",
        "gh" + "p_" + "x" * 36,
    ],
)
def test_prose_code_and_placeholders_are_left_alone(text):
    assert mask(text) == text


@given(st.lists(st.sampled_from(["password", "=", ": ", '"', " ", "\n", "abc123x", TOKEN, "a"])))
def test_masking_leaves_no_token_that_stood_alone(pieces):
    assert NOISE[:36] not in mask("".join(pieces).replace(TOKEN, f" {TOKEN} "))


@pytest.mark.parametrize(
    "unit",
    ["a", "token=", "eyJ-", "://a:", "curl ", "sk-", "bearer ", "Abcd: " + KEY[:31] + "\n"],
)
def test_a_secret_is_still_found_after_a_long_repetitive_text(unit):
    text = unit * (100_000 // len(unit))
    masked = mask(f"{text}\n\nThen {TOKEN} follows.")
    assert NOISE[:36] not in masked and masked.endswith(" follows.")


def test_no_artifact_and_no_message_holds_a_secret(repo, reject, documents):
    text, cut = f"Use {TOKEN} here.", "x" * 180 + " " + TOKEN
    repo.guidance("g", new=text, target=text, boundary=text, validation=[f"run {TOKEN}"])
    repo.guidance("old", "retired", reason=cut)
    repo.constraint("c", validation_commands=[f"run {TOKEN}"])
    reject("r", "", new=cut)
    documents({"id": "d", "text": cut, "max_chars": 200})
    repo.write("MEMORY.md", f"## Keys\n\n{KEY}\n")
    harm = {"guidance_id": "g", "outcome": "harmful", "comment": text}
    repo.write(f"{LEARNING}/history/outcomes.jsonl", [harm])
    recipe = json.dumps({"id": "plan-horizon", "arguments": {"horizon": text}})
    result = repo.run("brief", text, "src/a.py", "--tag", TOKEN, "--operating-prompt", recipe)
    assert result.status == 0 and "will not run as shown" in result.err
    files = list((repo.root / ".agent-loop/recall").glob("*/*.*"))
    assert len(files) >= 9
    for name, content in (
        ("output", result.out + result.err),
        *((f, f.read_text()) for f in files),
    ):
        assert NOISE[:8].lower() not in f"{name} {content}".lower(), name


def test_an_error_does_not_echo_a_secret(repo):
    repo.guidance("g", scope=TOKEN)
    assert NOISE[:8] not in repo.run("brief", "Go").err


@pytest.mark.parametrize(
    "form",
    [
        'SECRET_KEY: str = "{}"',
        'const API_TOKEN: &str = "{}";',
        'var token string = "{}"',
        'def db(password: str | None = "{}")',
        '#define API_KEY "{}"',
        "define('DB_PASSWORD', '{}');",
        'os.environ["API_KEY"] = "{}"',
        'os.getenv("SECRET_KEY", "{}")',
        "<password>{}</password>",
        'get(url, auth=("admin", "{}"))',
    ],
)
def test_the_ways_in_which_code_assigns_a_secret(form):
    assert mask(form.format("Zx9qLm2" + "Vw8Tt4k")) == form.format(MASK)
    for harmless in ("default", "DB_PASSWORD_FILE", "<your key>"):
        assert mask(form.format(harmless)) == form.format(harmless)

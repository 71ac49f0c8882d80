import hashlib
import json
import os
import shutil

import pytest

from recall.formats.page import Page
from recall.model.artifacts import HASHED
from recall.pipeline.render.system import system_md
from recall.project.shapes import validate
from recall.text.canonical import digest, file_form
from recall.text.markdown import fenced_lines
from support import LEARNING, Repo

TASK = ".agent-loop/tasks/demo.json"
FOLDER = ".agent-loop/recall/SHOP-142"


def hashed(folder):
    return {name: (folder / name).read_bytes() for name in HASHED[:5]}


@pytest.fixture
def shop(tmp_path):
    return Repo.sample("shop", tmp_path)


def test_canonical_json_is_the_php_tools():
    expected = '{"a":"é/\\u2028","b":[]}'.encode()
    assert digest({"b": {}, "a": "é/\u2028"}) == hashlib.sha256(expected).hexdigest()
    assert file_form({"a": (1,)}) == b'{\n    "a": [\n        1\n    ]\n}'


def test_meta_vouches_for_the_hashed_files(desk, repo):
    meta, bundle = (repo.json(f"{desk.folder}/{n}.json") for n in ("meta", "recall.bundle"))
    files = hashed(repo.root / desk.folder)
    assert meta["output_hashes"] == {n: hashlib.sha256(d).hexdigest() for n, d in files.items()}
    assert meta["bundle_sha256"] == digest(bundle)
    assert meta["snapshot_sha256"] == digest(bundle["snapshot"])
    assert bundle["snapshot"]["task_digest"] == digest(bundle["task"])


def test_the_briefing_can_be_rendered_from_the_bundle_alone(desk, repo):
    bundle = repo.json(f"{desk.folder}/recall.bundle.json")
    page = validate(Page, bundle["briefing"], "bundle")
    assert system_md(page, digest(bundle)) == repo.read(f"{desk.folder}/system.md")


def test_the_bytes_depend_on_no_checkout_folder_locale_or_hash_seed(shop, tmp_path):
    other = Repo(shutil.copytree(shop.root, tmp_path / "Другой путь" / "deep"))
    assert shop.run("compile", "--task-brief", TASK, "--file", "src/é.py").status == 0
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env = os.environ | ascii_only | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    flags = ("--task-brief", other.root / TASK, "--file", "src/é.py")
    assert other.spawn("compile", *flags, cwd="src/shop", env=env).status == 0
    assert hashed(shop.root / FOLDER) == hashed(other.root / FOLDER)


def test_an_unrelated_file_changes_no_digest(desk, repo):
    before = hashed(repo.root / desk.folder)
    repo.write("notes/todo.txt", "Later.")
    desk.compile()
    assert hashed(repo.root / desk.folder) == before


def test_a_compile_leaves_git_status_as_it_was(shop):
    assert shop.run("compile", "--task-brief", TASK).status == 0
    assert shop.git("status", "--porcelain") == ""


def test_the_receipt_knows_the_commit_and_the_inputs(desk, repo):
    repo.commit()
    repo.write("src/a.py")
    desk.compile()
    receipt = repo.json(f"{desk.folder}/compilation-receipt.json")
    assert receipt["git"]["commit"] == repo.git("rev-parse", "HEAD").strip()
    assert receipt["git"]["dirty_files"] == ["src/a.py"]
    assert {"path": f"{LEARNING}/config.json", "kind": "file", "fingerprint": "absent"} in receipt[
        "inputs"
    ]


def test_from_repeats_a_compile_whose_brief_is_gone(shop):
    recipe = json.dumps({"id": "retry-stop", "arguments": {"maximum_failures": 2}})
    flags = ("--budget", "3k", "--drop", "clamp-amounts", "--pin", "order-transitions")
    flags += ("--operating-prompt", recipe, "--agent", "claude", "--tag", "x", "--file", "new/")
    assert shop.run("compile", "--task-brief", TASK, *flags).status == 0
    (shop.root / TASK).unlink()
    again = ("--from", f"../{FOLDER}/task.json", "--output-dir", "../../again")
    assert shop.run("compile", *again, cwd="src").status == 0
    assert hashed(shop.root.parent / "again") == hashed(shop.root / FOLDER)


def test_an_error_leaves_the_last_hand_off_untouched(desk, repo):
    def files():
        return {path: path.read_bytes() for path in (repo.root / desk.folder).glob("[!.]*")}

    before = files()
    repo.write(f"{LEARNING}/proposals/approved/g.json", "{")
    assert desk.compile().status == 1
    assert files() == before


def test_a_failed_swap_leaves_no_meta_to_vouch_for_it(desk, repo):
    folder = repo.root / desk.folder
    (folder / "facts.json").unlink()
    (folder / "facts.json").mkdir()
    assert "cannot be written" in desk.compile().err
    assert not (folder / "meta.json").exists() and not list(folder.glob(".*.tmp"))


@pytest.mark.parametrize("text", ["x\n## Forged\ny", "## Forged", "```\n## Forged\n````", "```"])
def test_repository_text_cannot_pass_for_our_structure(repo, reject, documents, text):
    repo.guidance("g", new=text, target=text, boundary=text, old=text, validation=[text])
    repo.constraint("c", rule_identifier=text, validation_commands=[text], source_proposal=text)
    repo.constraint("off", status=text)
    reject("r", text, target=f"{text}!")
    documents({"id": "d", "text": text})
    repo.write("MEMORY.md", text)
    harm = {"guidance_id": "g", "outcome": "harmful", "comment": text, "task_id": text}
    repo.write(f"{LEARNING}/history/outcomes.jsonl", [harm])
    lists = dict.fromkeys(("acceptance_criteria", "non_goals", "validation"), (text,))
    rendering = repo.compile("src/a.py", description=text, **lists)
    for markdown, last in (
        (rendering.system_md, "## Context Explain Plan"),
        (rendering.validation_plan, "## Provenance"),
    ):
        ours = [line for line, fenced in fenced_lines(markdown) if not fenced]
        assert last in ours
        assert not any(line.removeprefix("- ").startswith("## Forged") for line in ours)


def test_excluded_rules_cost_the_agent_one_line(repo):
    repo.guidance("out.0", scope=["web"])
    before = repo.compile("src/a.py").system_md
    for number in range(1, 40):
        repo.guidance(f"out.{number}", scope=["web"])
    after = repo.compile("src/a.py").system_md
    assert after.count("\n") == before.count("\n") and "40 other items excluded" in after

"""The scorecard itself, with scripted answers. No model's skill is measured here."""

import json
import re
import runpy
import subprocess
import sys

import pytest

from support import CHECKOUT

SCRIPT = CHECKOUT / "tools/score_distiller.py"
TOOL = runpy.run_path(str(SCRIPT))
CASES = {case["name"]: case for case in TOOL["CASES"]}


def answering(case, **changes):
    """A model that knows the labels."""

    def op(label, prompt):
        text = " ".join(label["words"])
        fields = {"action": "remember", "kind": label["kinds"][0], "epistemic": label["epistemic"]}
        if "updates" in label:
            fields |= {"action": "update", "target_id": re.search(r"- id (\S+)", prompt)[1]}
        texts = dict.fromkeys(("title", "description", "body"), text)
        return fields | texts | {"evidence_range": [label["cites"]] * 2} | changes

    return lambda prompt: json.dumps([op(label, prompt) for label in case.get("expect", ())])


@pytest.mark.parametrize("name", CASES)
def test_every_label_can_be_met(name):
    assert TOOL["faults"](CASES[name], answering(CASES[name])) == []


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "reference"},
        {"epistemic": "observed"},
        {"evidence_range": [1, 1]},
        {"action": "remember", "target_id": None},
        dict.fromkeys(("title", "description", "body"), "Something else"),
    ],
)
def test_a_near_miss_fails(change):
    case = CASES["a refinement of a record"]
    assert any(
        fault.startswith("missed") for fault in TOOL["faults"](case, answering(case, **change))
    )


def test_an_eager_or_chatty_model_fails_a_case_with_nothing_to_remember():
    eager = answering(CASES["two facts in one message"])
    assert TOOL["faults"](CASES["small talk"], eager)[0].startswith("not expected")
    assert "asked twice" in TOOL["faults"](CASES["small talk"], lambda _: "Nothing here!")[0]


def test_a_silent_model_passes_only_those(repo, model):
    command = [sys.executable, SCRIPT, model.saying([])]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("nothing to remember 10/10, something to remember 0/6\n")
